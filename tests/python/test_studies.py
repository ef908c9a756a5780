import csv
import io
import subprocess
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import carom

chain = carom.load("chain")
ball = carom.load("ball")


def command_line(words):
    return subprocess.run(["carom", *words.split()], capture_output=True, text=True)


def test_c12_has_its_published_answers():
    elastic = chain.run(e=1)
    assert (elastic["status"], elastic["collisions"], elastic["v4"]) == ("done", 3, 1)
    assert np.isnan(elastic["collapse_time"])
    assert chain.sweep(e=[0.2, 0.1])["collisions"].tolist() == [13, np.inf]
    # Three impacts each pass on (1 + e)/2 of the speed.
    roots = chain.solve(e=(0.3, 1), target="v4 = v0/2")
    assert roots["e"] == pytest.approx([2 ** (2 / 3) - 1], abs=1e-14)
    edges = chain.solve(n=[3, 4], e=(0.01, 1), edge="collisions == inf", within=1e-6)
    assert list(edges["e"]) == pytest.approx([7 - 4 * 3**0.5, 3 - 2 * 2**0.5], abs=1e-6)
    assert len(chain.solve(mass=[1, 1, 1], e=(0.3, 1), target="v3 = 0.5")["e"]) == 1
    assert len(chain.solve(e=(0.3, 1, 11), target="v4 = v0/2").scan["e"]) == 11


@pytest.mark.parametrize(
    "words, study",
    [
        ("sweep chain e=0:1:301", lambda: chain.sweep(e=np.linspace(0, 1, 301))),
        (
            "sweep chain n=3,5 law=newton,cluster v0=1:2:3 e=0.3,0.9",
            lambda: chain.sweep(
                {"n": range(3, 6, 2)}, law=["newton", "cluster"], v0="1:2:3", e=(0.3, 0.9)
            ),
        ),
        (
            "sweep chain mass=[1,2,3] e=0.5,1 left=none,2 --max-events 4",
            lambda: chain.sweep(
                mass=[[1, 2, 3]], e=np.array([0.5, 0, 1])[::2], left=[None, 2], max_events=4
            ),
        ),
        ("sweep ball h=1,2 --until 3", lambda: ball.sweep(h=pd.Series([1, 2]), until=3)),
        (
            "sample chain e=uniform(0.3,1) -n 50 --seed 7 --columns v4,t -o -",
            lambda: chain.sample(e="uniform(0.3,1)", runs=50, seed=7, columns=["v4", "t"]),
        ),
    ],
)
def test_rows_have_the_bits_of_the_command_line(words, study):
    header, *lines = csv.reader(io.StringIO(command_line(words).stdout))
    rows = study()
    assert list(rows) == header
    for column, cells in zip(rows.values(), zip(*lines, strict=True), strict=True):
        expected = cells if column.dtype == object else [float(cell or "nan") for cell in cells]
        np.testing.assert_array_equal(column, expected)


def test_columns_reach_pandas_without_a_copy():
    rows = chain.sweep(e=np.linspace(0.6, 1, 100_000), v0=[1, 2])
    assert not rows["v4"].flags.owndata
    frame = pd.DataFrame(rows, copy=False)
    assert np.shares_memory(frame["v4"].to_numpy(), rows["v4"])
    del rows
    assert (frame["status"] == "done").all()
    np.testing.assert_array_equal(frame["e"], np.linspace(0.6, 1, 100_000).repeat(2))
    np.testing.assert_allclose(frame["v4"], frame["v0"] * ((1 + frame["e"]) / 2) ** 3, rtol=1e-14)
    assert pd.DataFrame([chain.run(e=1), chain.run(e=0.2)])["collisions"].tolist() == [3, 13]


def test_cases_go_row_by_row():
    cases = pd.DataFrame({"e": [1, 0.6, 0.8], "law": ["newton", "cluster", "newton"]})
    rows = chain.sweep(cases=cases, v0=[1, 3])
    assert rows["law"].tolist() == cases["law"].repeat(2).tolist()
    assert rows["v4"] == pytest.approx([1, 3, 0.8**3, 3 * 0.8**3, 0.9**3, 3 * 0.9**3])


def test_the_summary_is_that_of_numpy():
    rows = chain.sample(e="normal(0.8, 0.02)", runs=5000)
    v4 = pd.DataFrame(rows.summary).set_index("output").loc["v4"]
    assert v4["n"] == 5000
    assert v4["sd"] == pytest.approx(rows["v4"].std(ddof=1))
    assert v4["q975"] == pytest.approx(np.quantile(rows["v4"], 0.975))


def test_a_dict_takes_dotted_names():
    assert chain.run({"mass.2": 3}, n=2, e=1)["v2"] == 0.5


def test_a_parameter_hides_an_option_unless_that_has_an_underscore():
    model = carom.loads('equations = "x\' = step"\nparameters.step = 1\ninitial.x = 0')
    run = model.run(step=2, method="euler", step_=1.5, until=3)
    assert set(run.trajectory["t"]) == {0, 1.5, 3}
    assert run["x"] == 6


@pytest.mark.parametrize(
    "half", [0.5, "1/2", np.float32(0.5), np.array(0.5), Fraction(1, 2), Decimal("0.5")]
)
def test_every_kind_of_number_is_taken(half):
    assert chain.run(n=np.int64(2), e=half)["v2"] == 0.75


def test_digits_come_as_decimals():
    exact = Decimal(8) / 27  # ((1 + e)/2)^3, with 28 digits.
    assert abs(chain.run(e=Fraction(1, 3), digits=40, max_events=3)["v4"] - exact) < 1e-27
    rows = chain.sweep(e=[0.6, 1], digits=30)
    assert (rows["v4"] - rows["e"]).tolist() == [Decimal("-0.088"), 0]
    assert rows["status"].tolist() == ["done", "done"]
    run = chain.run(e=1, digits=30)
    assert run["v1"] + run["v4"] == 1 and run["collapse_time"].is_nan()


