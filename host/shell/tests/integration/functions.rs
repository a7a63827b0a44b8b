//! Adding plugins and files, and creating, describing and dropping functions.

use std::fs;

use crate::shell::Shell;

#[test]
fn add_jar_registers_nothing_and_create_brings_every_overload() {
    let shell = Shell::with_plugins(
        "ADD JAR ~/grace.wasm; add plugin '~/conformance.wasm'; ADD JARS ~/grace.wasm",
    );
    shell.check_errors(&[("SELECT grace(31)", "Invalid function 'grace'")]);
    shell.check(&[
        ("LIST JARS", "~/conformance.wasm\n~/grace.wasm"),
        ("CREATE TEMPORARY FUNCTION Lift AS 'com.sushil.Give1OR2GraceMarks'; SELECT lift(31), `LIFT`(NULL)", "33|NULL"),
        ("CREATE TEMPORARY FUNCTION o AS 'cf_overload'; SELECT o(1) <> o('a')", "true"),
        ("SHOW FUNCTIONS LIKE 'lif*|o'; SHOW FUNCTIONS \"explod_\"", "lift\no\nexplode"),
        ("DROP TEMPORARY FUNCTION lift; DROP TEMPORARY FUNCTION IF EXISTS lift; SHOW FUNCTIONS lift", ""),
    ]);
    assert_eq!(shell.list(""), "conformance.wasm grace.wasm");
}

#[test]
fn mistakes_name_their_cause() {
    let shell = Shell::with_plugins("");
    shell.write("real.jar", b"PK\x03\x04\x14\0\x08\x08META-INF/MANIFEST.MF");
    shell.check_errors(&[
        (
            "CREATE TEMPORARY FUNCTION f AS 'grace'",
            "use ADD JAR or USING JAR",
        ),
        ("ADD JAR ~/real.jar", "port the function"),
        (
            "CREATE FUNCTION f AS 'grace' USING JAR '~/real.jar'",
            "port the function",
        ),
        ("ADD JAR ~/none.wasm", "~/none.wasm"),
        ("ADD FILE ~/none.txt", "~/none.txt"),
        ("ADD JAR", "ADD needs a path"),
        (
            "CREATE FUNCTION f AS 'com.Other' USING JAR '~/grace.wasm'",
            "the plugin has: grace",
        ),
        (
            "CREATE FUNCTION f AS 'grace' USING JAR '~/grace.wasm', FILE '~/none.txt'",
            "~/none.txt",
        ),
        (
            "DROP FUNCTION upper",
            "there is no permanent function upper",
        ),
        (
            "DROP TEMPORARY FUNCTION upper",
            "there is no temporary function upper",
        ),
        (
            "CREATE TEMPORARY FUNCTION t AS 'grace'; DROP FUNCTION t",
            "say DROP TEMPORARY FUNCTION",
        ),
        (
            "CREATE FUNCTION f AS 'grace'; CREATE FUNCTION f AS 'grace'",
            "function f already exists",
        ),
    ]);
}

#[test]
fn describe_shows_the_docs_under_the_name_as_typed() {
    let shell = Shell::with_plugins(
        "CREATE FUNCTION lift AS 'grace' USING JAR '~/grace.wasm'; CREATE TEMPORARY FUNCTION pass AS 'grace'",
    );
    shell.check(&[
        ("DESCRIBE FUNCTION PASS", "PASS(marks) lifts 31 and 32 to the pass mark, 33."),
        (
            "DESC FUNCTION EXTENDED default.Lift",
            "Lift(marks) lifts 31 and 32 to the pass mark, 33.\nSynonyms: pass\nAll other marks stay as they are.\n\
             Signature:Lift(marks int) -> int\nFunction class:com.sushil.Give1OR2GraceMarks\nFunction type:PERSISTENT",
        ),
        ("DESCRIBE FUNCTION nope", "Function 'nope' does not exist."),
    ]);
    assert!(
        shell
            .run("DESCRIBE FUNCTION EXTENDED upper")
            .ends_with("Function type:BUILTIN")
    );
}

#[test]
fn only_a_user_who_names_a_function_can_shadow_one() {
    let shell = Shell::with_plugins("ADD JAR ~/grace.wasm");
    shell.check(&[
        ("CREATE TEMPORARY FUNCTION abs AS 'grace'; CREATE FUNCTION size AS 'grace'; SELECT abs(31), size(32)", "33|33"),
        ("DROP TEMPORARY FUNCTION abs; DROP FUNCTION size; SELECT abs(31), size(array(1))", "31|1"),
        ("CREATE FUNCTION cf_add AS 'grace'; SELECT default.cf_add(31)", "33"),
    ]);
    let later = shell.another();
    assert!(
        later
            .register("conformance", None)
            .unwrap_err()
            .to_string()
            .contains("prefix")
    );
    later.register("conformance", Some("x")).unwrap();
    later.check(&[
        ("SELECT cf_add(31), x_cf_add(1, 2)", "33|3"),
        (
            "CREATE TEMPORARY FUNCTION cf_add AS 'cf_add'; SELECT cf_add(1, 2)",
            "3",
        ),
        ("DROP TEMPORARY FUNCTION cf_add; SELECT cf_add(31)", "33"),
    ]);
}

