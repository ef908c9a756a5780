"""Models, and the four studies."""

import os
from collections.abc import Mapping
from typing import Any, NamedTuple

from . import _core
from ._order import Order
from ._run import Run, RunError
from ._table import Rows, table_of
from ._watch import warn_of


class Parameter(NamedTuple):
    default: str
    unit: str
    about: str


class Output(NamedTuple):
    unit: str
    about: str


class Model:
    """A checked model, from `load` or `loads`. It never changes, so threads may share it.

    Each study takes parameters as keywords, or as a dict for names such as `earth.h`. It takes the
    options of the command line as keywords too: `until`, `max_events`, `columns`, `every`, `from_`,
    `seed`, `digits`, `threads` and the rest. `events=True` keeps that record, and
    `events="hits.csv"` writes it. `progress` is a function to call with the fraction done.
    """

    def __init__(self, name: str, texts: dict[str, bytes]) -> None:
        self._loaded_as = name
        self._core = _core.Model(name, texts)
        info = self._core.info()
        self._takes_file = {p[0]: p[4] for p in info["parameters"]}
        self._vectors = frozenset(p[0] for p in info["parameters"] if p[5])
        self.name = info["name"]
        self.description = info["description"]
        #: The text of the model file. Empty for a model that is written in C++.
        self.source = info["source"]
        self.parameters = {p[0]: Parameter(*p[1:4]) for p in info["parameters"]}
        self.outputs = {name: Output(unit, about) for name, unit, about in info["outputs"]}
        self.records = info["records"]

    def __repr__(self) -> str:
        return f"<carom.Model {self.name}: {self.description}>"

    def __reduce__(self) -> tuple[type["Model"], tuple[str, dict[str, bytes]]]:
        return Model, (self._loaded_as, self._core.files())

    def run(self, parameters: Mapping[str, Any] | None = None, /, **keywords: Any) -> Run:
        """Runs once. A sequence is a vector. Raises RunError if the run fails."""
        order = Order("run", self._takes_file, parameters, keywords)
        tables, notes, failed = order.carry_out(self._core, order.records)
        run = Run(tables.pop("rows"))
        run._model = self
        run._order = order
        for name, columns in tables.items():
            setattr(run, name, table_of(columns))
        if failed:
            error = RunError("\n".join(notes))
            error.run = run
            raise error
        warn_of(notes, stacklevel=2)
        return run

    def sweep(self, parameters: Mapping[str, Any] | None = None, /, **keywords: Any) -> Rows:
        """Runs over a grid, with an axis for each sequence. The last varies fastest.

        One vector for all runs is a sequence of one: `mass=[[1, 100]]`. `cases` gives a run for
        each row of a table.
        """
        return self._study("sweep", parameters, keywords)

    def solve(self, parameters: Mapping[str, Any] | None = None, /, **keywords: Any) -> Rows:
        """A row for each root of `target`, or each change of `edge`, along one parameter.

        That parameter is a tuple: `(FROM, TO)`, or `(FROM, TO, COUNT)` to set the points of the
        scan. It solves for each value of any other that is a list, unless that list is one vector.
        """
        return self._study("solve", parameters, keywords)

    def sample(self, parameters: Mapping[str, Any] | None = None, /, **keywords: Any) -> Rows:
        """Runs `runs` times on random values, such as `e="normal(0.5, 0.05)"`."""
        return self._study("sample", parameters, keywords)

    def _study(
        self, kind: str, parameters: Mapping[str, Any] | None, keywords: dict[str, Any]
    ) -> Rows:
        order = Order(kind, self._takes_file, parameters, keywords, self._vectors)
        tables, notes, _ = order.carry_out(self._core, order.records)
        rows = Rows(table_of(tables.pop("rows")))
        rows.notes = notes
        for name, columns in tables.items():
            setattr(rows, name, table_of(columns))
        warn_of(notes, stacklevel=3)
        return rows


def load(name_or_path: str | os.PathLike[str]) -> Model:
    """The built-in model of that name, or the model file at that path."""
    return Model(os.fspath(name_or_path), {})


def loads(toml_text: str) -> Model:
    """The model of a model file's text. The paths of its parts start from the current folder."""
    return Model("<text>.toml", {"<text>.toml": toml_text.encode()})


def models() -> dict[str, str]:
    """The built-in models, each with its description."""
    return {name: load(name).description for name in _core.built_in_models()}
