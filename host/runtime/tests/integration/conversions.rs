//! No value is rounded or cut on its way to a parameter.

use std::sync::Arc;

use arrow_cast::display::{ArrayFormatter, FormatOptions};
use wasm_udf_host::arrow_array::builder::{Int64Builder, MapBuilder, StringBuilder};
use wasm_udf_host::arrow_array::types::Int64Type;
use wasm_udf_host::arrow_array::*;
use wasm_udf_host::arrow_schema::{DataType, Field, IntervalUnit, TimeUnit as Unit};
use wasm_udf_host::{ErrorKind, TimeUnit, Type, convert, convert_or_null};

use crate::support::*;

const REFUSED: &str = "refused";
const MICRO: TimeUnit = TimeUnit::Micro;
const NANO: TimeUnit = TimeUnit::Nano;

fn shown(array: &ArrayRef) -> Vec<String> {
    let formatter =
        ArrayFormatter::try_new(array, &FormatOptions::new().with_null(REFUSED)).unwrap();
    (0..array.len())
        .map(|row| formatter.value(row).to_string())
        .collect()
}

/// Makes each value of type `from` out of text, and checks what it converts to.
#[track_caller]
fn check(from: DataType, to: Type, cases: &[(&str, &str)]) {
    let (given, expected): (Vec<_>, Vec<_>) = cases.iter().copied().unzip();
    let given = arrow_cast::cast(&texts(&given), &from).unwrap();
    assert_eq!(given.null_count(), 0);
    let converted = convert_or_null(&given, &to).unwrap();
    assert_eq!(converted.data_type(), &to.to_arrow());
    assert_eq!(shown(&converted), expected);
    let first_refused = expected.iter().position(|&value| value == REFUSED);
    assert_eq!(
        convert(&given, &to)
            .err()
            .map(|error| (error.kind(), error.row())),
        first_refused.map(|row| (ErrorKind::Conversion, Some(row)))
    );
}

fn decimal(precision: u8, scale: u8) -> Type {
    Type::Decimal { precision, scale }
}

fn timestamp(unit: TimeUnit, zoned: bool) -> Type {
    Type::Timestamp { unit, zoned }
}

#[test]
fn numbers_convert_exactly_or_to_a_float() {
    use DataType as A;
    check(A::Int64, Type::Int8, &[("-128", "-128"), ("128", REFUSED)]);
    check(A::Int64, Type::UInt64, &[("7", "7"), ("-1", REFUSED)]);
    check(
        A::UInt64,
        Type::Int64,
        &[("7", "7"), ("18446744073709551615", REFUSED)],
    );
    check(
        A::UInt64,
        decimal(20, 0),
        &[("18446744073709551615", "18446744073709551615")],
    );
    check(
        A::Int64,
        decimal(4, 2),
        &[("99", "99.00"), ("100", REFUSED)],
    );
    check(A::Int64, Type::Float32, &[("16777217", "16777216.0")]);
    check(
        A::Float64,
        Type::Int64,
        &[
            ("-0.0", "0"),
            ("3", "3"),
            ("3.5", REFUSED),
            ("NaN", REFUSED),
            ("9223372036854775808", REFUSED),
        ],
    );
    check(
        A::Float64,
        Type::Float32,
        &[("0.1", "0.1"), ("inf", "inf"), ("1e300", REFUSED)],
    );
    check(
        A::Float64,
        decimal(38, 20),
        &[
            ("1.1", "1.10000000000000000000"),
            ("1e-21", REFUSED),
            ("inf", REFUSED),
        ],
    );
    check(
        A::Float32,
        decimal(5, 2),
        &[("0.1", "0.10"), ("0.125", REFUSED)],
    );
    check(
        A::Decimal128(10, 3),
        decimal(4, 2),
        &[("1.25", "1.25"), ("1.255", REFUSED), ("100", REFUSED)],
    );
    check(
        A::Decimal128(10, 3),
        Type::Int8,
        &[("12", "12"), ("12.001", REFUSED), ("300", REFUSED)],
    );
    check(
        A::Decimal128(38, 0),
        decimal(38, 30),
        &[
            ("1", "1.000000000000000000000000000000"),
            ("1000000000000", REFUSED),
        ],
    );
    check(
        A::Decimal256(50, 0),
        decimal(38, 0),
        &[("5", "5"), (&"9".repeat(39), REFUSED)],
    );
    check(A::Decimal32(5, 2), Type::Float64, &[("1.25", "1.25")]);
}

