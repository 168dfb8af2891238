from dataclasses import replace

import made_up
import numpy as np
import pytest
from scipy.stats import spearmanr

import tailorcat
from tailorcat import Bank
from tailorcat.content import Option, Question, Text


def errors_and_hits(truth, persons, cohorts, length=10, **options):
    errors, hits = [], []
    for seed in range(cohorts):
        _, marks = made_up.answers(truth(seed), persons, seed)
        percent, real = tailorcat.replay(marks, length=length, seed=seed, **options).percent, 100 * marks.mean(axis=1)
        errors.append(percent.estimate - real)
        hits.append((percent.low <= real) & (real <= percent.high))
    return np.array(errors), np.array(hits)


def easy(items, by):
    return lambda seed: Bank.of(items, a=1.2, b=np.random.default_rng(seed).normal(-by, 1, items))


def test_a_class_with_no_difficulties_runs_at_once_and_is_provisional_until_closed():
    _, marks = made_up.answers(made_up.bank(40), 30)
    sitting = tailorcat.start(Bank.of(40), length=15)
    for _ in range(15):
        for pupil in range(30):
            item = sitting.next_item(f"p{pupil}")
            sitting.answer(f"p{pupil}", item.id, correct=bool(marks[pupil, int(item.id)]))
    open_results = sitting.results()
    assert open_results.summary["provisional"]
    assert "provisional" in open_results.notes[-1]
    final = sitting.close()
    assert not final.summary["provisional"]
    assert final.summary["method"] == "selfcal"
    assert spearmanr(final.score, marks.sum(axis=1))[0] > 0.8
    assert sitting.next_item("late") is None


def test_unseen_items_do_not_pull_percent_towards_fifty():
    errors, hits = errors_and_hits(easy(1000, 1.8), 30, 48)
    assert abs(errors.mean()) < 2
    assert hits.mean() > 0.85


def test_intervals_hold_for_five_people_on_a_bank_far_too_easy():
    assert errors_and_hits(easy(200, 3), 5, 50)[1].mean() > 0.84


def test_a_strong_first_half_loses_little():
    gaps = []
    for seed in range(12):
        _, marks = made_up.answers(made_up.bank(100, seed), 60, seed)
        strong = marks.sum(axis=1) > np.median(marks.sum(axis=1))
        order = np.argsort(~strong, kind="stable")
        mixed, ahead = (tailorcat.replay(m, length=10, arrival="one-by-one", seed=seed) for m in (marks, marks[order]))
        gaps.append(ahead.percent.estimate[strong[order]].mean() - mixed.percent.estimate[strong].mean())
    assert np.mean(gaps) > -2


def test_people_with_the_same_answers_get_the_same_result_whenever_they_came():
    _, marks = made_up.answers(made_up.bank(10), 50)
    marks[-1] = marks[0]
    results = tailorcat.replay(marks, length=10, arrival="one-by-one")
    assert results.score[0] == pytest.approx(results.score[-1], abs=1e-4)


def test_good_labels_help_and_bad_ones_do_almost_no_harm():
    found = {}
    for seed in range(40):
        truth = Bank.of(150, a=2.0, b=np.random.default_rng(seed).normal(0, 1.5, 150))
        theta, marks = made_up.answers(truth, 12, seed)
        level = truth.column("b").round()
        labels = {"none": np.nan, "good": level, "reversed": -level, "random": np.roll(level, 1)}
        for name, column in labels.items():
            score = tailorcat.replay(marks, bank=Bank.of(150, level=column), length=8, seed=seed).score
            found.setdefault(name, []).append(np.corrcoef(score, theta)[0, 1])
    r = {name: np.mean(values) for name, values in found.items()}
    assert r["good"] > r["none"] + 0.01
    assert min(r["reversed"], r["random"]) > r["none"] - 0.015


