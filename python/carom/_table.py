"""Results, by column."""

from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core


class Table(dict[str, NDArray[Any]]):
    """A NumPy array for each column. `pandas.DataFrame(table)` takes it as it is."""


class Rows(Table):
    """A row for each run of a study.

    Its other tables are attributes: the `summary` of a sample, the `scan` of a solve, and each
    record that was asked for, such as `events`. `notes` has the lines of its warning.
    """

    notes: list[str]

    def __getattr__(self, name: str) -> Table:
        if name in _core.record_names:
            raise AttributeError(f"a study keeps this record only if it is given {name}=True")
        raise no_attribute(self, name)


def no_attribute(result: dict[str, Any], name: str) -> AttributeError:
    hint = f"; the column is ['{name}']" if name in result else ""
    return AttributeError(f"'{type(result).__name__}' object has no attribute '{name}'{hint}")


def table_of(columns: list[tuple[str, Any, list[str], list[str]]]) -> Table:
    return Table({name: _column_of(np.asarray(numbers), *rest) for name, numbers, *rest in columns})


def _column_of(numbers: NDArray[np.float64], words: list[str], digits: list[str]) -> NDArray[Any]:
    if digits:
        cells = zip(digits, numbers.tolist(), strict=True)
        return np.array([Decimal(text or repr(number)) for text, number in cells], object)
    if not words:
        return numbers
    # Spelling out a million equal words would take a good part of the time of their runs.
    if numbers.size and ((highest := numbers.max()) == 0 or highest == numbers.min()):
        return np.broadcast_to(np.array(words[int(numbers[0])], object), numbers.shape)
    return np.array([*words, None], object)[np.nan_to_num(numbers, nan=-1).astype(np.intp)]
