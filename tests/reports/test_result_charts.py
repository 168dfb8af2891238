import sys

import numpy as np
import pytest
from browsing import axe_findings, overflows

import tailorcat
from tailorcat.bank import Bank
from tailorcat.cli.app import main
from tailorcat.errors import UserError
from tailorcat.lab.listing import Listing
from tailorcat.models.joint.running import running_percent
from tailorcat.reports.charts import cohort
from tailorcat.reports.gallery import charts_of
from tailorcat.results import Percent

HOSTILE = "<img src=x onerror=alert(1)>", "$5 and $10_^", "_under", "名前\x07"


def marks(persons, items=12):
    random = np.random.default_rng(1)
    logits = 1.5 * (random.standard_normal((persons, 1)) - np.linspace(-1.5, 1.5, items))
    return (random.logistic(size=logits.shape) < logits).astype(int)


def names(result, **about):
    return [chart.name for chart in charts_of(result, **about)]


def drawn(figure, label):
    return next(line for line in figure.axes[0].lines if line.get_label() == label).get_xydata()


@pytest.fixture
def responses(tmp_path):
    rows = [",".join([name, *map(str, row)]) for name, row in zip([*HOSTILE, "p5", "p6"], marks(6), strict=True)]
    path = tmp_path / "class.csv"
    path.write_text("\n".join([",".join(["person", *(f"<b>q{n}" for n in range(12))]), *rows]), "utf-8")
    return path


@pytest.mark.parametrize(
    ("method", "own"), [("fixed", []), ("stradaptive", ["record", "trace"]), ("tailor", ["order"])]
)
def test_a_path_ends_on_the_reported_percent(method, own):
    results = tailorcat.replay(marks(20), method=method)
    assert names(results, person="3") == names(results.only(3)) == ["path", *own]
    figure = results.only(3).plot()
    assert figure.axes[0].lines[0].get_ydata()[-1] == results.percent.estimate[3]
    assert len(drawn(figure, "right")) == results.answers.number_right()[3]


def test_the_running_percent_meets_the_final_one_when_the_items_are_known():
    results = tailorcat.replay(marks(30, 40), bank=Bank.of(40, a=1.5, b=np.linspace(-1.5, 1.5, 40)), length=10)
    for person in range(5):
        span = results.answers.span(person)
        found = running_percent(results.scores.joint.fit, results.answers.items[span], results.answers.marks[span])
        assert found.estimate[-1] == pytest.approx(results.percent.estimate[person], abs=0.5)
        assert ((np.diff(found.estimate) > 0) == results.answers.marks[span]).all()


def test_williams_record_is_figure_4():
    figure = tailorcat.reproduce("weiss1973").plot(person="William")
    assert drawn(figure, "right")[:3].tolist() == [[5, 1], [6, 2], [7, 3]]
    assert [text.get_text() for text in figure.axes[0].get_xticklabels()][4:8] == ["1.00", "1.00", "0.56", "0.00"]


def test_cliffs_figures_hold_every_condition():
    result = tailorcat.reproduce("cliff1979", runs=1)
    assert names(result) == ["tau", "r"]
    assert drawn(result.plot("r"), "printed").shape == (28, 2)


def test_the_joint_order_draws_each_answer_given_or_implied():
    results = tailorcat.replay(marks(10), method="tailor")
    cells = [len(patch.get_path().vertices) // 5 for patch in results.plot("order").axes[0].patches[:4]]
    implied = [sum(map(len, each)) for each in results.scores.details().values()]
    right = results.answers.marks.sum()
    assert cells == [right, implied[0], len(results.answers.marks) - right, implied[1]]


def test_a_large_group_stays_small():
    middle = np.random.default_rng(0).uniform(10, 90, 50_000)
    assert len(cohort.percents(list(map(str, range(50_000))), Percent(middle, middle - 9, middle + 9)).svg()) < 60_000


@pytest.mark.parametrize("method", ["irt", "fixed"])
def test_a_simulation_is_drawn_against_the_truth(method):
    result = tailorcat.simulate(Bank.of(30, b=np.linspace(-2, 2, 30)), method=method, persons=90, length=8)
    assert names(result) == ["truth", "error", "lengths", "exposure"]
    rmse = np.sqrt(np.mean(drawn(result.plot("error"), "RMSE")[:, 1] ** 2))
    assert rmse == pytest.approx(result.summary["rmse"], abs=1e-9 if method == "irt" else 0.15)


def test_a_live_test_is_drawn_from_its_first_answer():
    sitting = tailorcat.start(Bank.of(6), length=3)
    sitting.admit("ana")
    with pytest.raises(UserError, match="nothing to plot"):
        sitting.results().plot()
    sitting.answer("ana", sitting.next_item("ana").id, correct=True)
    assert len(drawn(sitting.results().plot(), "right")) == 1


def test_banks_and_calibrations(tmp_path):
    calibration = tailorcat.calibrate(marks(100))
    assert names(calibration) == names(Listing(calibration.bank)) == ["curves", "information", "parameters"]
    assert len(calibration.plot(item="3").axes[0].lines) == 1
    Listing(tailorcat.read_bank(None)).report(tmp_path / "bank.html")
    assert "Items by difficulty" in (tmp_path / "bank.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("asked", "said"), [({"chart": "pth"}, "no chart"), ({"person": "x"}, "no person"), ({"item": "1"}, "person")]
)
def test_what_cannot_be_drawn_is_named(asked, said):
    with pytest.raises(UserError, match=said):
        tailorcat.replay(marks(5), method="fixed").plot(**asked)


def command(monkeypatch, *words):
    monkeypatch.setattr(sys, "argv", ["tailorcat", *map(str, words)])
    with pytest.raises(SystemExit) as ended:
        main()
    return ended.value.code


def test_a_report_never_replaces_the_responses(responses, monkeypatch):
    before = responses.read_bytes()
    assert command(monkeypatch, "replay", responses, "--report", responses) == 2
    assert responses.read_bytes() == before


def test_a_persons_report_names_nobody_else(responses, monkeypatch):
    path = responses.with_suffix(".html")
    assert not command(monkeypatch, "replay", responses, "--method", "tailor", "--person", "p5", "--report", path)
    page = path.read_text("utf-8")
    assert "Results of p5" in page
    assert "_under" not in page


def test_a_report_is_offline_accessible_and_keeps_text_as_text(responses, monkeypatch, tab):
    path = responses.with_suffix(".html")
    assert not command(monkeypatch, "replay", responses, "--method", "tailor", "--report", path)
    page = tab(viewport={"width": 360, "height": 700}, offline=True)
    page.goto(path.as_uri())
    assert page.locator("img, b, script").count() == 0
    assert "$5 and $10_^" in page.locator("svg text").all_text_contents()
    assert page.evaluate("getComputedStyle(document.querySelector('svg text')).fontSize") == "9px"
    assert not overflows(page)
    assert axe_findings(page) == []
