"""Every case in every engine, which must do just what docs/engines.md says of it."""

import re

import pyarrow as pa
import pytest
from cases import CASES
from drivers import all_drivers
from model import Fails, Inexpressible
from support import REFUSALS, SUPPORT

CLASHES = "7: a name clash is refused"

FAMILIES = {
    "number": (pa.types.is_integer, pa.types.is_decimal),
    "text": (pa.types.is_string, pa.types.is_large_string, pa.types.is_string_view),
    "binary": (pa.types.is_binary, pa.types.is_large_binary, pa.types.is_binary_view),
    "list": (pa.types.is_list, pa.types.is_large_list),
}


def family(data_type: pa.DataType) -> str:
    """Engines differ in layouts, units and zones' names, and some lack unsigned integers."""
    for name, tests in FAMILIES.items():
        if any(test(data_type) for test in tests):
            return name
    if pa.types.is_timestamp(data_type):
        return "instant" if data_type.tz else "timestamp"
    return re.match("[a-z]+", str(data_type))[0]


def check_answer(actual, expect):
    if isinstance(expect, pa.Array):
        assert family(actual.type) == family(expect.type)
        actual = pa.chunked_array(actual).cast(expect.type).combine_chunks()
        if pa.types.is_floating(expect.type):
            # As text, NaN equals itself and the zeros differ.
            assert repr(actual.to_pylist()) == repr(expect.to_pylist())
        else:
            assert actual.equals(expect)
        return
    values = actual.to_pylist()
    if isinstance(actual, pa.Table):
        values = [tuple(row.values()) for row in values]
    assert expect(values) if callable(expect) else values == expect


def check_failure(run, parts, require=all):
    with pytest.raises(Exception, match=".") as raised:
        run()
    assert not isinstance(raised.value, Inexpressible | AssertionError)
    assert require(part in str(raised.value) for part in parts), str(raised.value)


@pytest.mark.parametrize(
    ("feature", "case"),
    [pytest.param(feature, case, id=case.name) for feature in CASES for case in CASES[feature]],
)
def test_case(session, feature, case):
    support = SUPPORT[feature][session.driver.name]
    if support == "n/a":
        with pytest.raises(Inexpressible):
            session.run(case)
    elif note := re.fullmatch(r"no \((\w+)\)", support):
        check_failure(lambda: session.run(case), REFUSALS[note[1]], any)
    elif not isinstance(case.expect, Fails):
        assert support == "yes"
        check_answer(session.run(case), case.expect)
    elif support == "late":
        check_failure(lambda: session.run(case), case.expect.parts)
        assert case.expect.before_rows
        assert len(session.run(case, rows=False)) == 0
    else:
        assert support == "yes"
        check_failure(
            lambda: session.run(case, rows=not case.expect.before_rows), case.expect.parts
        )


def test_the_page_lists_every_feature_and_engine():
    assert set(SUPPORT) == {*CASES, CLASHES}
    engines = {driver.name for driver in all_drivers()}
    assert all(set(row) == engines for row in SUPPORT.values())
