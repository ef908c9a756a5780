from collections.abc import Callable
from typing import Any, TypeAlias, TypedDict

import numpy as np
from numpy.typing import NDArray

_Array: TypeAlias = NDArray[np.float64]  # Contiguous, and of one dimension.
_Display: TypeAlias = Callable[[float, float, str], None]

version: str
full_version: str
record_names: list[str]
option_names: list[str]

class InputError(ValueError): ...
class Numbers: ...

class _Info(TypedDict):
    name: str
    description: str
    source: str
    # The last two say whether it names a file, and whether it takes a vector.
    parameters: list[tuple[str, str, str, str, bool, bool]]
    outputs: list[tuple[str, str, str]]
    records: list[str]

class Model:
    def __init__(self, name: str, texts: dict[str, bytes], /) -> None: ...
    def files(self) -> dict[str, bytes]: ...
    def info(self) -> _Info: ...
    def study(
        self,
        kind: str,
        settings: list[tuple[str, str | list[str] | _Array]],
        options: list[tuple[str, str]],
        cases: list[tuple[str, list[str] | _Array]],
        records: list[tuple[str, str]],  # Each with a path, or "" to keep it in memory.
        texts: dict[str, bytes],  # Files that are not to be read from the disk.
        times: _Array | None,  # The grid of the trajectory, in rising order.
        display: _Display,
        /,
    ) -> tuple[dict[str, Any], list[str], bool, dict[str, bytes]]:
        """The tables by name, the notes, whether anything failed, and the files that a run read.

        A table is a list of columns: name, Numbers, words and digits. A run's row is a dict.
        """

def built_in_models() -> list[str]: ...
def built_in_scripts() -> dict[str, str]: ...
def csv_of(names: list[str], columns: list[_Array], /) -> bytes: ...
def script(
    name: str,
    output: str | None,
    threads: str | None,
    simd: str | None,
    resume: bool,
    display: _Display,
    /,
) -> tuple[str, list[tuple[str, str, str, str, str, str, bool]], list[str], bool]: ...
def replay(
    folder: str, threads: str | None, simd: str | None, display: _Display, /
) -> tuple[dict[str, bool], list[str]]: ...
