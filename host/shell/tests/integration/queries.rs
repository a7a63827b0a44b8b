//! Hive's syntax and built-in functions.

use wasm_udf_shell::{ErrorKind, quote_name, quote_string};

use crate::shell::Shell;

const PEOPLE: &str = "
    CREATE TABLE p (id INT, name STRING, tags ARRAY<STRING>, marks MAP<STRING,INT>, home STRUCT<city:STRING,zip:INT>);
    INSERT INTO p SELECT 1, 'Ann', array('a', 'b'), map('x', 1, 'y', 2), named_struct('city', 'Oslo', 'zip', 150);
    INSERT INTO p SELECT 2, 'Bob', array(), NULL, NULL;
    INSERT INTO p (id) VALUES (3);";

#[test]
fn strings_and_names_are_quoted_as_in_hive() {
    let shell = Shell::after(PEOPLE);
    shell.check(&[
        (
            r#"SELECT "it's", 'a\tb', "\"", '\u00e9', 'a' 'b'; ; -- done"#,
            "it's|a\tb|\"|é|ab",
        ),
        (r"SELECT 'a%' LIKE 'a\%', 'ab' LIKE 'a\%'", "true|false"),
        ("SELECT `Name`, P.ID FROM `P` WHERE `ID` = 1", "Ann|1"),
        ("SELECT /* one */ count(*) FROM default.p", "3"),
        (
            "SELECT b, S.city FROM (SELECT 1 AS `B`, home AS `S` FROM p WHERE id = 1) t",
            "1|Oslo",
        ),
    ]);
    let awkward = "\\'\"`; -- ${env:HOME} \\%";
    shell.run("SET hive.cli.print.header=true");
    let select = format!(
        "SELECT {} AS {}",
        quote_string(awkward),
        quote_name("a`b;\\")
    );
    assert_eq!(shell.run(&select), format!("a`b;\\\n{awkward}"));
}

#[test]
fn unnamed_columns_are_numbered() {
    Shell::after(PEOPLE).check(&[
        ("SET hive.cli.print.header", "hive.cli.print.header=false"),
        (
            "SET hive.cli.print.header = TRUE; SELECT 1, 1, 2 AS two, 1 + 2",
            "_c0|_c1|two|_c3\n1|1|2|3",
        ),
        (
            "SELECT _c1 FROM (SELECT min(id), max(id) FROM p) t",
            "_c1\n3",
        ),
        (
            "SELECT *, a + b FROM (SELECT id a, 2 b FROM p) t ORDER BY a DESC",
            "a|b|_c2\n3|2|5\n2|2|4\n1|2|3",
        ),
        (
            "SELECT id, id, p.home.city, home.zip FROM p WHERE id = 1",
            "id|id_1|city|zip\n1|1|Oslo|150",
        ),
        (
            "SELECT a.id, b.id FROM p a JOIN p b ON a.id = b.id + 2",
            "id|id\n3|1",
        ),
        ("SELECT DISTINCT id % 2 FROM p ORDER BY id % 2", "_c0\n0\n1"),
        (
            "SELECT id % 2, count(*) FROM p GROUP BY id % 2 HAVING count(*) > 1 ORDER BY count(*)",
            "_c0|_c1\n1|2",
        ),
    ]);
}

