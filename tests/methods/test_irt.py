import made_up
import numpy as np
import pytest
from scipy.optimize import brentq

import tailorcat
from tailorcat.methods.plan import Plan
from tailorcat.models.ability import Estimator
from tailorcat.models.curves import Curves
from tailorcat.responses import Answers
from tailorcat.results import Stop

SELECTIONS = ["information", "difficulty", "kullback-leibler", "posterior-variance", "a-stratified"]
BANK = made_up.bank(80, c=0.2)
A, B = BANK.column("a"), BANK.column("b")
FINE = np.linspace(-7, 7, 1401)


def right_at(theta):
    return 0.2 + 0.8 / (1 + np.exp(-A * (np.asarray(theta)[..., None] - B)))


def simulate(bank=BANK, **options):
    return tailorcat.simulate(bank, **{"method": "irt", "persons": 300, **options})


def textbook_merit(selection, weights, step):
    theta = weights @ FINE
    p = right_at(theta)
    if selection == "information":
        return A**2 * (1 - p) / p * ((p - 0.2) / 0.8) ** 2
    if selection == "kullback-leibler":
        q = right_at(theta + np.linspace(-0.995, 0.995, 200) * 3 / np.sqrt(max(step, 1)))
        return (p * np.log(p / q) + (1 - p) * np.log((1 - p) / (1 - q))).mean(axis=0)
    if selection == "posterior-variance":
        after = [weights[:, None] * each for each in (right_at(FINE), 1 - right_at(FINE))]
        return weights @ (FINE - theta) ** 2 - sum(FINE**2 @ w - (FINE @ w) ** 2 / w.sum(axis=0) for w in after)
    stratum = A.argsort().argsort() // 20
    return np.exp(-np.abs(B - theta)) * (stratum == step // 3 if selection == "a-stratified" else 1)


@pytest.mark.parametrize("selection", SELECTIONS)
def test_each_item_asked_is_the_best_by_the_textbook_formula(selection):
    answers = simulate(persons=4, length=12, selection=selection).answers
    for items, marks in zip(answers.items.reshape(4, 12), answers.marks.reshape(4, 12), strict=True):
        weights = np.exp(-(FINE**2) / 2)
        for step, (item, mark) in enumerate(zip(items, marks, strict=True)):
            merit = textbook_merit(selection, weights / weights.sum(), step)
            # The estimate is rounded to 1/128, which can swap two items within 1% of each other.
            assert merit[item] >= 0.99 * np.delete(merit, items[:step]).max()
            weights = weights * (right_at(FINE)[:, item] if mark else 1 - right_at(FINE)[:, item])


@pytest.mark.parametrize(
    "options",
    [{"selection": each} for each in SELECTIONS]
    + [{"estimator": each} for each in ("map", "ml", "wle", "owen")]
    + [{"topics": "x=2, y=1", "randomesque": 3}, {"cut": 60, "cut_rule": "sprt"}, {"target_se": 0.5}],
    ids=str,
)
def test_live_and_batch_agree_among_ties(options):
    places = np.arange(60)
    bank = tailorcat.Bank.of(60, a=1 + places % 2, b=places % 5 - 2.0, topic=np.where(places % 3, "x", "y"))
    _, marks = made_up.answers(bank, 12)
    options = {"method": "irt", "length": 10, **options}
    sitting = tailorcat.start(bank, **options)
    for person, row in enumerate(marks):
        while item := sitting.next_item(str(person)):
            sitting.answer(str(person), item.id, correct=bool(row[int(item.id)]))
    live, batch = sitting.results(), tailorcat.replay(marks, bank=bank, **options)
    assert live.answers.items.tolist() == batch.answers.items.tolist()
    assert live.score == pytest.approx(batch.score)


def test_eap_errors_are_honest():
    results = simulate(persons=4000, length=15)
    assert results.summary["rmse"] == pytest.approx(np.sqrt(np.mean(results.se**2)), rel=0.04)
    assert abs(results.summary["bias"]) < 0.02


@pytest.mark.parametrize(
    ("options", "least", "most"),
    [
        ({}, 20, 20),
        ({"length": 33}, 33, 33),
        ({"min_length": 25}, 25, 25),
        ({"target_se": 0.01}, 50, 50),
        ({"target_se": 5}, 5, 5),
        ({"target_se": 5, "min_length": 1}, 1, 1),
        ({"target_se": 0.45, "min_length": 7, "length": 9}, 7, 9),
    ],
)
def test_lengths(options, least, most):
    summary = simulate(**options).summary
    assert (summary["min_length"], summary["max_length"]) == (least, most)


@pytest.mark.parametrize("estimator", ["eap", "map", "ml", "wle", "owen"])
def test_precision_stops_at_the_first_answer_that_reaches_it(estimator):
    results = simulate(persons=60, target_se=0.4, min_length=1, estimator=estimator)
    precise, whole = results.stops == Stop.PRECISION, results.answers
    all_but_last = (np.delete(each, whole.offsets[1:] - 1) for each in (whole.persons, whole.items, whole.marks))
    before = Estimator(Curves.of(BANK), estimator, 50)(Answers.from_entries((60, 80), *all_but_last))
    assert precise.sum() > 40
    assert (results.se[precise] < 0.4001).all() and (before.se > 0.3999).all()


@pytest.mark.parametrize("rule", ["interval", "sprt"])
def test_a_cut_is_decided_at_the_stated_confidence(rule):
    cut = brentq(lambda theta: right_at(theta).mean() - 0.7, -3, 3)
    results = simulate(persons=1500, cut=70, cut_rule=rule, confidence=0.95)
    assert Plan.of(method="irt", cut=70).build(BANK).cut.theta == pytest.approx(cut)
    decided, above = results.stops == Stop.DECIDED, np.array(results.scores.details()["above_cut"], bool)
    assert 0.6 < decided.mean() < 1
    assert (above != (results.theta > cut))[decided].mean() < 0.05
    if rule == "interval":
        evidence, bar = np.abs(results.score - cut) / results.se, 1.6449
    else:
        marks, high, low = results.answers.matrix(), right_at(cut + 0.3), right_at(cut - 0.3)
        evidence = np.abs((marks == 1) @ np.log(high / low) + (marks == 0) @ np.log((1 - high) / (1 - low)))
        bar = np.log(19)
    assert evidence[decided].min() == pytest.approx(bar, abs=0.01)
    assert evidence[~decided].max() < bar + 0.001


@pytest.mark.parametrize("selection", SELECTIONS)
@pytest.mark.parametrize(("length", "stop"), [(30, "length"), (40, "out_of_items")])
def test_identical_items_are_spread_and_run_out_cleanly(selection, length, stop):
    results = simulate(tailorcat.Bank.of(30, a=1.2, b=0.3), persons=900, length=length, selection=selection)
    items = results.answers.items.reshape(900, 30)
    assert (np.sort(items) == np.arange(30)).all()
    assert results.summary["stops"] == {stop: 900}
    for step in 0, 15:
        counts = np.bincount(items[:, step], minlength=30)
        assert counts.min() > 10 and counts.max() < 55


def test_the_melody_bank_spreads_its_ties(shared):
    bank = tailorcat.read_bank(shared / "data/banks/melody_mdt.csv")
    results = simulate(bank, persons=1000, length=20)
    assert len(set(results.answers.items[::20])) == 60
    assert results.summary["max_exposure"] < 0.15


def test_a_prior_steers_the_first_item_only_when_asked_and_never_the_score():
    bank, found = tailorcat.Bank.of(5, b=np.arange(5) - 2.0), []
    for asked in False, True:
        sitting = tailorcat.start(bank, method="irt", start_at_prior=asked)
        sitting.admit("ana", prior=2)
        found.append(sitting.next_item("ana").id)
    assert found == ["2", "4"]
    sitting.answer("ana", "4", correct=False)
    assert -0.5 < sitting.results().score[0] < 0
    with pytest.raises(tailorcat.UserError, match="not a theta"):
        sitting.admit("bo", prior=75)


def test_a_long_run_of_right_answers_does_not_blind_it_to_later_wrong_ones():
    bank = tailorcat.Bank.of(401, a=2, b=[*[0] * 200, *np.linspace(-4, 4, 201)])
    sitting = tailorcat.start(bank, method="irt", length=300)
    sitting.admit("ana", answered=[(str(item), item < 100, None) for item in range(200)])
    assert abs(sitting.next_item("ana").b) < 0.1


def test_with_no_bank_it_is_calibrated_on_other_people():
    _, marks = made_up.answers(made_up.bank(40), 400)
    summary = tailorcat.replay(marks, method="irt", length=8).summary
    assert "five folds" in " ".join(summary["notes"])
    assert summary["whole_test_spearman"] > summary["random_form_spearman"] + 0.03


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"cut": 10}, "divides nobody"),
        ({"cut_rule": "sprt"}, "Set cut"),
        ({"min_length": 9, "length": 8}, "min_length is 9"),
        ({"blind": True}, "Calibrate it first"),
    ],
)
def test_mistakes_are_named(options, words):
    with pytest.raises(tailorcat.UserError, match=words):
        simulate(**options)
