"""Presses Tab in each shell, on a terminal, and reads the command that results."""

import contextlib
import os
import pty
import subprocess
from pathlib import Path

import pytest

SHELLS = {
    "bash": (["bash", "--norc"], "source <(carom completion bash)"),
    "zsh": (["zsh", "-f"], "autoload compinit; compinit -u -D; source <(carom completion zsh)"),
    "fish": (["fish", "--no-config"], "carom completion fish | source"),
}
LINES = {
    "swe\tcha\tla\tvis\t--max\t5": "sweep chain law=viscoelastic --max-events 5",
    "run --format js\tmin\tspe\t2": "run --format json mine.toml speed_up=2",
    "run chain spheres=sta\t--events sta\t": "run chain spheres=start.csv --events start.csv",
    "script galp\t--res\t": "script galperin --resume",
}


@pytest.mark.parametrize(
    "shell", ["bash", *(pytest.param(name, marks=pytest.mark.slow) for name in ["zsh", "fish"])]
)
def test_tab_completes(shell):
    Path("start.csv").touch()
    Path("mine.toml").write_text(
        'equations = "x\' = speed_up"\nparameters.speed_up = 1\ninitial.x = 0'
    )
    command, set_up = SHELLS[shell]
    # Ctrl-A goes to the start of the line, to print it and not to run it.
    typed = "".join(f"carom {line}\x01echo >>lines \n" for line in LINES)
    ours, theirs = pty.openpty()
    environment = {"PATH": os.environ["PATH"], "HOME": os.getcwd(), "TERM": "vt100"}
    with subprocess.Popen(
        ["setsid", "--ctty", *command, "-i"],
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
        env=environment,
    ):
        os.close(theirs)
        os.write(ours, f"{set_up}\n{typed}exit\n".encode())
        with contextlib.suppress(OSError):  # The terminal closes with the shell.
            while os.read(ours, 4096):
                pass
    assert Path("lines").read_text().splitlines() == [f"carom {line}" for line in LINES.values()]
