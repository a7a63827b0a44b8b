"""Direct calls on columns: the kind of result, and cutting the input for threads."""

import random

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import wasm_udf

ROWS = 100_000


class Foreign:
    """A library that this package has never heard of."""

    def __init__(self, values):
        self.values = pa.array(values)

    def __arrow_c_array__(self, requested_schema=None):
        return self.values.__arrow_c_array__(requested_schema)


def test_pyarrow_in_gives_the_same_kind_out(cf):
    assert cf.cf_trim(pa.array([" a"])) == pa.array(["a"])
    assert cf.cf_trim(pa.chunked_array([[" a"], ["b "]])) == pa.chunked_array([["a", "b"]])
    assert cf.cf_trim(pa.chunked_array([], pa.string())) == pa.chunked_array([], pa.string())
    assert cf.cf_trim(pa.array([" a"], pa.string_view())) == pa.array(["a"], pa.string_view())
    assert cf.cf_trim(pa.scalar(" a")) == pa.scalar("a")
    assert cf.cf_scale(pa.array([2]), pa.scalar(3)) == pa.array([6])
    assert cf.cf_mean(pa.array([1, 2])) == pa.scalar(1.5)
    assert cf.cf_words(pa.array(["a b", ""])) == pa.array([["a", "b"], []])


def test_any_exporter_of_arrow_data_works(cf):
    assert pa.array(cf.cf_trim(Foreign([" a"]))) == pa.array(["a"])


def test_a_polars_series_keeps_its_name(cf):
    result = cf.cf_trim(pl.Series("title", [" a", None], pl.Categorical))
    assert result.equals(pl.Series("title", ["a", None]), check_names=True, check_dtypes=True)
    assert cf.cf_add(pl.Series([None, None]), 1).to_list() == [None, None]
    assert cf.cf_list(pl.Series([[None], []])).to_list() == [[None], []]
    assert cf.cf_mean(pl.Series([1, 2])) == 1.5
    with pytest.raises(wasm_udf.ArgumentError, match="Python objects"):
        cf.cf_identity(pl.Series([object()]))


@pytest.mark.parametrize("dtype", ["str", "string", "string[python]", object, "category"])
def test_a_pandas_series_keeps_its_index_and_name(cf, dtype):
    def series(values, dtype):
        return pd.Series(values, index=["x", "x", "y"], name="title", dtype=dtype)

    expected = dtype if str(dtype).startswith("str") else pd.ArrowDtype(pa.string())
    result = cf.cf_trim(series([" a", None, "b "], dtype))
    pd.testing.assert_series_equal(result, series(["a", None, "b"], expected))


def test_pandas_integers_survive_a_null(cf):
    result = cf.cf_null_if_negative(pd.Series([2**62 + 1, -1]))
    assert result.tolist() == [2**62 + 1, pd.NA]
    assert cf.cf_mean(pd.Series([1, np.nan, 3])) == 2


def test_columns_that_do_not_line_up_are_refused(cf):
    with pytest.raises(wasm_udf.ArgumentError, match="differ in length"):
        cf.cf_add(pa.array([1]), pa.array([1, 2]))
    with pytest.raises(wasm_udf.ArgumentError, match="different indexes"):
        cf.cf_add(pd.Series([1, 2]), pd.Series([1, 2], index=[1, 0]))


@pytest.mark.parametrize("seed", range(3))
def test_chunks_and_threads_change_no_answer(cf, seed):
    generator = random.Random(seed)

    def chunked(array):
        cuts = sorted([0, *generator.choices(range(ROWS), k=generator.randrange(9)), ROWS, ROWS])
        return pa.chunked_array(
            array[start:end] for start, end in zip(cuts, cuts[1:], strict=False)
        )

    numbers = pa.array(range(ROWS))
    doubled = cf.cf_add(chunked(numbers), chunked(numbers))
    assert doubled.combine_chunks() == pa.array(range(0, 2 * ROWS, 2))
    assert cf.cf_collect(chunked(numbers)).values == numbers


@pytest.mark.parametrize("function", ["cf_fail", "cf_checked_sum"])
def test_an_error_gives_the_callers_first_bad_row(cf, function):
    values = np.ones(ROWS, np.int64)
    values[[70_001, 99_000]] = -1
    with pytest.raises(wasm_udf.FunctionError) as raised:
        cf[function](pa.array(values))
    assert raised.value.row == 70_001
