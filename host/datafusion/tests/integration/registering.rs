use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

use async_trait::async_trait;
use datafusion::{
    catalog::Session as State,
    error::Result,
    execution::{SessionStateBuilder, context::QueryPlanner},
    logical_expr::LogicalPlan,
    physical_plan::ExecutionPlan,
    physical_planner::{DefaultPhysicalPlanner, PhysicalPlanner},
    prelude::{SessionConfig, SessionContext},
};
use wasm_udf_datafusion::{Options, Udfs};
use wasm_udf_host::ErrorKind;

use crate::session::{Session, cause, files, load};

impl Session {
    fn name(&self, name: &str, function: &str, options: &Options) {
        let function = self.plugin.function(function).unwrap();
        self.udfs.register_as(name, &function, options).unwrap();
    }
}

#[tokio::test]
async fn names_ignore_case() {
    let session = Session::new();
    let sql = "SELECT CF_Add(1, 2), CF_MEAN(value) FROM CF_Range(0, 3)";
    session.check(sql, &["3|1.0"]).await;
    session.name("Plus", "cf_add", &Options::new());
    session.check("SELECT pLUS(1, 2)", &["3"]).await;
    assert_eq!(session.udfs.function("PLUS").unwrap().name(), "cf_add");
    assert!(session.udfs.function("upper").is_none());
}

#[tokio::test]
async fn a_clash_registers_nothing_and_a_prefix_avoids_it() {
    let session = Session::new();
    for (name, _) in session.udfs.functions() {
        assert!(name == "cf_words" || session.udfs.deregister(&name));
    }
    let error = cause(
        &session
            .udfs
            .register(&session.plugin, &Options::new())
            .unwrap_err(),
    );
    assert_eq!(error.kind(), ErrorKind::NameClash);
    assert!(error.to_string().contains("prefix"), "{error}");
    assert_eq!(session.udfs.functions().len(), 1);

    let names = session
        .udfs
        .register(&session.plugin, &Options::new().with_prefix("t"))
        .unwrap();
    assert!(names.contains(&"t_cf_add".to_owned()));
    session.check("SELECT t_cf_add(1, 2)", &["3"]).await;
}

#[tokio::test]
async fn a_named_function_hides_a_built_in_of_any_kind_until_it_is_removed() {
    let session = Session::new();
    session.name("length", "cf_join", &Options::new());
    session.name("char_length", "cf_trim", &Options::new());
    session.name("avg", "cf_fail", &Options::new());
    session.name("range", "cf_words", &Options::new());
    session
        .check("SELECT length(word) FROM range('a b')", &["a,b"])
        .await;
    session
        .check(
            "SELECT char_length(' a'), character_length('ab'), avg(3)",
            &["a|2|3"],
        )
        .await;

    for name in ["length", "avg", "range"] {
        assert!(session.udfs.deregister(name));
        assert!(!session.udfs.deregister(name));
    }
    let sql = "SELECT length('abc'), char_length(' a'), avg(value) FROM range(4)";
    session.check(sql, &["3|a|1.5"]).await;
}

#[tokio::test]
async fn a_named_function_hides_a_plugin_function() {
    let session = Session::new();
    session.name("cf_mean", "cf_trim", &Options::new());
    session.check("SELECT cf_mean(' a')", &["a"]).await;
    session.udfs.deregister("cf_mean");
    session.check("SELECT cf_mean(2)", &["2.0"]).await;
}

#[tokio::test]
async fn an_aggregate_cannot_take_a_name_that_the_optimiser_rewrites() {
    let session = Session::new();
    let mean = session.plugin.function("cf_mean").unwrap();
    let error = session
        .udfs
        .register_as("SUM", &mean, &Options::new())
        .unwrap_err();
    assert!(error.to_string().contains("another name"), "{error}");
    session
        .check("SELECT sum(value) FROM range(3)", &["3"])
        .await;
}

#[tokio::test]
async fn side_files_are_the_functions_own_and_then_the_sessions() {
    let session = Session::new();
    let options = Options::new().with_files(files("lookup.txt", "a=own"));
    session.name("own", "cf_lookup", &options);
    let sql = "SELECT cf_fixed_lookup('a'), own('a', 'lookup.txt')";
    assert_eq!(
        session.planning_error(sql).await.kind(),
        ErrorKind::SideFile
    );
    session.udfs.set_files(files("lookup.txt", "a=first"));
    session.check(sql, &["first|own"]).await;
    session.udfs.set_files(files("other.txt", "a=second"));
    session
        .check("SELECT own('a', 'other.txt')", &["second"])
        .await;
}

