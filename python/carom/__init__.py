"""carom simulates things that collide, one event at a time.

>>> import carom
>>> carom.load("chain").run(e=0.2)["collisions"]
13.0
"""

from . import _core
from ._core import InputError
from ._model import Model, Output, Parameter, load, loads, models
from ._run import Run, RunError
from ._script import Finding, ScriptResult, replay, script, scripts
from ._table import Rows, Table
from ._watch import RunWarning

__version__ = _core.version
#: What `carom --version` prints: the version, the commit and the SIMD level.
full_version = _core.full_version

__all__ = [
    "Finding",
    "InputError",
    "Model",
    "Output",
    "Parameter",
    "Rows",
    "Run",
    "RunError",
    "RunWarning",
    "ScriptResult",
    "Table",
    "full_version",
    "load",
    "loads",
    "models",
    "replay",
    "script",
    "scripts",
]
