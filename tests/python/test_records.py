from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import carom

chain = carom.load("chain")
ball = carom.load("ball")
spheres = carom.load("spheres")
# It lands at t = 1 with speed 10, and again at t = 2.
DROP = {"h": 5, "g": 10, "beta": 0, "e": 0.5, "until": 2.25}


def height(t):
    return np.where(t < 1, 5 - 5 * t**2, 5 * (t - 1) * (2 - t))


@pytest.mark.parametrize("asked", [{}, {"events": True, "trajectory": True}])
def test_a_run_has_its_records(asked):
    run = ball.run(**DROP, every=0.125, **asked)
    assert run["events"] == 2
    assert run.events["event"].tolist() == ["bounce", "bounce"]
    assert run.events["t"] == pytest.approx([1, 2])
    assert run.events["v_before"] == pytest.approx([-10, -5])
    assert run.trajectory["t"].tolist() == np.linspace(0, 2.25, 19).tolist()
    assert run.trajectory["h"][:17] == pytest.approx(height(np.linspace(0, 2, 17)), abs=1e-13)
    assert not hasattr(run, "final")


def test_a_run_has_a_state_at_any_time():
    run = ball.run(**DROP, from_=2)
    times = np.array([1.7, 0, np.pi / 4, 1.7, 1e-9])
    assert run.at(times)["t"].tolist() == times.tolist()
    assert run.at(times)["h"] == pytest.approx(height(times), abs=1e-13)
    assert run.at(1)["v"] == pytest.approx(5)
    assert run.at(2.25)["h"] == run["h"]
    for outside in [-1, 3, [1, 3], [-1, 1], np.nan]:
        with pytest.raises(carom.InputError):
            run.at(outside)
    # The impulse reaches the last sphere, at x = 6, at t = 3.
    assert chain.run(e=1, until=10).at([2.5, 7.25])["x4"].tolist() == [6, 10.25]


def test_the_records_of_a_sweep_name_their_runs():
    rows = chain.sweep(e=[1, 0.2], events=True)
    assert pd.DataFrame(rows.events).groupby(["run", "e"]).size().to_dict() == {
        (1, 1): 3,
        (2, 0.2): 13,
    }
    with pytest.raises(AttributeError, match="trajectory=True"):
        _ = rows.trajectory
    assert pd.DataFrame(chain.run(v0=0).events).empty


def test_a_record_goes_to_a_file():
    chain.run(e=1, events=Path("hits.npy"))
    assert np.load("hits.npy")["t"].tolist() == [1, 2, 3]
    with pytest.raises(OSError, match="cannot write"):
        chain.run(events="/dev/full")


@pytest.mark.parametrize("form", [dict, pd.DataFrame, lambda c: pd.DataFrame(c).to_records(False)])
def test_bodies_go_in_and_out_as_arrays(form):
    start = form({"x": np.array([0, 0.1 + 2]), "v": [1, 0], "mass": [1, 3]})
    end = chain.run(spheres=start, e=1).final
    assert end["x"][1] == 0.1 + 2
    assert end["v"].tolist() == [-0.5, 0.5]
    assert chain.run(spheres=end, until=2).final["x"] == pytest.approx(end["x"] + [-1, 1])


def test_a_sweep_takes_several_starts():
    starts = [{"x": [0, 2], "v": [speed, 0], "mass": 2} for speed in (1, 5)]
    assert chain.sweep(spheres=starts, e=1)["v2"].tolist() == [1, 5]


def test_later_records_are_of_the_inputs_as_they_were():
    path = Path("start.csv")
    path.write_text("x,v\n0,1\n2,0\n")
    masses = np.array([1.0, 3.0])
    run = chain.run(spheres=path, mass=masses, e=1)
    path.unlink()
    masses[1] = 1
    assert run.final["v"].tolist() == [-0.5, 0.5]


def test_disks_go_in_and_out_as_arrays():
    # Head on, they touch at t = 1 and swap velocities.
    start = {"x": [3, 6], "y": 5, "vx": [1, -1], "vy": 0, "radius": 0.5}
    run = spheres.run(particles=start, box=10, until=2)
    assert run["collisions"] == 1
    assert run.events["t"] == pytest.approx([1])
    assert run.final["x"] == pytest.approx([3, 6])
    assert run.at([1.5, 0.25])["x"] == pytest.approx([3.5, 5.5, 3.25, 5.75])
    assert run.at(1.5)["vx"] == pytest.approx([-1, 1])
    again = spheres.run(particles=pd.DataFrame(run.final), box=10, until=2)
    assert again.final["x"] == pytest.approx([1, 8])


def test_a_gas_has_every_record_and_goes_on_from_a_checkpoint():
    gas = {"n": 108, "packing": 0.2, "seed": 3}
    run = spheres.run(**gas, until=2, every=1, checkpoint="state.xyz")
    speeds = np.array([run.final[name] for name in ["vx", "vy", "vz"]])
    assert (speeds**2).sum() / 2 == pytest.approx(run["energy"])
    assert run.history["t"].tolist() == [0, 1, 2]
    assert len(run.trajectory["x"]) == 3 * 108
    assert run.rdf and run.velocities
    resumed = spheres.run(restart="state.xyz", until=3)
    assert resumed["collisions"] == spheres.run(**gas, until=3)["collisions"]
    with pytest.raises(carom.InputError, match="a checkpoint is a file"):
        spheres.run(**gas, until=1, checkpoint=True)
