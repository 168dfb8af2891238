"""Resuming, saving, and spreading the work."""

import csv
import json
import os
import subprocess
import sys

import pytest
from studying import run_study

import tailorcat
from tailorcat.lab.studies import experiment

STUDY = """
replications = 8
measures = ["error", "exposure"]
bank = { items = 20, blind = true }
population = { persons = 20 }
method = [{ method = "selfcal", length = 2 }, { name = "=<b>", method = "fixed", length = [3, 6] }]
"""
QUICK = STUDY.replace("selfcal", "fixed")


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder := tmp_path_factory.mktemp("expected"))
        return run_study(folder, STUDY).to_dict()


def interrupt(done, total):
    if done >= total / 2:
        raise KeyboardInterrupt


def test_resuming_does_only_what_is_left(tmp_path, monkeypatch):
    whole = run_study(tmp_path, QUICK).to_dict()
    with pytest.raises(KeyboardInterrupt):
        run_study(tmp_path, QUICK, progress=interrupt)
    (kept,) = tmp_path.glob("*.progress")
    kept.write_bytes(kept.read_bytes()[:-20])

    told = []
    changed = run_study(tmp_path, "seed = 1" + QUICK, progress=lambda *counts: told.append(counts))
    assert told[0] == (0, 24)
    assert changed.rows() != whole["rows"]

    computed, real = [], experiment.tallies_of
    monkeypatch.setattr(experiment, "tallies_of", lambda *given: computed.append(1) or real(*given))
    assert run_study(tmp_path, QUICK).to_dict() == whole
    assert len(computed) == 24 - 11
    assert not list(tmp_path.glob("*.progress"))


def test_a_table_that_is_not_a_study_s_is_never_replaced(tmp_path):
    (tmp_path / "marks.csv").write_text("person,q1\n")
    with pytest.raises(tailorcat.UserError, match=r"would replace marks\.csv"):
        run_study(tmp_path, QUICK, output="marks.html")
    assert (tmp_path / "marks.csv").read_text() == "person,q1\n"


def test_the_report_and_its_table(tmp_path):
    run_study(tmp_path, QUICK).save("out.csv")
    found = run_study(tmp_path, QUICK, output="out.html")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert [float(row["estimate"]) for row in rows] == [row["estimate"] for row in found.rows()]
    assert rows[-1]["method"] == "'=<b>"
    page = (tmp_path / "out.html").read_text("utf-8")
    assert page.count("<svg") == 4
    assert "<b>" not in page
    assert "=&lt;b&gt;, length 6" in page


def test_two_processes_from_a_script_with_no_main_guard(tmp_path, expected):
    (tmp_path / "s.toml").write_text(STUDY)
    script = "from tailorcat.cli.app import main\nopen('runs', 'a').write('x')\nmain()\n"
    (tmp_path / "script.py").write_text(script)
    command = [sys.executable, "script.py", "study", "s.toml", "--workers", "2", "--json"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert (json.loads(done.stdout), done.stderr) == (expected, "")
    assert (tmp_path / "runs").read_text() == "x"


def test_a_dask_cluster_that_loses_a_worker(tmp_path, expected):
    distributed = pytest.importorskip("distributed")
    (tmp_path / "s.toml").write_text(STUDY)
    quiet = {"dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
    with distributed.LocalCluster(n_workers=0, host="127.0.0.1", **quiet) as cluster:
        address = cluster.scheduler_address
        command = [sys.executable, "-m", "distributed.cli.dask_worker", address, "--host", "127.0.0.1"]
        command += ["--nthreads", "1", "--no-nanny", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        (elsewhere := tmp_path / "elsewhere").mkdir()
        options = {"cwd": elsewhere, "env": os.environ | {"OMP_NUM_THREADS": "1"}, "stderr": subprocess.DEVNULL}
        workers = [subprocess.Popen([*command, "--name", name], **options) for name in ("w0", "w1")]
        killed = []

        def kill_a_busy_one(done, total):
            busy = [each.name for each in list(cluster.scheduler.workers.values()) if each.processing]
            if done and busy and not killed:
                workers[int(busy[0][1])].kill()
                killed.append(done)

        try:
            with distributed.Client(address, set_as_default=False) as client:
                client.wait_for_workers(2, timeout=120)
            found = tailorcat.study("s.toml", scheduler=address, progress=kill_a_busy_one)
            assert [each.poll() is None for each in workers].count(True) == 1
        finally:
            for each in workers:
                each.kill()
                each.wait()
    assert 0 < killed[0] < 24
    assert found.to_dict() == expected