@pytest.mark.parametrize(
    "words, call",
    [
        ("run chian", lambda: carom.load("chian")),
        ("run absent.toml", lambda: carom.load("absent.toml")),
        ("run chain e=2", lambda: chain.run(e=2)),
        ("run chain masss=2", lambda: chain.run(masss=2)),
        ("run chain --threads 0", lambda: chain.run(threads=0)),
        ("solve chain e=0:1", lambda: chain.solve(e=(0, 1))),
        ("sweep chain e=0,1 --columns v5", lambda: chain.sweep(e=[0, 1], columns="v5")),
        ("script c13", lambda: carom.script("c13")),
    ],
)
def test_errors_have_the_words_of_the_command_line(words, call):
    with pytest.raises(carom.InputError) as error:
        call()
    assert command_line(words).stderr == f"carom: {error.value}\n"


@pytest.mark.parametrize(
    "message, call",
    [
        ("e, value 3: e must be from 0 to 1, not 2", lambda: chain.sweep(e=np.arange(3))),
        ("e, value 2: e must be finite", lambda: chain.sweep(e=[1, np.nan])),
        ("n must be a whole number", lambda: chain.sweep(n=[2, 2.5])),
        ("e has no values", lambda: chain.sweep(e=[])),
        ("v0 has 1 values, but e has 2", lambda: chain.sweep(cases={"e": [0, 1], "v0": [1]})),
        ("e is given twice", lambda: chain.sweep(cases={"e": [0, 1]}, e=1)),
        ("e is given twice", lambda: chain.run({"e": 1}, e=1)),
        ("did you mean 'max_events'", lambda: chain.run(maxevents=1)),
        ("option of sample alone", lambda: chain.run(runs=5)),
        ("option of sweep alone", lambda: chain.run(cases={"e": [0, 1]})),
        ("line 2, column", lambda: carom.loads("until = 1\nequations = ")),
        ("line 3, column v", lambda: chain.run(spheres={"x": [0, 2], "v": [1, np.nan]})),
        ("spheres: v has 1 values", lambda: chain.run(spheres={"x": [0, 2], "v": [1]})),
        ("'x' must have one number", lambda: chain.run(spheres={"x": np.eye(2), "v": 0})),
    ],
)
def test_bad_input_is_named(message, call):
    with pytest.raises(carom.InputError, match=message):
        call()


@pytest.mark.parametrize("keywords", [{"e": {1}}, {"spheres": np.eye(2)}, {"events": 1.5}])
def test_a_wrong_type_is_named(keywords):
    with pytest.raises(TypeError, match=f"^{next(iter(keywords))} takes"):
        chain.run(**keywords)


def test_a_failed_run_raises_alone_and_warns_in_a_study():
    blows_up = carom.loads('equations = "x\' = x^2"\ninitial.x = 1\nuntil = 2')
    with pytest.raises(carom.RunError, match=r"the run failed at t = (0\.9999|1\b)") as error:
        blows_up.run(every=0.25)
    assert error.value.run.trajectory["x"][:3] == pytest.approx([1, 4 / 3, 2])
    with pytest.warns(carom.RunWarning, match=r"run 2 \(x_initial=1\) failed") as caught:
        rows = blows_up.sweep(x=[0.25, 1])
    assert caught[0].filename == __file__
    assert rows["status"].tolist() == ["done", "failed"]
    assert rows["x"] == pytest.approx([0.5, np.nan], nan_ok=True)
    with pytest.warns(carom.RunWarning, match="no root"):
        assert pd.DataFrame(chain.solve(e=(0.3, 1), target="v4 = 2")).empty


def test_a_built_in_script_runs_and_replays(tmp_path):
    result = carom.script("c12", threads=2)
    assert result.ok and result.findings and all(finding.met for finding in result.findings)
    assert (tmp_path / "results/c12/report.html").is_file()
    assert set(carom.replay(result.folder).values()) == {True}
    assert "c12" in carom.scripts() and "chain" in carom.models()


def test_a_missed_expectation_warns(tmp_path):
    path = tmp_path / "wrong.toml"
    path.write_text(
        'model = "chain"\n[[study]]\nname = "a"\nrun = { e = 1 }\n'
        'expect = [{ column = "collisions", value = 4 }]'
    )
    with pytest.warns(carom.RunWarning, match="a: collisions is 3, but 4 was expected"):
        assert not carom.script(path, tmp_path / "out").ok


@pytest.mark.parametrize(
    ("slip", "advice"),
    [
        (lambda: chain.sweep(pd.DataFrame({"e": [0.5, 0.6]})), "cases=table"),
        (lambda: chain.sweep(cases=[{"e": 0.5}]), "or columns"),
        (lambda: chain.sweep(until=[2, 3]), "cannot be varied"),
        (lambda: chain.sweep(e=np.ma.array([0.5, 0.6], mask=[0, 1])), "masked"),
        (lambda: chain.solve(e=[0.3, 1], target="v4 = 0.5"), "as a tuple"),
        (lambda: chain.solve(e=(0.3, 1), target=abs), "an equation as text"),
        (lambda: chain.run(max_events=1).at(9), "`max_events` sets that"),
    ],
)
def test_a_slip_gets_advice_in_the_terms_of_python(slip, advice):
    with pytest.raises((TypeError, carom.InputError), match=advice):
        slip()


def test_no_times_give_empty_columns():
    assert ball.run(until=1).at([])["h"].shape == (0,)