#[test]
fn built_ins_give_hives_answers() {
    Shell::after(PEOPLE).check(&[
        ("SELECT 7 / 2, 7 DIV 2, -7 DIV 2, 7 % 2, 1 / 0, 1.5 / 0.0, 1 % 0, NULL / 2", "3.5|3|-3|1|NULL|NULL|NULL|NULL"),
        ("SELECT sum(id) / count(*), sum(id) / 4 FROM p", "2.0|1.5"),
        ("SELECT id / (id - 1) FROM p", "NULL\n2.0\n1.5"),
        ("SELECT tags[0], tags[1], tags[2], tags[-1], tags[id], tags[NULL] FROM p WHERE id = 1", "a|b|NULL|NULL|b|NULL"),
        ("SELECT array(array(1, 2), array(3))[0][1], split('a,b', ',')[0], array_agg(id ORDER BY id)[0] FROM p", "2|a|1"),
        ("SELECT marks['y'], marks['z'], marks[lower('X')], map(1, 'a', 0, 'b')[0] FROM p WHERE id = 1", "2|NULL|1|b"),
        ("SELECT size(tags), size(marks) FROM p", "2|2\n0|-1\n-1|-1"),
        ("SELECT size(array(array(1, 2))), size(NULL), struct(1, 'a')", "1|-1|{col1: 1, col2: a}"),
        ("SELECT concat('a', 1, 'b'), concat('a', NULL), concat(name, '!') FROM p WHERE id = 3", "a1b|NULL|NULL"),
        ("SELECT concat_ws('-', tags), concat_ws('-', 'x', tags, name) FROM p", "a-b|x-a-b-Ann\n|x-Bob\n|x"),
        ("SELECT substr('hello', 0, 2), substr('hello', -3), substr('hello', -9), substring('hello', 2, 3)", "he|llo||ell"),
        (r"SELECT split('a.b..', '\\.'), split(' a  b', ' +'), split('ab', ''), split(NULL, ',')", "[a, b, , ]|[, a, b]|[a, b, ]|NULL"),
        (r"SELECT regexp_replace('a1b2', '(\\d)', '<$1>'), regexp_extract('a1b2', '([a-z])(2)', 1), regexp_extract('a', '(z)')", "a<1>b<2>|b|"),
        ("SELECT 'abc' RLIKE 'b', 'abc' NOT REGEXP '^b', if(1 > 2, 'y', 'n'), nvl(NULL, 1)", "true|true|n|1"),
        ("SELECT log(1), round(log(100), 2), log(10, 100), greatest(1, NULL), least(2, 1)", "0.0|4.61|2.0|NULL|1"),
        ("SELECT round(variance(id), 2), round(stddev(id), 2) FROM p", "0.67|0.82"),
        ("SELECT sort_array(collect_list(name)), sort_array(collect_set(id % 2)) FROM p", "[Ann, Bob]|[0, 1]"),
        ("SELECT collect_list(name), collect_set(name) FROM p WHERE id = 3", "[]|[]"),
        ("SELECT collect_list(name) OVER (ORDER BY id) FROM p ORDER BY id", "[Ann]\n[Ann, Bob]\n[Ann, Bob]"),
        ("SELECT year('2020-03-04'), month('2020-03-04 05:06:07'), hour('2020-03-04 05:06:07')", "2020|3|5"),
        (r"SELECT regexp_replace('a1', '(\\d)', '$1x'), regexp_replace('a.b', '\\.', '\\\\'), regexp_replace('a', 'a', '\\$')", r"a1x|a\b|$"),
        ("SELECT '7' / '2', floor(1.5), ceil(1.5), ceiling(-1.5), floor(7 / 2), CAST(1.55 AS DECIMAL)", "3.5|1|2|-1|3|2"),
        (
            "SELECT CAST(t AS STRING), CAST(t AS BIGINT), concat('at ', t), from_unixtime(0), CAST(1 + 1 AS STRING)
             FROM (SELECT CAST('1970-01-01 00:00:05' AS TIMESTAMP) t) s",
            "1970-01-01 00:00:05|5|at 1970-01-01 00:00:05|1970-01-01 00:00:00|2",
        ),
        ("SELECT CAST(sum(id) AS STRING), CAST(id % 2 AS INT) FROM p GROUP BY CAST(id % 2 AS INT) ORDER BY 1", "2|0\n4|1"),
        ("SELECT name FROM p ORDER BY name", "NULL\nAnn\nBob"),
        ("SELECT '10' > 9, NULL <=> NULL, 1 == 1, if(true, 1 + 2, 0) * 2", "true|true|true|6"),
    ]);
}

#[test]
fn hives_grouping_clauses_add_their_rows() {
    let query = |clause| {
        format!(
            "SELECT a, b, count(*) FROM (SELECT 1 a, 2 b) t GROUP BY a, b {clause} ORDER BY a, b"
        )
    };
    Shell::new().check(&[
        (&query("WITH ROLLUP"), "NULL|NULL|1\n1|NULL|1\n1|2|1"),
        (
            &query("WITH CUBE"),
            "NULL|NULL|1\nNULL|2|1\n1|NULL|1\n1|2|1",
        ),
        (&query("GROUPING SETS (a, (a, b))"), "1|NULL|1\n1|2|1"),
        ("SELECT * FROM range(5) ORDER BY 1 LIMIT 1, 2", "1\n2"),
    ]);
}

#[test]
fn a_generated_condition_may_be_long() {
    let terms: Vec<_> = (0..500).map(|n| format!("value = {}", 2 * n)).collect();
    let query = format!(
        "SELECT count(*) FROM range(10) WHERE {}",
        terms.join(" OR ")
    );
    assert_eq!(Shell::new().run(&query), "5");
    let sum = format!("SELECT {}", ["1"; 300].join(" + "));
    Shell::new().check_errors(&[(&sum, "more than 256 operators")]);
}

