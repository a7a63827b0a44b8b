"""Plain values in and out."""

import datetime as dt
import itertools
import pickle
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import wasm_udf
from wasm_udf import Interval

NOON = dt.datetime(2024, 2, 29, 12, 0, 0, 123456)


@pytest.mark.parametrize(
    "value",
    [
        *(None, True, -(2**63), 2**64 - 1, -0.0, float("nan"), "thé\0", b"\xff"),
        *(Decimal("-0.050"), Decimal("9" * 38), Decimal("0"), Interval(1, -2, 3)),
        *(dt.date.min, dt.date.max, dt.time.max, dt.datetime.min, dt.datetime.max, NOON),
        NOON.replace(tzinfo=dt.timezone.utc),
        *([], [None], [[1], [], None], {}, {1: "a", 2: None}, {"a": [{"b": NOON}, None]}),
    ],
    ids=repr,
)
def test_a_value_comes_back_as_it_went(cf, value):
    assert repr(cf.cf_identity(value)) == repr(value)


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ((1, 2.5), [1.0, 2.5]),
        ([1, Decimal("2.5")], [Decimal("1.0"), Decimal("2.5")]),
        (10**30, Decimal(10**30)),
        (Decimal("1E+3"), Decimal(1000)),
        (bytearray(b"a"), b"a"),
        (np.int8(3), 3),
        (np.bool_(True), True),
        (np.float32(0.5), 0.5),
        (pd.NA, None),
        (pd.NaT, None),
        (dt.timedelta(days=-1, hours=-2), Interval(0, -1, -7200 * 10**9)),
        (pd.Timedelta(1001), Interval(0, 0, 1001)),
        (
            NOON.replace(tzinfo=dt.timezone(dt.timedelta(hours=2))),
            NOON.replace(hour=10, tzinfo=dt.timezone.utc),
        ),
        ([{"a": 1}, {"b": 2}], [{"a": 1, "b": None}, {"a": None, "b": 2}]),
    ],
    ids=repr,
)
def test_a_value_comes_back_in_its_sql_form(cf, value, expected):
    assert repr(cf.cf_identity(value)) == repr(expected)


def test_the_parameter_tells_a_map_from_a_struct(cf):
    teams = [{"people": [{"name": "Ann", "age": 7}], "scores": {"a": [1.5]}}]
    assert cf.cf_deep(teams) == teams
    assert cf.cf_map({"a": 1, "b": None}) == {"a": 1, "b": None}


@pytest.mark.parametrize(
    "value", [10**40, Decimal("NaN"), Decimal("1e999999999"), pd.Timestamp(1)], ids=repr
)
def test_a_value_that_would_change_is_refused(cf, value):
    with pytest.raises(wasm_udf.ConversionError):
        cf.cf_identity(value)


def test_a_value_without_a_sql_type_is_refused(cf):
    endless = []
    endless.append(endless)
    for value, cause in [({1}, "set"), ([1, "a"], "one type"), (endless, "nested")]:
        with pytest.raises(wasm_udf.ArgumentError, match=cause):
            cf.cf_identity(value)


def test_a_table_function_makes_rows_as_they_are_read(cf):
    assert list(itertools.islice(cf.cf_endless(5), 3000)) == list(range(5, 3005))
    assert list(cf.cf_pairs("a")) == [{"first": "a", "second": None}]
    assert list(cf.cf_words(None)) == []


def test_an_aggregate_takes_a_list_as_its_rows(cf):
    assert cf.cf_join(["a", None, "b"], "-") == "a-b"
    assert cf.cf_mean(range(5)) == 2
    assert cf.cf_count([]) == 0


@pytest.mark.parametrize(
    ("function", "value", "kind"),
    [
        ("cf_fail", -1, wasm_udf.FunctionError),
        ("cf_panic", -1, wasm_udf.PanicError),
        ("cf_recurse", -1, wasm_udf.TrapError),
        ("cf_int8", 300, wasm_udf.ConversionError),
        ("cf_int8", True, wasm_udf.ArgumentError),
        ("cf_fixed_lookup", "a", wasm_udf.SideFileError),
    ],
)
def test_errors_are_typed_and_pickle(cf, function, value, kind):
    with pytest.raises(kind) as raised:
        cf[function](value)
    copy = pickle.loads(pickle.dumps(raised.value))
    assert (type(copy), copy.plugin, copy.function) == (kind, "conformance", function)


def test_members_match_in_any_case(cf):
    team = {"people": None, "SCORES": {"a": [1.0]}}
    assert cf.cf_deep([team]) == [{"people": None, "scores": {"a": [1.0]}}]


def test_a_map_that_a_dict_cannot_hold_is_refused(cf):
    with pytest.raises(wasm_udf.ConversionError, match="dict cannot hold"):
        wasm_udf.bundled("collections").collect([[1]], [1])
    repeats = pa.array([[("a", 1), ("a", 2)]], pa.map_(pa.string(), pa.int64()))
    assert cf.cf_map(repeats).to_pylist() == repeats.to_pylist()
    with pytest.raises(wasm_udf.ConversionError, match="keys repeat"):
        wasm_udf._native.Column(repeats).to_list()