#[tokio::test]
async fn a_file_that_was_not_added_is_out_of_reach() {
    let sql = "SELECT cf_lookup('name ', 'Cargo.toml')";
    assert_eq!(
        Session::new().planning_error(sql).await.kind(),
        ErrorKind::SideFile
    );
}

#[tokio::test]
async fn null_on_error_is_for_one_function_or_the_session() {
    let session = Session::new();
    session.name(
        "lenient",
        "cf_fail",
        &Options::new().with_null_on_error(true),
    );
    session
        .check("SELECT lenient(value) FROM range(-1, 1)", &["NULL", "0"])
        .await;
    let sql = "SELECT cf_fail(value) FROM range(-1, 1)";
    assert_eq!(session.runtime_error(sql).await.kind(), ErrorKind::Function);
    session.udfs.set_null_on_error(true);
    session.check(sql, &["NULL", "0"]).await;
}

#[derive(Debug, Default)]
struct CountingPlanner(AtomicUsize);

#[async_trait]
impl QueryPlanner for CountingPlanner {
    async fn create_physical_plan(
        &self,
        plan: &LogicalPlan,
        state: &dyn State,
    ) -> Result<Arc<dyn ExecutionPlan>> {
        self.0.fetch_add(1, Relaxed);
        DefaultPhysicalPlanner::default()
            .create_physical_plan(plan, state)
            .await
    }
}

#[tokio::test]
async fn the_session_keeps_its_identity_tables_settings_and_planner() {
    let planner = Arc::new(CountingPlanner::default());
    let state = SessionStateBuilder::new_with_default_features()
        .with_config(SessionConfig::new().with_batch_size(5))
        .with_query_planner(planner.clone());
    let context = SessionContext::new_with_state(state.build());
    context
        .sql("CREATE VIEW t AS SELECT 'a b' AS line")
        .await
        .unwrap();
    let id = context.session_id();

    let session = Session::with_context(context);
    session
        .check(
            "SELECT cf_join(word ORDER BY word) FROM t, LATERAL cf_words(line)",
            &["a,b"],
        )
        .await;
    assert_eq!(planner.0.load(Relaxed), 1);
    assert_eq!(session.context.state().session_id(), id);
    assert_eq!(session.context.copied_config().batch_size(), 5);
}

#[tokio::test]
async fn a_replaced_planner_is_wrapped_again_on_request() {
    let session = Session::new();
    let state = SessionStateBuilder::new_from_existing(session.context.state());
    *session.context.state_ref().write() = state
        .with_query_planner(Arc::new(CountingPlanner::default()))
        .build();
    let sql = "SELECT cf_mean(cf_add(value, 1)) FROM range(3)";
    let error = session.error(sql).await.to_string();
    assert!(error.contains("Udfs::of"), "{error}");
    Udfs::of(&session.context);
    session.check(sql, &["2.0"]).await;
}

#[tokio::test]
async fn the_shipped_plugins_clash_with_no_built_in_and_run() {
    let session = Session::new();
    for name in [
        "grace",
        "text",
        "keywords",
        "collections",
        "lookup",
        "sketches",
        "json",
    ] {
        wasm_udf_datafusion::register(&session.context, &load(name)).unwrap();
    }
    let sql = "SELECT grace(31), strip(' a '), json_decode('[{\"a\": 1}]', 'array<struct<a:int>>')";
    session.check(sql, &["33|a|[{a: 1}]"]).await;
    session
        .check(
            "SELECT * FROM numeric_range(0, 1000000000) LIMIT 2",
            &["0", "1"],
        )
        .await;
    let sql = "SELECT e.index, e.value FROM (SELECT collect(value ORDER BY value DESC) AS l FROM range(2)),
        LATERAL explode_index(l) e";
    session.check(sql, &["0|1", "1|0"]).await;
    let sql = "SELECT count(*) FROM range(5)
        WHERE bloom_contains(CAST(value AS VARCHAR), (SELECT bloom(CAST(value AS VARCHAR)) FROM range(3)))";
    session.check(sql, &["3"]).await;
}