#[test]
fn added_files_reach_functions_created_before_or_after() {
    let shell = Shell::with_plugins(
        "ADD JAR ~/conformance.wasm; CREATE TEMPORARY FUNCTION fixed AS 'cf_fixed_lookup'",
    );
    shell.write("my files/lookup.txt", "a=1");
    shell.check_errors(&[("SELECT fixed('a')", "`lookup.txt` has not been added")]);
    shell.check(&[
        ("ADD FILE \"~/my files/lookup.txt\"; LIST FILES; SELECT fixed('a')", "~/my files/lookup.txt\n1"),
        ("CREATE TEMPORARY FUNCTION l AS 'cf_lookup'; SELECT l('a', './lookup.txt'), l('a', '~/my files/lookup.txt')", "1|1"),
    ]);
}

#[test]
fn a_permanent_function_outlives_its_session_and_its_files() {
    let first = Shell::with_plugins("");
    first.write("one/lookup.txt", "a=1");
    first.write("two/lookup.txt", "a=2");
    first.run(
        "CREATE FUNCTION by_path AS 'cf_lookup' USING JAR '~/conformance.wasm', FILE '~/one/lookup.txt';
         ADD FILE ~/two/lookup.txt;
         CREATE FUNCTION one AS 'cf_fixed_lookup' USING JAR '~/conformance.wasm', FILE '~/one/lookup.txt';
         CREATE FUNCTION two AS 'cf_fixed_lookup'",
    );
    for file in ["conformance.wasm", "one/lookup.txt", "two/lookup.txt"] {
        fs::remove_file(first.path(file)).unwrap();
    }
    let later = first.another();
    later.check(&[(
        "SELECT one('a'), two('a'), by_path('a', 'lookup.txt'), by_path('a', '~/one/lookup.txt')",
        "1|2|1|1",
    )]);

    first.run("CREATE OR REPLACE FUNCTION one AS 'grace' USING JAR '~/grace.wasm'; DROP FUNCTION two; DROP FUNCTION by_path");
    later.check(&[("SHOW FUNCTIONS 'one|two'; SELECT one(31)", "one\n33")]);
    later.check_errors(&[("SELECT two('a')", "Invalid function 'two'")]);
    let catalog = rusqlite::Connection::open(first.path("warehouse/catalog.sqlite")).unwrap();
    assert_eq!(
        catalog.query_row("SELECT count(*) FROM blobs", [], |row| row.get(0)),
        Ok(1)
    );
}

#[test]
fn a_damaged_function_troubles_no_other() {
    let shell = Shell::with_plugins(
        "CREATE FUNCTION bad AS 'grace' USING JAR '~/grace.wasm'; CREATE FUNCTION good AS 'cf_add' USING JAR '~/conformance.wasm'",
    );
    let catalog = rusqlite::Connection::open(shell.path("warehouse/catalog.sqlite")).unwrap();
    let damage = "UPDATE blobs SET content = x'00' WHERE sha256 = (SELECT plugin FROM functions WHERE name = 'bad')";
    catalog.execute_batch(damage).unwrap();
    let later = shell.another();
    later.check_errors(&[(
        "SELECT bad(31)",
        "permanent function bad: its copy in ~/warehouse/catalog.sqlite is damaged",
    )]);
    later.check(&[
        ("SELECT good(1, 2); SHOW FUNCTIONS 'bad'", "3\nbad"),
        ("DROP FUNCTION bad; CREATE FUNCTION bad AS 'grace' USING JAR '~/grace.wasm'; SELECT bad(31)", "33"),
    ]);
}

#[test]
fn a_function_that_fails_or_is_cancelled_leaves_the_old_rows() {
    let shell = Shell::after(
        "CREATE TABLE t AS SELECT 7 n; CREATE TABLE p STORED AS PARQUET AS SELECT 7 n",
    );
    shell.register("conformance", None).unwrap();
    let late = |function| format!("SELECT {function}(50000 - value) FROM range(60000)");
    shell.check_errors(&[
        (
            &format!("INSERT OVERWRITE TABLE t {}", late("cf_fail")),
            "is negative",
        ),
        (
            &format!("INSERT OVERWRITE TABLE p {}", late("cf_panic")),
            "cannot bear",
        ),
        (&format!("INSERT INTO t {}", late("cf_fail")), "is negative"),
        (
            &format!(
                "INSERT OVERWRITE DIRECTORY '~/warehouse/t' {}",
                late("cf_fail")
            ),
            "is negative",
        ),
        (
            &format!("CREATE TABLE u AS {}", late("cf_fail")),
            "is negative",
        ),
    ]);
    for endless in [
        "SELECT cf_loop(-1)",
        "SELECT cf_loop(-n) FROM t",
        "INSERT OVERWRITE TABLE t SELECT cf_loop(-n) FROM t",
    ] {
        let error = shell.cancel(endless);
        assert!(error.is_cancelled(), "{endless}: {error}");
    }
    shell.check(&[("SELECT cf_add(n, 1) FROM t; SELECT * FROM p", "8\n7")]);
    assert_eq!(shell.list("warehouse"), "catalog.sqlite p t");
}
