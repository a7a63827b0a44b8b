//! The SDK's own value types, natively.

use std::hash::{BuildHasher, RandomState};

use chrono::{DateTime, NaiveDate};
use wasm_udf::{
    AnyDecimal, Date, Decimal, Interval, List, SideFile, Timestamp, Type, Value, ValueRef, testing,
};

#[test]
fn decimals_parse_exactly_or_not_at_all() {
    let parse = |text: &str| {
        text.parse::<Decimal<5, 2>>()
            .ok()
            .map(|number| number.to_string())
    };
    for (text, shown) in [
        ("-.5", "-0.50"),
        ("+12.", "12.00"),
        ("999.99", "999.99"),
        ("1e2", "100.00"),
        ("120E-3", "0.12"),
    ] {
        assert_eq!(parse(text).as_deref(), Some(shown));
    }
    assert_eq!(
        parse(&format!("1.{}", "0".repeat(60))).as_deref(),
        Some("1.00")
    );
    for text in [
        "", ".", "-", "1000", "0.001", "1e", "1e99", "1.2.3", "--1", "1,5", " 1", "١",
    ] {
        assert_eq!(parse(text), None, "{text}");
    }
}

#[test]
fn decimals_compare_by_value() {
    let (hasher, huge) = (RandomState::new(), 10_i128.pow(37));
    let [short, long] = [AnyDecimal::new(15, 1), AnyDecimal::new(1500, 3)];
    assert_eq!(
        (short, hasher.hash_one(short)),
        (long, hasher.hash_one(long))
    );
    assert!(AnyDecimal::new(-huge, 0) < long && long < AnyDecimal::new(huge, 0));
}

#[test]
fn times_display_as_chrono_reads_the_calendar() {
    for days in (-1_000_000..4_000_000).step_by(997).chain(11_000..11_100) {
        assert_eq!(
            Date::from_days(days).to_string(),
            NaiveDate::from_epoch_days(days).unwrap().to_string()
        );
    }
    for nanos in [i64::MIN, -1, 0, 1_500_000_000, 1_000, i64::MAX] {
        let theirs = DateTime::from_timestamp_nanos(nanos).naive_utc();
        assert_eq!(
            Timestamp::from_nanos(nanos).to_string(),
            format!("{theirs:?}")
        );
    }
    assert_eq!(
        Interval {
            months: 14,
            days: -2,
            nanos: -500_000_000
        }
        .to_string(),
        "P14M-2DT-0.500S"
    );
}

#[test]
fn values_order_and_hash_as_sql_groups_them() {
    let ascending = [
        f64::NEG_INFINITY,
        -1.5,
        0.0,
        1e-300,
        f64::INFINITY,
        f64::NAN,
    ]
    .map(Value::Float64);
    assert!(ascending.is_sorted_by(|a, b| a < b) && Value::Null < ascending[0]);
    let hasher = RandomState::new();
    for [a, b] in [[0.0, -0.0], [f64::NAN, -f64::NAN]].map(|pair| pair.map(Value::Float64)) {
        assert_eq!((&a, hasher.hash_one(&a)), (&b, hasher.hash_one(&b)));
    }

    let lists: List<ValueRef> =
        testing::argument([vec![], vec![None], vec![Some(1), Some(9)], vec![Some(2)]]);
    assert!(lists.iter().is_sorted_by(|a, b| a < b));
    for borrowed in lists {
        assert_eq!(borrowed, borrowed.to_value());
        assert_eq!(
            hasher.hash_one(borrowed),
            hasher.hash_one(borrowed.to_value())
        );
    }
}

#[test]
fn types_parse_back_from_how_they_display() {
    for text in [
        "map<text,array<decimal(38,0)>>",
        "struct<a:timestamptz_ns,`b ``c`:struct<é:utinyint>>",
    ] {
        assert_eq!(text.parse::<Type>().unwrap().to_string(), text);
    }
    let deep = "array<".repeat(100_000);
    for (text, expected) in [
        ("strng", "a name such as"),
        ("int>", "nothing more at character 4"),
        ("struct<>", "a member's name"),
        ("struct<a:int,a:int>", "no other member"),
        ("decimal(39)", "from 1 to 38"),
        ("decimal(2,3)", "no greater than"),
        (&deep, "64 levels"),
    ] {
        assert!(
            text.parse::<Type>()
                .unwrap_err()
                .to_string()
                .contains(expected),
            "{expected}"
        );
    }
}

#[test]
fn a_side_file_is_read_as_people_save_it_or_refused_by_line() {
    let text = "thé\r\n🦀";
    let read = |bytes: Vec<u8>| {
        SideFile::new("f.txt", bytes)
            .into_text()
            .map_err(|error| error.to_string())
    };
    let marked = format!("\u{feff}{text}");
    let utf16 =
        |text: &str, bytes: fn(u16) -> [u8; 2]| Vec::from_iter(text.encode_utf16().flat_map(bytes));
    for bytes in [
        text.into(),
        marked.clone().into(),
        utf16(&marked, u16::to_le_bytes),
        utf16(&marked, u16::to_be_bytes),
    ] {
        assert_eq!(read(bytes).as_deref(), Ok(text));
    }

    assert_eq!(read(b"a\rb\r".into()).as_deref(), Ok("a\nb\n"));

    let mut cut = utf16(&marked, u16::to_le_bytes);
    cut.truncate(cut.len() - 2);
    assert!(
        read(cut)
            .unwrap_err()
            .starts_with("f.txt, line 2: this is damaged UTF-16")
    );
    for unmarked in ["tea", "thé"] {
        assert!(
            read(utf16(unmarked, u16::to_le_bytes))
                .unwrap_err()
                .starts_with("f.txt, line 1: ")
        );
    }
}
