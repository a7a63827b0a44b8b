use std::collections::BTreeSet;
use std::fs;

use wasm_udf_plugin_tests::{reference, shipped};

#[test]
fn the_page_is_up_to_date() {
    let page = fs::read_to_string(reference::path()).unwrap_or_default();
    assert!(
        page == reference::page(),
        "docs/functions.md is stale; run `{}`",
        reference::COMMAND
    );
}

#[test]
fn every_function_has_a_name_of_its_own_and_docs_and_cases() {
    let mut names = BTreeSet::new();
    for plugin in shipped() {
        let cases = wasm_udf_testing::repository()
            .join("guest-udfs")
            .join(plugin.name())
            .join("cases");
        for function in plugin.functions() {
            let name = function.name();
            assert!(names.insert(name), "two plugins have {name}");
            assert!(
                function
                    .overloads()
                    .iter()
                    .all(|overload| !overload.summary.is_empty()),
                "{name}"
            );
            assert!(
                cases.join(format!("{name}.jsonl")).exists(),
                "{name} has no cases"
            );
        }
    }
    assert!(names.contains("strip"));
}

#[test]
fn the_first_functions_answer_to_their_hive_classes() {
    for (plugin, class, name) in [
        ("text", "com.scb.dss.udf.UDFStrip", "strip"),
        ("text", "com.sample.app.CamelCaseConverter", "camel_case"),
        ("keywords", "hive.ReplaceKeyword", "rep_key"),
        (
            "keywords",
            "com.dataflowdeveloper.deprofaner.ProfanityRemover",
            "cleaner",
        ),
    ] {
        assert_eq!(
            wasm_udf_plugin_tests::plugin(plugin)
                .function(class)
                .unwrap()
                .name(),
            name
        );
    }
}
