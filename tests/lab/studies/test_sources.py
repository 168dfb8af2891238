import numpy as np
import pytest
from studying import row_of, run_study

import tailorcat
from tailorcat.bank import Bank
from tailorcat.lab.studies.forms import form_validities
from tailorcat.lab.studies.settings import Generating, Replaying
from tailorcat.lab.studies.sources import Recording, generated


def marks_of(persons, items, slope):
    random = np.random.default_rng(1)
    logits = slope * random.normal(size=(persons, 1)) - np.linspace(-2, 2, items)
    return (random.logistic(size=logits.shape) < logits).astype(int)


def save(folder, marks):
    lines = [["person", *(f"q{n}" for n in range(marks.shape[1]))], *([f"p{n}", *row] for n, row in enumerate(marks))]
    (folder / "answers.csv").write_text("\n".join(",".join(map(str, line)) for line in lines))


def test_generated_banks_follow_their_distributions():
    recipe = Generating(4000, "uniform(0.5, 1)", "normal(1, 2)", "beta(5, 15)", irt_scale=2, label_validity=0.6)
    bank = generated(recipe, np.random.default_rng(0))
    a, b, c, level = map(bank.column, ("a", "b", "c", "level"))
    assert (a.min(), a.max(), c.mean()) == pytest.approx((1, 2, 0.25), abs=0.01)
    assert (b.mean(), b.std(), np.corrcoef(b, level)[0, 1]) == pytest.approx((1, 2, 0.6), rel=0.08)
    assert set(generated(Generating(b="0"), np.random.default_rng(0)).column("b")) == {0}


@pytest.mark.parametrize(("persons", "parts"), [(10, 1), (25, 3), (None, 5)])
def test_nobody_is_drawn_twice_or_calibrates_their_own_items(persons, parts):
    marks = np.hstack((marks_of(50, 6, 1), np.eye(50, dtype=int)))  # The last columns tell whose answers they are.
    source = Recording(tailorcat.read_responses(marks), Bank.of(56), Replaying(persons, "calibrated"))
    scene = source.scene(3)
    drawn = [int(name) for part in scene.parts for name in part.examinees.ids]
    assert (len(scene.parts), len(drawn), len(set(drawn))) == (parts, persons or 50, persons or 50)
    assert scene.truth == pytest.approx(100 * marks[drawn].mean(axis=1))
    for part in scene.parts:
        others = set(part.others.matrix()[:, 6:].argmax(axis=1))
        assert len(others) == 40
        assert not others & set(map(int, part.examinees.ids))


def test_pilots_are_no_part_of_the_whole_test():
    marks, bank = np.array([[1, 0, 1], [1, 0, 0]]), Bank.of(3, use=["", "", "pilot"])
    assert Recording(tailorcat.read_responses(marks), bank, Replaying()).scene(0).truth.tolist() == [50, 50]


def test_shared_answers_flatter_pure_noise_but_unasked_items_do_not(tmp_path):
    save(tmp_path, marks_of(1500, 20, slope=0))
    found = run_study(
        tmp_path,
        """
        replications = 3
        replay = { responses = "answers.csv" }
        method = { method = "fixed", length = 10 }
        """,
    )
    assert row_of(found, "r")["estimate"] == pytest.approx(0.5**0.5, abs=0.06)
    assert row_of(found, "r_unasked")["estimate"] == pytest.approx(0, abs=0.08)
    assert "flattered by shared answers" in found.to_dict()["notes"][0]


def test_a_licensure_study(tmp_path):
    save(tmp_path, marks_of(300, 20, slope=1.5))
    (tmp_path / "topics.csv").write_text("item,topic\n" + "".join(f"q{n},{'ab'[n % 2]}\n" for n in range(20)))
    found = run_study(
        tmp_path,
        """
        cut = 55
        replications = 2
        replay = { responses = "answers.csv", bank = "topics.csv", items = ["calibrated", "unknown"], folds = 2 }
        method = { method = ["fixed", "irt"], length = [4, 20], topics = { a = 1, b = 1 } }
        """,
    )
    for measure in ("false_pass", "false_fail"):
        assert 0.03 < row_of(found, measure, method="irt", length=4)["estimate"] < 0.4
        assert row_of(found, measure, method="irt", length=4)["baseline"] == "fixed, length 4"
        assert row_of(found, measure, method="irt", length=20)["estimate"] == 0
    assert "irt needs item statistics, so it was not run on answers, items unknown." in found.notes


def test_random_forms_skip_what_a_person_never_answered():
    marks = np.array([[1, -1, 1, -1], [-1, 0, -1, -1], [1, 1, -1, 1], [0, 0, 0, 0]], np.int8)
    assert form_validities(marks, np.array([1.0, 0, 1, 0]), 0) == pytest.approx(np.array([[1, 2, 3, 4], [1] * 4]))
