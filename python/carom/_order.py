"""The arguments of a study, sorted into parameters and options."""

import os
from collections.abc import Mapping
from typing import Any

from . import _core
from ._values import Array, columns_of, csv_of, is_sequence, numbers_of, text_of
from ._watch import Display, Progress

_NAMES = [*_core.option_names, *_core.record_names, "quiet", "progress"]
# An underscore after an option tells it from a parameter of the model, or from Python's `from`.
_OPTIONS = {name.replace("-", "_") + mark: name for name in _NAMES for mark in ("", "_")}


class Order:
    """A study as text and arrays. That of a run has text alone, so it can be repeated exactly."""

    __slots__ = (
        "kind",
        "settings",
        "options",
        "cases",
        "records",
        "texts",
        "quiet",
        "progress",
        "_vectors",
    )

    def __init__(
        self,
        kind: str,
        takes_file: Mapping[str, bool],
        parameters: Mapping[str, Any] | None,
        keywords: dict[str, Any],
        vectors: frozenset[str] = frozenset(),
    ) -> None:
        """`takes_file` has each parameter of the model, and `vectors` those that take a vector."""
        self._vectors = vectors
        self.kind = kind
        self.settings: list[tuple[str, str | list[str] | Array]] = []
        self.options: list[tuple[str, str]] = []
        self.cases: list[tuple[str, list[str] | Array]] = []
        self.records: list[tuple[str, str]] = []
        self.texts: dict[str, bytes] = {}
        self.quiet = False
        self.progress: Progress | None = None
        if parameters is not None:
            if hasattr(parameters, "columns"):
                raise TypeError("a table of runs goes in as sweep(cases=table)")
            if not hasattr(parameters, "items"):
                raise TypeError(f"parameters go in as keywords or as a dict, not {parameters!r}")
            for name, value in parameters.items():
                self._set(name, value, takes_file.get(name, False))
        for name, value in keywords.items():
            if name in takes_file or name not in _OPTIONS:
                self._set(name, value, takes_file.get(name, False))
            elif value is not None:
                self._choose(_OPTIONS[name], value)
        if kind == "solve":
            self._check_solve(takes_file)

    def carry_out(
        self, model: _core.Model, records: list[tuple[str, str]], times: Array | None = None
    ) -> tuple[dict[str, Any], list[str], bool]:
        """The tables, the notes, and whether anything failed."""
        display = Display(self.quiet, self.progress)
        try:
            tables, notes, failed, read = model.study(
                self.kind,
                self.settings,
                self.options,
                self.cases,
                records,
                self.texts,
                times,
                display,
            )
        finally:
            display.erase()
        self.texts.update(read)
        self.progress = None  # It is for one call, and may not pickle.
        return tables, notes, failed

    def _check_solve(self, takes_file: Mapping[str, bool]) -> None:
        ranges = [name for name, text in self.settings if ":" in text and not takes_file.get(name)]
        if not ranges:
            raise _core.InputError(
                "solve takes one range, as a tuple such as e=(0.3, 1); a vector is a list"
            )
        for name, example in (("target", "A = B"), ("edge", "A > B")):
            if name in takes_file and not {"target", "edge"} & dict(self.options).keys():
                raise _core.InputError(
                    f"{name} is a parameter of this model: give {name}_='{example}'"
                )

    def _set(self, name: str, value: Any, is_file: bool) -> None:
        setting: str | list[str] | Array
        if is_file and columns_of(value) is not None:
            setting = self._file_of(name, value)
        elif self.kind == "sweep" and is_sequence(value):
            setting = self._list_of(name, value, is_file)
            if isinstance(setting, list) and len(setting) == 1 and setting[0].startswith("["):
                setting = setting[0]
        elif self.kind == "solve" and isinstance(value, tuple):
            setting = ":".join(text_of(name, part) for part in value)
        elif self.kind == "solve" and is_sequence(value) and self._is_list(name, value):
            setting = ",".join(text_of(name, each) for each in value)
        elif is_file:
            setting = self._file_of(name, value)
        else:
            setting = text_of(name, value)
        self.settings.append((name, setting))

    def _is_list(self, name: str, values: Any) -> bool:
        """Whether a sequence in a solve has values to solve for in turn, and is not one vector."""
        return name not in self._vectors or any(map(is_sequence, values))

    def _list_of(self, name: str, values: Any, is_file: bool = False) -> list[str] | Array:
        if is_file:
            return [self._file_of(f"{name} {i}", value) for i, value in enumerate(values, 1)]
        numbers = numbers_of(values)
        return [text_of(name, value) for value in values] if numbers is None else numbers

    def _file_of(self, name: str, value: Any) -> str:
        if value is None or isinstance(value, str | os.PathLike):
            return text_of(name, value)
        columns = columns_of(value)
        if columns is None:
            raise TypeError(f"{name} takes a path or named columns, not {type(value).__name__}")
        file = f"<{name}>"
        self.texts[file] = csv_of(name, columns)
        return file

    def _choose(self, option: str, value: Any) -> None:
        if option == "quiet":
            self.quiet = bool(value)
        elif option == "progress":
            if not callable(value):
                raise TypeError("progress takes a function of the fraction done")
            self.progress = value
        elif option in _core.record_names:
            if isinstance(value, str | os.PathLike):
                self.records.append((option, os.fsdecode(value)))
            elif not isinstance(value, bool):
                raise TypeError(f"{option} takes True or a path, not {type(value).__name__}")
            elif value:
                self.records.append((option, ""))
        elif option == "cases" and (columns := columns_of(value)) is not None:
            if not columns or not all(map(is_sequence, columns.values())):
                raise _core.InputError("the cases need columns, each with a value for each run")
            self.cases = [(name, self._list_of(name, column)) for name, column in columns.items()]
        elif option == "columns" and is_sequence(value):
            self.options.append((option, ",".join(value)))
        elif option == "cases" and not isinstance(value, str | os.PathLike):
            raise TypeError("cases takes a path, or columns such as {'e': [0.5, 0.6]}")
        elif option == "target" and not isinstance(value, str):
            raise TypeError("target takes an equation as text, such as 'v4 = v0/2'")
        elif option == "edge" and not isinstance(value, str):
            raise TypeError("edge takes a condition as text, such as 'collisions == inf'")
        elif is_sequence(value):
            raise TypeError(f"{option} takes one value: it is an option, and cannot be varied")
        else:
            self.options.append((option, text_of(option, value)))