#[test]
fn explode_and_its_kin_work_as_in_hive() {
    let shell = Shell::after(PEOPLE);
    shell.check(&[
        ("SELECT id, tag FROM p LATERAL VIEW explode(tags) t AS tag", "1|a\n1|b"),
        ("SELECT p.id, t.tag FROM p LATERAL VIEW OUTER explode(tags) t AS tag ORDER BY 1, 2", "1|a\n1|b\n2|NULL\n3|NULL"),
        ("SELECT pos, val, k FROM p LATERAL VIEW posexplode(tags) a LATERAL VIEW explode(marks) b AS k, v WHERE v = 2", "0|a|y\n1|b|y"),
        ("SELECT q.name, n FROM p LATERAL VIEW explode(array(id, 9)) t AS n JOIN p q ON q.id = n + 1 ORDER BY n", "Bob|1\nNULL|2"),
        ("SELECT * FROM explode(array(1, 2)) t(n)", "1\n2"),
        ("SET hive.cli.print.header=true; SELECT explode(tags) FROM p", "col\na\nb"),
        ("SELECT explode(marks) AS (k, v) FROM p WHERE id = 1 ORDER BY k DESC", "k|v\ny|2\nx|1"),
        ("SELECT DISTINCT explode(split('a a', ' ')) AS word", "word\na"),
        ("SELECT inline(array(home)) FROM p WHERE id = 1", "city|zip\nOslo|150"),
    ]);
    shell.check_errors(&[
        ("SELECT id, explode(tags) FROM p", "LATERAL VIEW explode"),
        (
            "SELECT upper(explode(tags)) FROM p",
            "explode is a table function",
        ),
        ("SELECT explode(name) FROM p", "explode takes an array"),
        (
            "SELECT explode(marks) AS k FROM p",
            "gives 2 columns here, but AS names 1",
        ),
        (
            "SELECT * FROM p LATERAL VIEW explode(tags) AS tag",
            "expected LATERAL VIEW [OUTER]",
        ),
    ]);
}

#[test]
fn what_the_shell_lacks_is_refused_by_name() {
    Shell::after(PEOPLE).check_errors(&[
        ("ALTER TABLE p RENAME TO q", "ALTER TABLE is not supported"),
        ("CREATE DATABASE d", "CREATE DATABASE is not"),
        (
            "CREATE TEMPORARY TABLE t (a INT)",
            "CREATE TEMPORARY TABLE is not",
        ),
        (
            "CREATE OR REPLACE TABLE p AS SELECT 1",
            "CREATE OR REPLACE TABLE is not",
        ),
        (
            "CREATE TEMPORARY MACRO m(a INT) a",
            "CREATE TEMPORARY MACRO is not",
        ),
        ("MSCK REPAIR TABLE p", "MSCK REPAIR is not"),
        ("SHOW PARTITIONS p", "SHOW PARTITIONS is not"),
        ("TRUNCATE TABLE p", "TRUNCATE TABLE is not"),
        ("UPDATE p SET id = 1", "UPDATE is not"),
        ("DESCRIBE FORMATTED p", "DESCRIBE FORMATTED is not"),
        ("USE sales", "the database sales is not"),
        ("DROP TABLE sales.p", "the database sales is not"),
        (
            "SET mapred.reduce.tasks=2",
            "SET mapred.reduce.tasks is not",
        ),
        ("ADD ARCHIVE a.zip", "ARCHIVE is not"),
        ("DELETE JAR a.wasm", "DELETE JAR is not"),
        ("dfs -rm -r ~", "dfs -rm is not"),
        ("!ls", "running a program"),
        (
            "SELECT '${hivevar:day}'",
            "the variable ${hivevar:day} is not",
        ),
        (
            "SELECT TRANSFORM(id) USING 'cat' FROM p",
            "TRANSFORM is not",
        ),
        ("SELECT * FROM p TABLESAMPLE(1 ROWS)", "TABLESAMPLE is not"),
        ("SELECT * FROM p SORT BY id", "SORT BY"),
        ("SELECT * FROM p DISTRIBUTE BY id", "DISTRIBUTE BY is not"),
        ("SELECT * FROM p CLUSTER BY id", "CLUSTER BY"),
        (
            "SELECT date_format(current_date, 'yyyy')",
            "date_format with a Java pattern",
        ),
        ("SELECT tags[0:1] FROM p", "a[first:last] is not"),
        (
            "FROM p INSERT INTO p SELECT * INSERT INTO p SELECT *",
            "multi-table INSERT is not",
        ),
        ("INSERT INTO p PARTITION (a=1) SELECT 1", "PARTITION is not"),
        (
            "CREATE TABLE t (a INT) PARTITIONED BY (b INT)",
            "PARTITIONED BY is not",
        ),
        (
            "CREATE TABLE t (a INT) STORED AS ORC",
            "STORED AS ORC is not",
        ),
        (
            "CREATE TABLE t (a INT) ROW FORMAT SERDE 'x'",
            "ROW FORMAT SERDE is not",
        ),
        (
            "CREATE TABLE t (a INT) TBLPROPERTIES ('skip.footer.line.count'='1')",
            "skip.footer.line.count",
        ),
        (
            "CREATE TABLE t (a INT) ROW FORMAT DELIMITED FIELDS TERMINATED BY '||'",
            "the delimiter \"||\" is not",
        ),
        (
            "CREATE TABLE t (a INT) LOCATION 'hdfs:///t'",
            "hdfs:// is not",
        ),
        (
            "LOAD DATA INPATH 'hdfs:///t' INTO TABLE p",
            "hdfs:// is not",
        ),
        (
            "INSERT OVERWRITE DIRECTORY 'hdfs:///t' SELECT 1",
            "hdfs:// is not",
        ),
        ("ADD JAR hdfs:///a.wasm", "hdfs:// is not"),
        ("dfs -ls hdfs:///", "hdfs:// is not"),
        ("SELECT * FROM 'hdfs:///t.csv'", "hdfs:// is not"),
        ("SELEKT 1", "no statement begins with SELEKT"),
        ("SELECT 'open", "Unterminated string"),
        (
            "SELECT nope FROM p",
            "there is no column nope; the columns are id, name, tags, marks, home",
        ),
        ("SELECT * FROM nowhere", "there is no table nowhere"),
    ]);
}