#[test]
fn text_parses_exactly_or_not_at_all() {
    let text = |to, cases: &[(&str, &str)]| {
        [DataType::Utf8, DataType::Utf8View].map(|from| check(from, Type::clone(&to), cases))
    };
    let refused = |to, values: &[&str]| {
        text(
            to,
            &values
                .iter()
                .map(|&value| (value, REFUSED))
                .collect::<Vec<_>>(),
        )
    };
    text(
        Type::Int32,
        &[
            ("007", "7"),
            (" +12 ", "12"),
            ("12.0", "12"),
            ("1.5e3", "1500"),
            ("1200e-2", "12"),
            ("0.000", "0"),
        ],
    );
    refused(
        Type::Int32,
        &[
            "",
            "12.7",
            "1e-1",
            "1,000",
            "0x1F",
            "12abc",
            "31.000",
            "-1.000",
            "2147483648",
            "1e99999999999",
        ],
    );
    text(
        Type::Float64,
        &[
            ("1e3", "1000.0"),
            ("-Infinity", "-inf"),
            ("NaN", "NaN"),
            ("1e999", REFUSED),
            ("1,5", REFUSED),
        ],
    );
    text(
        decimal(5, 2),
        &[
            (".5", "0.50"),
            ("1.2300", "1.23"),
            ("1.234", REFUSED),
            ("1000", REFUSED),
        ],
    );
    text(
        Type::Boolean,
        &[("TRUE", "true"), ("false", "false"), ("1", REFUSED)],
    );
    text(
        Type::Date,
        &[
            ("2024-02-29", "2024-02-29"),
            ("2024-02-29 00:00:00", "2024-02-29"),
        ],
    );
    refused(
        Type::Date,
        &[
            "2023-02-29",
            "01/02/2024",
            "2024-02-29 10:00:00",
            "2024-02-29T00:00:00+02:00",
        ],
    );
    text(
        Type::Time(MICRO),
        &[
            ("23:59:59.999999", "23:59:59.999999"),
            ("10:00:00.0000001", REFUSED),
            ("23:59:60", REFUSED),
        ],
    );
    text(
        timestamp(MICRO, false),
        &[
            ("9999-12-31 23:59:59.999999", "9999-12-31T23:59:59.999999"),
            ("2024-01-01", "2024-01-01T00:00:00"),
        ],
    );
    refused(
        timestamp(MICRO, false),
        &[
            "2024-01-01 00:00:00.0000001",
            "2024-01-01 00:00:00+02:00",
            "2016-12-31 23:59:60",
        ],
    );
    refused(
        timestamp(NANO, false),
        &["9999-12-31 00:00:00", "2024-01-01 00:00:00.0000000001"],
    );
    text(
        timestamp(MICRO, true),
        &[
            ("2024-01-01 00:00:00+02:00", "2023-12-31T22:00:00Z"),
            ("2024-01-01 00:00:00", "2024-01-01T00:00:00Z"),
        ],
    );
    text(
        Type::Interval,
        &[("1 month 2 days", "1 mons 2 days"), ("5", REFUSED)],
    );
}

