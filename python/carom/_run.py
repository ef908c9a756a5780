"""One run, and what can be asked of it afterwards."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._order import Order
from ._table import Table, no_attribute, table_of
from ._values import Array

if TYPE_CHECKING:
    from ._model import Model


class Run(dict[str, Any]):
    """The row of one run: `status`, `t` and the model's outputs.

    Each record of the model is an attribute, such as `events`, `trajectory` or `final`. One that
    was not asked for at the start is made on first use, by running again to the same bits.
    """

    _model: "Model"
    _order: Order

    def __getattr__(self, name: str) -> Table:
        if name not in _core.record_names:
            raise no_attribute(self, name)
        if name not in self._model.records or name == "checkpoint":
            raise AttributeError(f"a run of {self._model.name} has no table '{name}'")
        table = self._repeat_for(name)
        setattr(self, name, table)
        return table

    def at(self, t: ArrayLike) -> dict[str, Any]:
        """The columns of the trajectory at a time, or at each of a sequence of times.

        They are as accurate as the run, which each call repeats. At an event they are those after
        it. One time gives numbers, unless the model has a row for each body.
        """
        asked = np.asarray(t, np.float64)
        if asked.ndim > 1 or not np.isfinite(asked).all():
            raise _core.InputError("give a finite time, or a sequence of them")
        if asked.size == 0:
            path = self._repeat_for("trajectory", np.array([float(self["t"])]))
            return Table({name: column[:0] for name, column in path.items()})
        times, places = np.unique(asked.ravel(), return_inverse=True)
        path = self._repeat_for("trajectory", times)
        reached = path["t"].astype(np.float64)
        if reached.size == 0 or reached[0] > times[0] or reached[-1] < times[-1]:
            outside = times[-1] if reached.size and reached[0] == times[0] else times[0]
            end = float(self.get("t", np.nan))
            causes = {"stopped": f"the event {self.get('stopped_by')}", "limit": "`max_events`"}
            cause = causes.get(self.get("status", ""), "`until`")
            raise _core.InputError(
                f"t = {outside} is after the end of the run, at t = {end}; {cause} sets that"
                if end < outside
                else f"t = {outside} is outside the time of the run"
            )
        if asked.ndim == 0 and reached.size == 1:
            return {name: column.tolist()[0] for name, column in path.items()}
        rows = np.arange(reached.size).reshape(times.size, -1)[places].ravel()
        return Table({name: column[rows] for name, column in path.items()})

    def _repeat_for(self, record: str, times: Array | None = None) -> Table:
        tables, _, _ = self._order.carry_out(self._model._core, [(record, "")], times)
        return table_of(tables[record])


class RunError(RuntimeError):
    """A single run failed. `run` has its records up to the failure."""

    run: Run