#[test]
fn an_unknown_name_has_a_kind_of_its_own() {
    let shell = Shell::new();
    let kind = |query| shell.try_run(query).unwrap_err().kind();
    assert_eq!(kind("SELECT nope"), ErrorKind::UnknownColumn);
    assert_eq!(kind("SELECT nope(1)"), ErrorKind::UnknownFunction);
    assert_eq!(kind("SELECT * FROM nope(1)"), ErrorKind::UnknownFunction);
}

#[test]
fn datafusions_own_sql_keeps_working() {
    let shell = Shell::after(PEOPLE);
    shell.check(&[
        ("SELECT 1::text, [1, 2], unnest([3]), {a: 1}, INTERVAL '1 day' IS NULL", "1|[1, 2]|3|{a: 1}|false"),
        ("WITH t AS (SELECT * FROM generate_series(1, 3)) SELECT sum(value) FILTER (WHERE value > 1) FROM t", "5"),
        ("CREATE VIEW v AS SELECT count(*) n FROM p; SELECT n FROM v; INSERT INTO p (id) VALUES (4); SELECT n FROM v", "3\n4"),
        ("DESCRIBE v; DROP VIEW v; SHOW TABLES", "n|bigint|\np"),
        ("COPY (SELECT id FROM p) TO '~/out/ids.csv'", "4"),
        ("CREATE EXTERNAL TABLE c STORED AS CSV LOCATION '~/out/'; INSERT INTO c VALUES (5); SELECT sum(id) FROM c", "1\n15"),
        ("PREPARE q(INT) AS SELECT name FROM p WHERE id = $1; EXECUTE q(2)", "Bob"),
    ]);
    assert!(
        shell
            .run("EXPLAIN SELECT size(tags) FROM p")
            .contains("columns=[tags]")
    );
}

#[test]
fn a_sort_larger_than_memory_spills() {
    let shell = Shell::after("SET datafusion.runtime.memory_limit = '12M'; SET datafusion.execution.target_partitions = 1;
         SET datafusion.execution.sort_spill_reservation_bytes = 1000000");
    let plan = shell.run("EXPLAIN ANALYZE SELECT value, repeat('x', 100) || value s FROM range(200000) ORDER BY value % 7");
    let sort = plan.lines().find(|line| line.contains("SortExec")).unwrap();
    assert!(
        sort.contains("spill_count=") && !sort.contains("spill_count=0"),
        "{sort}"
    );
}

#[test]
fn cancelling_stops_a_query_or_an_insert_and_keeps_the_session() {
    let shell = Shell::after("CREATE TABLE t AS SELECT 1 a");
    let endless = "SELECT sum(value % 7) FROM range(1000000000000000)";
    for statement in [
        endless.to_owned(),
        format!("INSERT OVERWRITE TABLE t {endless}"),
    ] {
        assert!(shell.cancel(&statement).is_cancelled());
        assert_eq!(shell.run("SELECT * FROM t"), "1");
    }
    assert_eq!(shell.list("warehouse/t/.wasm-udf"), "files.json lock");
}
