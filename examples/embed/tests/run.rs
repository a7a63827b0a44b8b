#[test]
fn it_prints_the_results() {
    let mut embed = assert_cmd::cargo::cargo_bin_cmd!("embed");
    let run = embed.arg(wasm_udf_testing::plugin("text")).assert();
    run.success().stdout("[Some(\"timeLimit\"), None]\n");
}
