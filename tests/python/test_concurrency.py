import multiprocessing
import os
import pickle
import pty
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from decimal import Decimal, localcontext
from functools import partial
from pathlib import Path

import pytest

import carom

chain = carom.load("chain")
BOXED = {"e": 1, "left": 1, "right": 1, "until": 1e15}
ENDLESS = {
    "chain": partial(chain.run, **BOXED),
    "equations": partial(carom.load("double-pendulum").run, until=1e15),
    "spheres": partial(carom.load("spheres").run, n=108, until=1e15),
    "sweep": partial(chain.sweep, v0=[1, 2, 3], **BOXED),
}


@pytest.mark.parametrize("work", ENDLESS)
def test_another_thread_runs_meanwhile_and_ctrl_c_stops_the_work(work):
    begun = []  # Its append is not Python code, so it runs no signal handler itself.

    def interrupt():
        while not begun:
            time.sleep(0.01)
        os.kill(os.getpid(), signal.SIGINT)

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        ENDLESS[work](progress=begun.append)
    signal.signal(signal.SIGINT, previous)
    assert chain.run(e=1)["collisions"] == 3


def test_progress_rises_and_its_exception_stops_the_work():
    seen = []

    def watch(fraction):
        seen.append(fraction)
        if len(set(seen)) == 3:
            raise LookupError

    with pytest.raises(LookupError):
        ENDLESS["chain"](progress=watch, final="end.csv")
    assert seen == sorted(seen) and 0 < seen[-1] < 1
    assert os.listdir() == []


def test_a_terminal_gets_a_bar():
    ours, theirs = pty.openpty()
    code = f"import carom; carom.load('chain').sweep(v0=[1, 2, 3], **{BOXED})"
    with subprocess.Popen([sys.executable, "-c", code], stderr=theirs) as child:
        os.close(theirs)
        shown = os.read(ours, 1000)
        child.kill()
    assert b"0%  0 of 3 runs" in shown


def test_threads_keep_their_own_digits():
    def error(digits):
        run = chain.run(n=2, e="1/3", digits=digits)
        with localcontext(prec=400):
            return abs(run["v2"] - Decimal(2) / 3).scaleb(digits)

    with ThreadPoolExecutor(4) as pool:
        assert max(pool.map(error, [20, 300] * 200)) < 1


def test_a_model_pickles_with_its_files():
    Path("part.toml").write_text('equations = "x\' = c"\nparameters.c = 1\ninitial.x = 0')
    Path("whole.toml").write_text('until = 2\npart.a.model = "part.toml"')
    run = carom.load("whole.toml").run({"a.c": 3}, progress=lambda fraction: None)
    for path in Path().iterdir():
        path.unlink()
    copy = pickle.loads(pickle.dumps(run))
    assert copy == run
    assert copy.at(0.5)["a.x"] == 1.5


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_studies_and_errors_cross_processes(method):
    chain.sweep(e="0.2:1:10000", threads=2)  # A fork leaves its threads behind.
    with ProcessPoolExecutor(1, multiprocessing.get_context(method)) as pool:
        rows = pool.submit(chain.sweep, e=[1, 0.2], events=True, threads=2).result()
        assert rows["collisions"].tolist() == [3, 13]
        assert rows.events["t"][:3].tolist() == [1, 2, 3]
        with pytest.raises(carom.InputError, match="e must be from 0 to 1"):
            pool.submit(chain.run, e=2).result()