@pytest.mark.parametrize("arrival", ["together", "one-by-one"])
def test_a_reversed_key_is_reported_and_sound_keys_are_not(arrival):
    caught, false = 0, 0
    for seed in range(8):
        _, marks = made_up.answers(made_up.bank(30, seed).with_columns(b=np.linspace(-1.5, 1.5, 30)), 250, seed)
        marks[:, 14] = 1 - marks[:, 14]
        found = tailorcat.replay(marks, length=12, seed=seed, arrival=arrival).to_dict()
        flagged = [item["id"] for item in found["items"] if "suspect_key" in item["flags"]]
        assert flagged == found["summary"]["suspect_keys"]
        caught, false = caught + ("14" in flagged), false + len(set(flagged) - {"14"})
    assert caught >= 7
    assert false <= 1


def test_guessing_starts_from_the_number_of_options():
    def question(options):
        return Question("single_choice", Text("?"), tuple(Option(Text(str(n)), n == 0) for n in range(options)))

    bank = Bank((tailorcat.Item("two", question(2)), tailorcat.Item("five", question(5))))
    assert tailorcat.start(bank).results().learned_bank().column("c") == pytest.approx([0.5, 0.2])


def test_items_with_few_answers_shrink_to_the_prior_and_show_their_counts():
    marks = np.where(np.arange(17)[:, None] < np.arange(18), 1.0, np.nan)
    learned = tailorcat.replay(marks, length=18).learned_bank()
    assert learned.column("answers").tolist() == list(range(18))
    assert learned.items[17].b < learned.items[0].b < 0


def test_anchors_stay_fixed_new_items_land_on_their_scale_and_the_gap_is_recovered():
    truth = made_up.bank(30, 3)
    mixed = Bank(tuple(item if place < 10 else tailorcat.Item(item.id) for place, item in enumerate(truth)))
    means = []
    for mean in 0, 1:
        results = tailorcat.replay(made_up.answers(truth, 1500, mean, mean=mean)[1], bank=mixed, length=15)
        learned = results.learned_bank()
        assert [replace(item, answers=None, in_reference=False) for item in learned.items[:10]] == list(
            truth.items[:10]
        )
        assert results.summary["linked"]
        assert abs(np.median((learned.column("b") - truth.column("b"))[10:])) < 0.15
        means.append(results.summary["cohort_mean"])
    assert means[1] - means[0] == pytest.approx(1, abs=0.12)
    alone = tailorcat.replay(made_up.answers(truth, 200, mean=1)[1], length=15)
    assert (alone.summary["linked"], alone.summary["cohort_mean"]) == (False, 0)
    assert "unlinked" in alone.notes[0]
    assert alone.score.mean() == pytest.approx(0, abs=0.05)


def test_a_saved_bank_serves_the_next_cohort_and_never_counts_its_answers_again(tmp_path):
    truth = made_up.bank(60)
    _, earlier = made_up.answers(truth, 400)
    tailorcat.write_bank(tailorcat.replay(earlier, length=15).learned_bank(), tmp_path / "next.csv")
    again = tailorcat.replay(earlier, bank=tmp_path / "next.csv", length=15)
    assert again.learned_bank().column("answers").sum() == 400 * 15
    assert "not counted in it again" in again.notes[-1]
    later = tailorcat.replay(made_up.answers(truth, 300, 1, mean=-0.8)[1], bank=tmp_path / "next.csv", length=15)
    assert later.learned_bank().column("answers").sum() == 700 * 15
    assert later.summary["cohort_mean"] == pytest.approx(-0.8, abs=0.2)


def test_a_file_that_has_grown_is_not_counted_twice():
    _, marks = made_up.answers(made_up.bank(30), 50)
    learned = tailorcat.replay(marks[:30], length=8).learned_bank()
    with pytest.raises(tailorcat.UserError, match="first 30 people"):
        tailorcat.replay(marks, bank=learned, length=8)
    assert len(tailorcat.replay(marks, bank=learned, length=8, frozen=True).ids) == 50
    assert tailorcat.replay(marks[30:], bank=learned, length=8).learned_bank().column("answers").sum() == 50 * 8


