//! Creating, filling, describing and dropping tables.

use crate::shell::Shell;

#[test]
fn every_type_is_described_and_kept_in_both_formats() {
    let columns = "a TINYINT COMMENT 'small', b SMALLINT, c INT, d BIGINT, e FLOAT, f DOUBLE, g DECIMAL(30,10), h DECIMAL,
        i STRING, j VARCHAR(2), k BOOLEAN, l DATE, m TIMESTAMP, n TIMESTAMP(9), o BINARY,
        `P q` MAP<INT,ARRAY<STRUCT<x:DATE,`y z`:ARRAY<INT>>>>";
    let values = "-1, 2, 3, 9007199254740993, 0.1, 1e300, -12345678901234567890.0123456789, 7, 1.50, 'long', true,
        '2020-02-29', '9999-12-31 23:59:59.5', '2020-01-01 00:00:00.123456789', 'hi',
        map(1, array(named_struct('x', '1999-01-01', 'y z', array(1, NULL))))";
    for format in ["TEXTFILE", "PARQUET"] {
        let shell = Shell::after(&format!(
            "CREATE TABLE t ({columns}) COMMENT 'all' STORED AS {format}; INSERT INTO TABLE t VALUES ({values})"
        ));
        shell.another().check(&[
            (
                "DESCRIBE t",
                "a|tinyint|small\nb|smallint|\nc|int|\nd|bigint|\ne|float|\nf|double|\ng|decimal(30,10)|\nh|decimal(10,0)|\n\
                 i|string|\nj|string|\nk|boolean|\nl|date|\nm|timestamp|\nn|timestamp(9)|\no|binary|\n\
                 p q|map<int,array<struct<x:date,`y z`:array<int>>>>|",
            ),
            (
                "SELECT * FROM t",
                "-1|2|3|9007199254740993|0.1|1e300|-12345678901234567890.0123456789|7|1.50|long|true|2020-02-29|\
                 9999-12-31T23:59:59.500|2020-01-01T00:00:00.123456789|6869|{1: [{x: 1999-01-01, y z: [1, NULL]}]}",
            ),
            ("INSERT INTO t (m) SELECT current_timestamp; SELECT count(m), count(*) FROM t", "2|2"),
        ]);
    }
}

#[test]
fn every_form_of_insert_works() {
    let shell = Shell::after("CREATE TABLE t (a INT, b STRING)");
    shell.check(&[
        ("SELECT count(*) FROM t", "0"),
        ("INSERT INTO t VALUES (1, 'x'), (2, NULL); INSERT INTO t (b, a) VALUES ('z', 3); SELECT * FROM t", "1|x\n2|NULL\n3|z"),
        ("INSERT INTO t (SELECT a + 3, a FROM t WHERE a = 1); SELECT * FROM t WHERE a > 3", "4|1"),
        ("FROM t INSERT OVERWRITE TABLE t SELECT a, a WHERE a < 3 ORDER BY a DESC; SELECT * FROM t", "2|2\n1|1"),
        ("WITH w AS (SELECT max(a) m FROM t) INSERT OVERWRITE TABLE t SELECT m, 'max' FROM w; SELECT * FROM t", "2|max"),
        ("CREATE TABLE u STORED AS PARQUET AS SELECT A, a * 2, row_number() OVER () AS `N` FROM t; DESC u", "a|int|\n_c1|bigint|\nn|bigint|"),
        ("CREATE TABLE IF NOT EXISTS u AS SELECT 1; SELECT * FROM u", "2|4|1"),
        ("INSERT OVERWRITE TABLE u SELECT * FROM u WHERE false; SELECT count(*) FROM u", "0"),
        ("SHOW TABLES; SHOW TABLES 'U*|x'; SHOW TABLES LIKE 't%'", "t\nu\nu\nt"),
        ("DROP TABLE u; DROP TABLE IF EXISTS u; SHOW TABLES", "t"),
    ]);
    assert_eq!(shell.list("warehouse"), "catalog.sqlite t");
}

#[test]
fn a_value_is_never_rounded_or_cut_to_fit() {
    let shell = Shell::after(
        "CREATE TABLE t (i INT, d DECIMAL(4,2), m TIMESTAMP); INSERT INTO t (i, d) VALUES (1, 1.5)",
    );
    shell.check_errors(&[
        (
            "INSERT INTO t (i) VALUES (1.5)",
            "column i (int): 1.5 does not convert exactly",
        ),
        ("INSERT INTO t (i) VALUES (3000000000)", "column i (int)"),
        ("INSERT INTO t (i) VALUES ('x')", "column i (int)"),
        (
            "INSERT INTO t (d) VALUES (1.005)",
            "column d (decimal(4,2))",
        ),
        (
            "INSERT OVERWRITE TABLE t SELECT 1, 1 / 3, NULL",
            "column d (decimal(4,2))",
        ),
        (
            "INSERT INTO t (m) VALUES ('2020-01-01 00:00:00.1234567')",
            "column m (timestamp)",
        ),
        (
            "INSERT INTO t (i) SELECT array(1) WHERE false",
            "column i (int)",
        ),
        (
            "INSERT INTO t VALUES (1)",
            "the query has 1 columns, but this INSERT into t takes 3",
        ),
        ("INSERT INTO t (x) VALUES (1)", "table t has no column x"),
        ("INSERT INTO u VALUES (1)", "there is no table u"),
        ("CREATE TABLE t (a INT)", "table t already exists"),
        ("CREATE TABLE u (a INT, A INT)", "two columns are named a"),
        ("DROP TABLE u", "there is no table u"),
    ]);
    assert_eq!(shell.run("SELECT * FROM t"), "1|1.50|NULL");
}

