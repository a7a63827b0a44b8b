//! Which overload and which types a call gets, and what fails before the first row.

use wasm_udf_host::arrow_array::{cast::AsArray, new_null_array};
use wasm_udf_host::arrow_schema::{DataType as A, Field, TimeUnit};
use wasm_udf_host::{ErrorKind, Query, SideFiles, TextLayout};

use crate::support::*;

fn chosen(name: &str, arguments: &[A]) -> String {
    let resolution = CONFORMANCE
        .function(name)
        .unwrap()
        .resolve(arguments)
        .unwrap();
    resolution
        .argument_types()
        .iter()
        .map(ToString::to_string)
        .collect::<Vec<_>>()
        .join(", ")
}

#[test]
fn exact_beats_widening_which_beats_a_check() {
    let cases = [
        (A::Int32, "int"),
        (A::Int64, "bigint"),
        (A::Utf8View, "text"),
        (A::Dictionary(A::Int8.into(), A::LargeUtf8.into()), "text"),
        (A::Int8, "int"),
        (A::UInt32, "bigint"),
        (A::UInt64, "bigint"),
        (A::Float32, "double"),
        (A::Decimal128(10, 0), "bigint"),
        (A::Decimal128(10, 2), "double"),
        (A::Null, "int"),
    ];
    for (given, expected) in cases {
        assert_eq!(
            chosen("cf_overload", std::slice::from_ref(&given)),
            expected,
            "{given}"
        );
    }
    assert_eq!(
        chosen("cf_timestamp", &[A::Timestamp(TimeUnit::Second, None)]),
        "timestamp"
    );
    assert_eq!(
        chosen("cf_timestamp", &[A::Timestamp(TimeUnit::Nanosecond, None)]),
        "timestamp_ns"
    );
}

#[test]
fn a_type_variable_takes_the_type_that_holds_all_its_arguments() {
    let list = |item| A::new_list(item, true);
    let cases = [
        ([A::Int8, A::Int64], "bigint"),
        ([A::Int32, A::UInt32], "bigint"),
        ([A::Int64, A::UInt64], "decimal(20,0)"),
        ([A::Int64, A::Float32], "double"),
        ([A::Decimal128(5, 4), A::Int32], "decimal(14,4)"),
        ([A::Null, A::Date32], "date"),
        ([A::Null, A::Null], "text"),
        (
            [A::Date32, A::Timestamp(TimeUnit::Nanosecond, None)],
            "timestamp_ns",
        ),
        ([list(A::Null), list(A::Int16)], "list<smallint>"),
    ];
    for (given, expected) in cases {
        assert_eq!(
            chosen("cf_greatest", &given),
            format!("{expected}, {expected}")
        );
    }
    let greatest = CONFORMANCE.function("cf_greatest").unwrap();
    assert_refused("no overload takes (text, bigint)", || {
        greatest.resolve(&[A::Utf8, A::Int64])
    });
    assert_refused("no overload takes ()", || greatest.resolve(&[]));
}

#[test]
fn a_zoned_result_keeps_its_argument_s_zone() {
    let tokyo = A::Timestamp(TimeUnit::Microsecond, Some("Asia/Tokyo".into()));
    let nested = A::Struct(vec![Field::new("at", tokyo.clone(), true)].into());
    for (name, given) in [("cf_timestamptz", tokyo), ("cf_identity", nested)] {
        let resolution = CONFORMANCE
            .function(name)
            .unwrap()
            .resolve(std::slice::from_ref(&given))
            .unwrap();
        assert_eq!(resolution.result_type(TextLayout::Offsets), Some(given));
    }
}

#[test]
fn no_match_lists_the_signatures() {
    let expected = "conformance.cf_pad: no overload takes (boolean); change or cast the arguments to suit one of:\n  \
                    cf_pad(text text, width int = 5, fill text = ";
    let error = assert_refused(expected, || {
        CONFORMANCE.function("cf_pad")?.resolve(&[A::Boolean])
    });
    assert_eq!(error.kind(), ErrorKind::Arguments);
}

#[test]
fn constants_are_checked_when_binding() {
    let bind = |name, constant| {
        bind(
            &CONFORMANCE,
            name,
            &[integers([1, 2]), constant],
            &Query::new(),
        )
    };
    assert_refused("the argument `factor` must be a constant", || {
        bind("cf_scale", integers([1, 2]))
    });
    assert_refused(
        "argument `factor`: 'x' does not convert exactly to bigint",
        || bind("cf_scale", texts(&["x"])),
    );
    assert_refused("conformance.cf_refuse: refused to start", || {
        bind("cf_refuse", texts(&["fail"]))
    });
    assert_refused("its kind is aggregate, not scalar", || {
        bind("cf_count_above", integers([1]))
    });
}

#[test]
fn a_null_constant_gives_null_without_an_instance() {
    let plugin = load(&runtime(), "conformance");
    let results = call(
        &plugin,
        "cf_scale",
        &[integers([1, 2]), new_null_array(&A::Null, 1)],
    )
    .unwrap();
    assert_eq!(&results, &nullable(&[None, None]));
    assert_eq!(plugin.function("cf_scale").unwrap().stats().instances, 0);
}

#[test]
fn a_side_file_is_one_that_the_host_allows() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("lookup.txt");
    std::fs::write(&path, "a=1").unwrap();
    let look_up = |files: &SideFiles, name: Option<&str>| {
        let query = Query::new().with_files(files.clone());
        let found = match name {
            Some(name) => call_in(
                &query,
                &CONFORMANCE,
                "cf_lookup",
                &[texts(&["a"]), texts(&[name])],
            ),
            None => call_in(&query, &CONFORMANCE, "cf_fixed_lookup", &[texts(&["a"])]),
        };
        found.map(|found| found.as_string::<i32>().value(0).to_owned())
    };

    let mut files = SideFiles::new();
    let error = assert_refused("has not been added; add a file of that name", || {
        look_up(&files, path.to_str())
    });
    assert_eq!(error.kind(), ErrorKind::SideFile);

    files.allow_local_paths();
    assert_eq!(look_up(&files, path.to_str()).unwrap(), "1");
    assert_refused("cannot read the side file `absent.txt`", || {
        look_up(&files, Some("absent.txt"))
    });

    // A name that the plugin chose is never tried as a path.
    files.read_with(|_, _| Ok(b"a=by path".to_vec()));
    assert_refused("`lookup.txt` has not been added", || look_up(&files, None));

    files.add_path(&path).unwrap();
    for name in [None, Some("lookup.txt"), Some("./lookup.txt")] {
        assert_eq!(look_up(&files, name).unwrap(), "1");
    }

    std::fs::File::create(&path)
        .unwrap()
        .set_len(1 << 40)
        .unwrap();
    assert_refused(
        "larger than the limit of 256.0 MiB; raise the `side_file_size`",
        || look_up(&files, None),
    );
}