#[test]
fn times_keep_their_digits() {
    use DataType as A;
    let (whole, fine, late) = (
        "2024-01-01T00:00:01",
        "2024-01-01T00:00:00.000000001",
        "9999-01-01T00:00:00",
    );
    check(
        A::Timestamp(Unit::Nanosecond, None),
        timestamp(MICRO, false),
        &[(whole, whole), (fine, REFUSED)],
    );
    check(
        A::Timestamp(Unit::Second, None),
        timestamp(NANO, false),
        &[(whole, whole), (late, REFUSED)],
    );
    check(
        A::Timestamp(Unit::Second, Some("Asia/Tokyo".into())),
        timestamp(MICRO, true),
        &[(whole, "2023-12-31T15:00:01Z")],
    );
    check(
        A::Date32,
        timestamp(NANO, false),
        &[
            ("2024-01-01", "2024-01-01T00:00:00"),
            ("9999-01-01", REFUSED),
        ],
    );
    check(
        A::Date64,
        Type::Date,
        &[("2024-01-01", "2024-01-01"), (whole, REFUSED)],
    );
    check(
        A::Time32(Unit::Second),
        Type::Time(NANO),
        &[("01:02:03", "01:02:03")],
    );
    check(
        A::Time64(Unit::Nanosecond),
        Type::Time(MICRO),
        &[("01:02:03", "01:02:03"), ("01:02:03.000000001", REFUSED)],
    );
    check(
        A::Interval(IntervalUnit::YearMonth),
        Type::Interval,
        &[("1 year", "12 mons")],
    );
    let durations: ArrayRef = Arc::new(DurationSecondArray::from(vec![90, i64::MAX]));
    assert_eq!(
        shown(&convert_or_null(&durations, &Type::Interval).unwrap()),
        ["1 mins 30.000000000 secs", REFUSED]
    );
}

#[test]
fn some_types_never_convert() {
    assert_refused("bigint does not convert to text", || {
        convert(&integers([1]), &Type::Text)
    });
    assert_refused("bigint does not convert to date", || {
        convert(&integers([1]), &Type::Date)
    });
    let naive: ArrayRef = Arc::new(TimestampMicrosecondArray::from(vec![0]));
    assert_refused("timestamp does not convert to timestamptz", || {
        convert(&naive, &timestamp(MICRO, true))
    });
}

#[test]
fn binary_is_text_only_if_it_is_utf8() {
    let bytes: ArrayRef = Arc::new(BinaryViewArray::from(vec![&b"ok"[..], b"\xff"]));
    assert_eq!(
        shown(&convert_or_null(&bytes, &Type::Text).unwrap()),
        ["ok", REFUSED]
    );
}

#[test]
fn a_misfit_inside_a_value_fails_that_row_alone() {
    let rows = [vec![300], vec![1, 2], vec![3, 300], vec![]]
        .map(|items| Some(items.into_iter().map(Some)));
    let lists: ArrayRef = Arc::new(ListArray::from_iter_primitive::<Int64Type, _, _>(rows));
    let to = Type::List(Type::Int8.into());
    assert_eq!(
        shown(&convert_or_null(&lists.slice(1, 3), &to).unwrap()),
        ["[1, 2]", REFUSED, "[]"]
    );

    let mut maps = MapBuilder::new(None, StringBuilder::new(), Int64Builder::new());
    for (key, value) in [("1", 1), ("x", 1), ("1", 300)] {
        maps.keys().append_value(key);
        maps.values().append_value(value);
        maps.append(true).unwrap();
    }
    let to = Type::Map(Type::Int8.into(), Type::Int8.into());
    assert_eq!(
        shown(&convert_or_null(&(Arc::new(maps.finish()) as ArrayRef), &to).unwrap()),
        ["{1: 1}", REFUSED, REFUSED]
    );
}

#[test]
fn struct_members_match_by_name_and_a_null_hides_its_misfit() {
    let fields = ["B", "unused", "a"].map(|name| Field::new(name, DataType::Int64, true));
    let members = vec![integers([2, 300]), integers([0, 0]), integers([1, 1])];
    let structs: ArrayRef = Arc::new(StructArray::new(
        Vec::from(fields).into(),
        members,
        Some(vec![true, false].into()),
    ));
    let to = Type::Struct(vec![("a".into(), Type::Int8), ("b".into(), Type::Int8)]);
    let converted = convert(&structs, &to).unwrap();
    assert_eq!(shown(&converted)[0], "{a: 1, b: 2}");
    assert!(converted.is_null(1));
}
