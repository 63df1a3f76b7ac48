"""The Python interface, against closed forms, SciPy and the command."""

import csv
import os
import pathlib
import signal
import subprocess
import threading

import manywave
import numpy as np
import pytest
import scipy.sparse
import scipy.sparse.linalg
from manywave import plot_command

TINY = pathlib.Path(__file__).parents[1] / "command/tiny/deck.yaml"
pytestmark = pytest.mark.filterwarnings("ignore::manywave.SurveyWarning")


def deck_with(vp):
    return {
        "frequencies": np.array([5.0]),
        "damping": 20,
        "grid": {"shape": [6, 5, 4], "spacing": 20},
        "model": {"vp": vp, "vs": 1300, "rho": 2000},
        "boundary": {"pml": 4},
        "sources": [{"name": "=1+1", "x": 30, "y": 40, "z": 10, "fz": 1}],
        "receivers": {"x": np.array([10, 90]), "y": 70, "z": 50},
    }


def test_a_deck_gives_the_commands_data(tmp_path):
    subprocess.run(["manywave", "run", TINY, "--out", tmp_path], check=True)
    with pytest.warns(manywave.SurveyWarning, match="boundary.pml"):
        data = manywave.run(TINY)
    with open(tmp_path / "data.csv") as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == data.size
    for row in rows:
        labels = {key: row[key] for key in ("source", "receiver", "component")}
        value = data.sel(frequency=float(row["frequency"]), **labels).item()
        assert value == complex(float(row["real"]), float(row["imag"]))
    assert data.attrs["report"]["solves"][0]["converged"]


def test_arrays_of_any_layout_give_their_files_data(tmp_path):
    vp = np.random.default_rng(1).integers(2400, 3000, (6, 5, 4)).astype(float)
    np.save(tmp_path / "vp.npy", vp)
    expected = manywave.run(deck_with({"file": tmp_path / "vp.npy"}))
    upside_down = {"array": vp[..., ::-1], "z": "up"}
    for form in (
        vp,
        np.asfortranarray(vp),
        vp.astype(">f4"),
        {"array": vp.T, "axes": "zyx"},
        upside_down,
    ):
        np.testing.assert_array_equal(manywave.run(deck_with(form)), expected)
    assert list(expected.source) == ["=1+1"] and list(expected.receiver_x) == [10, 90]


def test_failures_are_exceptions():
    with pytest.raises(manywave.BadInputError, match="frequencies"):
        manywave.run({**deck_with(2400), "frequencys": 1})
    with pytest.raises(manywave.BadInputError, match="NaN"):
        manywave.run(deck_with(np.full((6, 5, 4), np.nan)))
    with pytest.raises(manywave.NotConvergedError) as caught:
        manywave.run(TINY, overrides=["solver.max_products=1"])
    assert caught.value.result.shape == (2, 3, 2, 3)
    with pytest.raises(manywave.BadInputError, match="rows|must be"):
        manywave.solve(scipy.sparse.eye(3), np.ones(4))


@pytest.mark.parametrize("shift", [0, 1j])
def test_solve_agrees_with_a_direct_solver(shift):
    a = scipy.sparse.diags([-1, 3 + shift, -1.5], [-1, 0, 1], (200, 200), "csc")
    b = np.random.default_rng(2).normal(size=(200, 5))
    solution = manywave.solve(a, b, tolerance=1e-11, preconditioner="jacobi")
    np.testing.assert_allclose(solution.x, scipy.sparse.linalg.spsolve(a, b), atol=1e-8)
    assert solution.converged.all() and solution.x.dtype == a.dtype
    assert manywave.solve(a, b[:, 0], guess=solution.x[:, 0]).products[0] == 0


def test_ctrl_c_stops_a_run():
    endless = ["solver={tolerance: 0, max_products: 1000000000, preconditioner: none}", "damping=0"]
    # A test runner in the background starts with the signal ignored.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
        with pytest.raises(KeyboardInterrupt):
            manywave.run(TINY, overrides=endless)
    finally:
        signal.signal(signal.SIGINT, inherited)


def test_pictures_show_the_runs_numbers(tmp_path):
    data = manywave.run(TINY, tmp_path, overrides=["output.wavefields=blast"])
    line = plot_command.plots.data(tmp_path, "shear", "vz").axes[0].lines[1]
    expected = abs(data.sel(frequency=5, source="shear", component="vz").values)
    assert sorted(line.get_ydata()) == sorted(expected)
    mesh = plot_command.plots.model(TINY).axes[0].collections[0]
    assert set(mesh.get_array().ravel()) == {2400, 3500}
    for picture in ("wavefield", "convergence"):
        assert plot_command.main([picture, str(tmp_path), "--out", str(tmp_path / "a.png")]) == 0
    assert plot_command.main(["data", str(tmp_path), "--source", "absent"]) == 2
    assert plot_command.main(["roofline", str(tmp_path / "report.json")]) == 2
