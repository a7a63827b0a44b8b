"""Plain values of classes that are not built in. The native module calls these by name."""

import datetime as dt
import sys
from collections.abc import Mapping
from decimal import Decimal
from typing import Any, NamedTuple, TypeGuard

from ._errors import ArgumentError, ConversionError

_EPOCH = dt.datetime(1970, 1, 1)
_MAX_DIGITS = 38


class Interval(NamedTuple):
    """A SQL interval. Unlike a `timedelta` it can count months, whose length varies."""

    months: int = 0
    days: int = 0
    nanoseconds: int = 0


def is_a(value: object, module: str, class_name: str) -> TypeGuard[Any]:
    """`isinstance` for a class of a library that need not be installed, and is never imported."""
    found = getattr(sys.modules.get(module), class_name, None)
    return found is not None and isinstance(value, found)


def simplify(value: object) -> tuple[str, object]:
    """The value's sort and its exact text or parts, or no sort and a simpler equal value."""
    pandas = sys.modules.get("pandas")
    if pandas and (value is pandas.NA or value is pandas.NaT):
        return "", None
    match value:
        case Decimal():
            if not value.is_finite() or abs(value.adjusted()) > _MAX_DIGITS:
                raise ConversionError(f"{value} does not fit a decimal of {_MAX_DIGITS} digits")
            return "decimal", format(value, "f")
        case dt.datetime() if value.utcoffset() is None:
            return "timestamp", value.isoformat()
        case dt.datetime():
            return "instant", value.astimezone(dt.timezone.utc).isoformat()
        case dt.date():
            return "date", value.isoformat()
        case dt.time() if value.tzinfo is None:
            return "time", value.isoformat()
        case dt.timedelta():
            # A negative timedelta counts whole days back and then seconds forward.
            sign, size = -1 if value.days < 0 else 1, abs(value)
            microseconds = size.seconds * 1_000_000 + size.microseconds
            nanoseconds = microseconds * 1000 + getattr(size, "nanoseconds", 0)
            return "interval", (0, sign * size.days, sign * nanoseconds)
        case Interval():
            return "interval", value
        case tuple() | range():
            return "", list(value)
        case Mapping():
            return "", dict(value)
        case bytearray() | memoryview():
            return "", bytes(value)
    if is_a(value, "numpy", "generic") and value.dtype.kind in "biuf" and value.itemsize <= 8:
        return "", value.item()
    raise ArgumentError(
        f"a value of type {type(value).__qualname__} cannot be an argument; pass a plain value, "
        "a pyarrow array, a Polars Series or expression, or a pandas Series"
    )


def decimal(unscaled: int, scale: int) -> Decimal:
    # From text, because arithmetic rounds to the context's 28 digits.
    return Decimal(f"{unscaled}e{-scale}")


def date(days: int) -> dt.date:
    return timestamp(days * 86_400 * 10**9, False).date()


def time(nanoseconds: int) -> dt.time:
    return timestamp(nanoseconds, False).time()


def timestamp(nanoseconds: int, zoned: bool) -> dt.datetime:
    microseconds, finer = divmod(nanoseconds, 1000)
    advice = "pass a pyarrow scalar or a column to get it whole"
    if finer:
        raise ConversionError(f"the result has nanoseconds, which datetime lacks; {advice}")
    try:
        reading = _EPOCH + dt.timedelta(microseconds=microseconds)
    except OverflowError:
        raise ConversionError(f"the result is outside the years 1 to 9999; {advice}") from None
    return reading.replace(tzinfo=dt.timezone.utc) if zoned else reading