#[test]
fn load_copies_files_and_keeps_its_source() {
    let shell = Shell::after("CREATE TABLE t (a INT)");
    for (name, content) in [
        ("in/a.txt", "1\n"),
        ("in/b.txt", "2"),
        ("in/_SUCCESS", "x"),
        ("_odd", "3"),
        ("bad", "4\nx"),
    ] {
        shell.write(name, content);
    }
    shell.check(&[
        ("LOAD DATA INPATH '~/in' INTO TABLE t; LOAD DATA LOCAL INPATH 'file://~/in/a*' INTO TABLE t; SELECT * FROM t", "1\n2\n1"),
        ("dfs -ls ~/warehouse/t", "Found 3 items\n-            2 ~/warehouse/t/a.txt\n-            2 ~/warehouse/t/a_copy_1.txt\n-            1 ~/warehouse/t/b.txt"),
        ("LOAD DATA INPATH '~/_odd' OVERWRITE INTO TABLE t; SELECT * FROM t", "3"),
        ("LOAD DATA INPATH '~/warehouse/t' OVERWRITE INTO TABLE t; SELECT * FROM t", "3"),
    ]);
    shell.check_errors(&[
        (
            "LOAD DATA INPATH '~/bad' OVERWRITE INTO TABLE t",
            "~/bad, line 2, column 1 (a int)",
        ),
        (
            "LOAD DATA INPATH '~/none' INTO TABLE t",
            "cannot read ~/none: No such file",
        ),
        (
            "LOAD DATA INPATH '~/in/*.csv' INTO TABLE t",
            "nothing matches",
        ),
    ]);
    assert_eq!(shell.run("SELECT * FROM t"), "3");
    assert_eq!(shell.list("in"), "_SUCCESS a.txt b.txt");
}

#[test]
fn an_external_table_reads_files_in_place_and_leaves_them() {
    let shell = Shell::new();
    shell.write("data/part", "1\n");
    shell.run("CREATE EXTERNAL TABLE e (a INT) LOCATION '~/data'");
    assert_eq!(shell.list("data"), "part");
    shell.write("data/more", "2\n");
    shell.check(&[("INSERT INTO e VALUES (3); SELECT * FROM e", "2\n1\n3")]);
    shell.check_errors(&[(
        "INSERT OVERWRITE TABLE e SELECT 9",
        "it holds more, which wasm-udf did not write",
    )]);
    shell.run("DROP TABLE e");
    assert_eq!(shell.list("data"), ".wasm-udf 000000_0 more part");

    shell.write("data/day=1/part", "5\n");
    shell.check_errors(&[(
        "CREATE TABLE e (a INT) LOCATION '~/data'; SELECT * FROM e",
        "no folders or partitions",
    )]);
    std::fs::remove_dir_all(shell.path("data")).unwrap();
    shell.check_errors(&[("SELECT * FROM e", "cannot read ~/data")]);
}

#[test]
fn parquet_columns_match_by_name_and_convert_exactly() {
    let shell = Shell::after(
        "SET datafusion.execution.parquet.max_row_group_size = 10000;
         COPY (SELECT md5(value::text) AS `Hash`, value AS n, value / 2 AS half FROM range(100000)) TO '~/in/a.parquet'",
    );
    let table = |columns: &str| {
        format!(
            "DROP TABLE IF EXISTS t; CREATE EXTERNAL TABLE t ({columns}) STORED AS PARQUET LOCATION '~/in';"
        )
    };
    let sums = table("n INT, hash STRING") + "SELECT count(*), sum(n), count(DISTINCT hash) FROM t";
    shell.check(&[
        (&sums, "100000|4999950000|100000"),
        ("SELECT count(*) FROM t", "100000"),
    ]);
    assert!(
        !shell
            .run("EXPLAIN SELECT n FROM t")
            .contains("partitions=1,")
    );
    shell.write("text", "1\n");
    shell.check_errors(&[
        (
            &(table("half INT") + "SELECT * FROM t"),
            "a.parquet: column half (int)",
        ),
        (
            &(table("other INT") + "SELECT * FROM t"),
            "has no column other; its columns are Hash, n, half",
        ),
        (
            "CREATE TABLE m (n INT) STORED AS PARQUET; LOAD DATA INPATH '~/text' INTO TABLE m",
            "cannot read as Parquet ~/text",
        ),
        (
            "CREATE TABLE x (n INT); LOAD DATA INPATH '~/in' INTO TABLE x",
            "is Parquet",
        ),
    ]);
    shell.check(&[(
        "LOAD DATA INPATH '~/in' INTO TABLE m; SELECT max(n) FROM m",
        "99999",
    )]);
}

#[test]
fn overwriting_a_tables_directory_fills_the_table() {
    let create = |name| {
        format!(
            "CREATE TABLE {name} (a STRING, b INT) ROW FORMAT DELIMITED FIELDS TERMINATED BY '$'"
        )
    };
    let shell = Shell::after(&create("t"));
    shell.check(&[
        ("INSERT INTO t VALUES ('old', 0); INSERT OVERWRITE DIRECTORY '~/warehouse/t/' SELECT 'x$1'; SELECT * FROM t", "x|1"),
        ("INSERT OVERWRITE LOCAL DIRECTORY '${hiveconf:hive.metastore.warehouse.dir}/later' SELECT 'y$2'", ""),
        (&(create("later") + "; SELECT * FROM later"), "y|2"),
        ("INSERT OVERWRITE DIRECTORY '~/out' SELECT a, b, NULL, array(1, 2) FROM t", ""),
        ("INSERT OVERWRITE DIRECTORY '~/csv' ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' SELECT * FROM t", ""),
    ]);
    assert_eq!(shell.read("out/000000_0"), "x\x011\x01\\N\x011\x022\n");
    assert_eq!(shell.read("csv/000000_0"), "x,1\n");
}
