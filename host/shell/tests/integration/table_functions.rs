//! Plugins' table functions and aggregates, in Hive's syntax.

use crate::shell::Shell;

fn shell() -> Shell {
    let shell = Shell::after(
        "CREATE TABLE t (id INT, word STRING, tags ARRAY<STRING>);
         INSERT INTO t VALUES (1, 'a b c', array('x', 'y')), (2, '', array('z')), (3, NULL, NULL)",
    );
    shell.register("conformance", None).unwrap();
    shell
}

#[test]
fn a_table_function_stands_alone_after_select() {
    let shell = shell();
    shell.check(&[
        (
            "SET hive.cli.print.header=true; SELECT cf_words(word) FROM t WHERE word <> 'b'",
            "word\na\nb\nc",
        ),
        (
            "SELECT cf_pairs(t.word) FROM t",
            "first|second\na|b\nc|NULL",
        ),
        (
            "SELECT cf_pairs(word) AS (x, y) FROM t ORDER BY x DESC LIMIT 1",
            "x|y\nc|NULL",
        ),
        (
            "SELECT cf_chunks(word, 1 + 2) AS part FROM t",
            "part\na b\n c",
        ),
        ("SELECT cf_range(0, 1) FROM t", "value\n0\n0\n0"),
        ("SELECT cf_range(1, count(1)) FROM t", "value\n1\n2"),
        ("SELECT cf_endless(5) LIMIT 2", "value\n5\n6"),
        (
            "SELECT cf_countdown(id - 2, 1) FROM t WHERE id > 1",
            "value\n0\n1",
        ),
        (
            "CREATE TABLE w AS SELECT cf_words(word) FROM t; SELECT count(word) n FROM w",
            "n\n3",
        ),
    ]);
    shell.check_errors(&[
        ("SELECT id, cf_words(word) FROM t", "LATERAL VIEW cf_words"),
        ("SELECT upper(cf_words(word)) FROM t", "table function"),
        ("SELECT cf_pairs(word) AS x FROM t", "2 columns"),
        ("SELECT cf_words(nope) FROM t", "there is no column nope"),
    ]);
}

#[test]
fn lateral_view_joins_each_row_to_its_own_results() {
    shell().check(&[
        ("SELECT id, w FROM t LATERAL VIEW cf_words(word) v AS w", "1|a\n1|b\n1|c"),
        ("SELECT id, a, v.b FROM t LATERAL VIEW OUTER cf_pairs(word) v AS a, b ORDER BY id, a", "1|a|b\n1|c|NULL\n2|NULL|NULL\n3|NULL|NULL"),
        ("SELECT id, position, item FROM t LATERAL VIEW cf_explode(tags) v ORDER BY item", "1|0|x\n1|1|y\n2|0|z"),
        (
            "SELECT count(*), min(concat(w, tag, n)) FROM t LATERAL VIEW cf_words(word) a AS w
             LATERAL VIEW explode(tags) b AS tag LATERAL VIEW cf_range(0, length(concat(w, tag))) c AS n",
            "12|ax0",
        ),
        ("SELECT w FROM t LATERAL VIEW cf_words(`Word`) v AS w WHERE w > 'b'", "c"),
        ("FROM t LATERAL VIEW cf_words(word) v AS w INSERT INTO t (word) SELECT w; SELECT count(*) FROM t", "6"),
    ]);
}

#[test]
fn from_takes_a_table_function_of_constants() {
    let shell = shell();
    shell.check(&[(
        "SELECT * FROM cf_range(0, 1000000000000) LIMIT 3",
        "0\n1\n2",
    )]);
    shell.run("CREATE FUNCTION explode AS 'cf_range'; CREATE FUNCTION mean_of AS 'cf_mean'");
    shell.another().check(&[
        ("SELECT mean_of(value) FROM EXPLODE(1, 5)", "2.5"),
        ("SELECT explode(id, 3) FROM t", "1\n2\n2"),
        ("SELECT count(*) FROM t LATERAL VIEW explode(0, id) v", "6"),
    ]);
}
