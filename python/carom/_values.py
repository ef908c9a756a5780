"""Python's values, as the text of the command line or as arrays of doubles."""

import os
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core

Array = NDArray[np.float64]


def text_of(name: str, value: Any) -> str:
    if type(value) in (float, int, str):
        return str(value)
    if hasattr(value, "__array__"):
        value = np.asarray(value).tolist()
    if value is None:
        return "none"
    if isinstance(value, bool):
        return str(int(value))
    if isinstance(value, str | Real | Decimal):
        return str(value)
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if is_sequence(value):
        return f"[{','.join(text_of(name, item) for item in value)}]"
    raise TypeError(f"{name} takes a number, text or a sequence, not {type(value).__name__}")


def is_sequence(value: Any) -> bool:
    if hasattr(value, "__array__"):
        return np.ndim(value) > 0
    return isinstance(value, Sequence) and not isinstance(value, str | bytes)


def numbers_of(values: Any) -> Array | None:
    """A sequence of plain numbers as doubles. An array of doubles is not copied."""
    if not hasattr(values, "__array__") and not all(isinstance(v, int | float) for v in values):
        return None
    if isinstance(values, np.ma.MaskedArray) and np.any(values.mask):
        raise _core.InputError("an array has masked values: leave them out, or fill them")
    array = np.asarray(values)
    if array.ndim != 1 or array.dtype.kind not in "biuf":
        return None
    return np.require(array, np.float64, ["C_CONTIGUOUS", "ALIGNED"])


def columns_of(table: Any) -> dict[str, Any] | None:
    """The columns of a mapping, a data frame or a structured array. None for anything else."""
    names: Iterable[Any] | None
    if isinstance(table, Mapping):
        names = table.keys()
    elif isinstance(table, np.ndarray):
        names = table.dtype.names
    else:
        names = getattr(table, "columns", None)
    return None if names is None else {str(name): table[name] for name in names}


def csv_of(name: str, columns: dict[str, Any]) -> bytes:
    """The text of an input file. One number stands for a column of equal ones."""
    rows = next((len(column) for column in columns.values() if is_sequence(column)), 1)
    arrays = []
    for heading, column in columns.items():
        array = numbers_of(column if is_sequence(column) else np.full(rows, column))
        if array is None:
            raise _core.InputError(
                f"{name}: the column '{heading}' must have one number for each row, and no text"
            )
        arrays.append(array)
    try:
        return _core.csv_of(list(columns), arrays)
    except _core.InputError as error:
        raise _core.InputError(f"{name}: {error}") from None