def test_an_edited_parameter_replaces_what_was_learned():
    learned = tailorcat.replay(made_up.answers(made_up.bank(5), 100)[1]).learned_bank()
    edited = Bank((replace(learned.items[0], b=3.0, se_b=None), *learned.items[1:]))
    assert tailorcat.start(edited).results().learned_bank().items[0].b == 3


def test_frozen_results_depend_on_nobody_else():
    bank = made_up.bank(40)
    _, marks = made_up.answers(bank, 30, mean=1)
    everyone, first = (tailorcat.replay(m, bank=bank, frozen=True, length=8).persons()[0] for m in (marks, marks[:1]))
    assert everyone["items"] == first["items"]
    assert everyone["percent"] == pytest.approx(first["percent"], abs=1e-3)


def test_stopping_by_precision():
    results = tailorcat.simulate(made_up.bank(200), persons=400, target_se=0.35)
    assert results.summary["stops"]["precision"] > 390
    assert results.summary["min_length"] < results.summary["max_length"]
    assert results.summary["rmse"] == pytest.approx(0.35, abs=0.04)


def test_stopping_once_a_cut_is_decided():
    _, marks = made_up.answers(made_up.bank(100), 400)
    results, real = tailorcat.replay(marks, cut=60, length=40), marks.sum(axis=1)
    decided = np.array([person["stop"] == "decided" for person in results.persons()])
    assert ((results.percent.estimate >= 60) == (real >= 60))[decided].mean() > 0.93
    assert results.answers.lengths[np.abs(real - 60) < 5].mean() > 2 * results.answers.lengths[real < 30].mean()


@pytest.mark.parametrize("control", ["cap", "sympson-hetter"])
def test_constraints_hold_while_it_learns(control):
    bank = made_up.bank(60, topic=np.array(["x", "y", "z"] * 20))
    options = {"topics": "x=50, y=25, z=25", "max_exposure": 0.4, "exposure_control": control, "length": 8}
    results = tailorcat.simulate(bank, persons=300, blind=True, **options)
    assert {tuple(np.bincount(row % 3)) for row in results.answers.items.reshape(300, 8)} == {(4, 2, 2)}
    assert results.summary["max_exposure"] <= 0.4


def test_sympson_hetter_holds_its_rate_on_a_calibrated_bank():
    options = {"max_exposure": 0.4, "exposure_control": "sympson-hetter", "length": 5}
    results = tailorcat.simulate(made_up.bank(30), persons=2000, **options)
    assert results.summary["max_exposure"] == pytest.approx(0.4, abs=0.05)
    assert not results.notes


def test_on_a_real_exam_it_beats_a_random_form_with_honest_intervals(shared):
    record = tailorcat.read_responses(shared / "data/responses/medical100.csv")
    results, real = tailorcat.replay(record, length=10, arrival="one-by-one"), record.answers.number_right()
    assert results.summary["whole_test_spearman"] > results.summary["random_form_spearman"] + 0.03
    assert 0.85 < np.mean((results.percent.low <= real) & (real <= results.percent.high)) < 0.95


def test_a_long_test_does_not_drift_to_its_sharpest_subtopic():
    # Two abilities that correlate .6; the second half of the bank measures its own more sharply.
    random = np.random.default_rng(0)
    theta = random.multivariate_normal([0, 0], [[1, 0.6], [0.6, 1]], 1000).repeat(50, axis=1)
    slopes = np.repeat([1.2, 1.8], 50)
    marks = random.random(theta.shape) < 1 / (1 + np.exp(-slopes * (theta - random.normal(0, 0.8, 100))))
    results = tailorcat.replay(marks * 1.0, length=30)
    assert np.mean(results.answers.items < 50) > 0.2
