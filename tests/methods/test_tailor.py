import made_up
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tailorcat.bank import Bank
from tailorcat.errors import UserError
from tailorcat.formats.responses import read_responses
from tailorcat.lab.examinees import Recorded
from tailorcat.methods.plan import Plan
from tailorcat.methods.tailor import method
from tailorcat.responses import Answers
from tailorcat.sitting.cohort import run
from tailorcat.sitting.group import Group
from tailorcat.sitting.live import start

ARRIVALS = ["together", "one-by-one", "own-pace"]


def tailored(marks, **options):
    marks = np.nan_to_num(marks, nan=-1).astype(np.int8)
    return run(Plan.of(method="tailor", **options).build(Bank.of(marks.shape[1])), Recorded(Answers.from_matrix(marks)))


def guttman(persons, items, seed):
    random = np.random.default_rng(seed)
    return random.random((persons, 1)) > random.random(items)


def fallible(persons, items, seed=0):
    return made_up.answers(made_up.bank(items, seed), persons, seed)[1]


@given(st.integers(0, 9999), st.integers(1, 20), st.integers(1, 15), st.sampled_from(ARRIVALS), st.booleans())
def test_on_errorless_data_implied_answers_are_right(seed, persons, items, arrival, swap):
    marks = guttman(persons, items, seed)
    for row, person in zip(marks, tailored(marks, arrival=arrival, swap=swap, seed=seed).persons(), strict=True):
        assert all(row[int(item)] for item in person["implied_right"])
        assert not any(row[int(item)] for item in person["implied_wrong"])


@pytest.mark.parametrize("swap", [False, True])
def test_about_half_of_errorless_data_gives_the_rest(swap):
    results = tailored(guttman(25, 25, 0), swap=swap)
    for person in results.persons():
        assert sorted(map(int, person["items"] + person["implied_right"] + person["implied_wrong"])) == list(range(25))
    assert 0.35 < results.summary["mean_length"] / 25 < 0.65


@pytest.mark.parametrize(("cap", "most"), [(None, 3), (5, 5)])
def test_a_round_spreads_people_over_the_items(cap, most):
    first = tailored(fallible(58, 20), people_per_item=cap, length=1).answers.items
    assert np.bincount(first).max() == most


def test_in_rounds_later_evidence_calls_people_back(monkeypatch):
    waiting, recalled, answer = set(), set(), Group.answer

    def watch(group, items, *rest):
        recalled.update(waiting & set(group.batch.persons[items >= 0]))
        waiting.update(group.batch.persons[items < 0])
        answer(group, items, *rest)

    monkeypatch.setattr(Group, "answer", watch)
    persons = tailored(fallible(40, 25)).persons()
    assert recalled
    assert {len(each["items"] + each["implied_right"] + each["implied_wrong"]) for each in persons} == {25}


def test_one_by_one_later_people_take_fewer_items_and_finishing_is_final():
    results = tailored(fallible(40, 40), arrival="one-by-one")
    lengths, persons = results.answers.lengths, results.persons()
    assert lengths[0] == 40 > lengths[1:6].mean() > lengths[-10:].mean()
    assert [persons[0]["stop"], persons[-1]["stop"]] == ["out_of_items", "all_implied"]
    assert any(len(each["items"] + each["implied_right"] + each["implied_wrong"]) < 40 for each in persons)


def test_one_by_one_lengths_on_a_real_exam(shared):
    marks = read_responses(shared / "data/responses/medical100.csv").answers.matrix()
    groups = np.random.default_rng(0).permutation(marks)[:600].reshape(30, 20, 100)
    lengths = np.array([tailored(group, arrival="one-by-one").answers.lengths for group in groups])[:, [0, 1, 4, 19]]
    # An independent prototype gave these for persons 1, 2, 5 and 20. Lengths vary widely from group to group.
    assert (np.abs(lengths.mean(axis=0) - [100, 64, 32, 18]) <= 2 * lengths.std(axis=0)).all()


def test_an_empty_cell_can_be_implied_but_is_never_asked():
    marks = guttman(30, 12, 1).astype(float)
    marks[:5, 3] = np.nan
    persons = tailored(marks).persons()[:5]
    assert not any("3" in each["items"] for each in persons)
    assert any("3" in each["implied_right"] + each["implied_wrong"] for each in persons)


def test_a_round_does_not_depend_on_places_in_the_batch():
    marks, order = fallible(30, 12).astype(np.int8), np.random.default_rng(0).permutation(30)
    moved = Recorded(Answers.from_matrix(marks[order]), [str(person) for person in order])
    persons = tailored(marks).persons()
    assert run(Plan.of(method="tailor").build(Bank.of(12)), moved).persons() == [persons[place] for place in order]


@pytest.mark.parametrize("arrival", ARRIVALS)
def test_a_method_carries_nothing_from_one_cohort_to_the_next(arrival):
    tailor = Plan.of(method="tailor", arrival=arrival).build(Bank.of(10))
    examinees = Recorded(Answers.from_matrix(fallible(12, 10).astype(np.int8)))
    assert run(tailor, examinees).persons() == run(tailor, examinees).persons()


def test_results_of_a_case_worked_by_hand():
    # Two people make "hard" beat "easy" 2:0, so passing "hard" implies "easy", and failing "easy" implies "hard".
    # "top" and "low" differ 2:0. Every other difference is 1:0 with p(0) = 1/2 (one 1 each) or 0 (two and one).
    sitting = start(Bank.of(["easy", "hard"]), method="tailor")
    for person in ("a", "b"):
        sitting.admit(person, answered=[("easy", True, None), ("hard", False, None)])
    sitting.admit("top", answered=[("hard", True, None)])
    sitting.admit("low", answered=[("easy", False, None)])
    sitting.admit("absent")
    assert sitting.next_item("top") is None
    results = sitting.results()
    found = results.to_dict()
    assert [(each["implied_right"], each["implied_wrong"], each["score"]) for each in found["persons"]] == [
        ([], [], 0),
        ([], [], 0),
        (["easy"], [], 3),
        ([], ["hard"], -3),
        ([], [], None),
    ]
    order = [(each["id"], each["net_wins"]) for each in found["joint_order"]]
    assert order == [("top", 3), ("hard", 3), ("a", 0), ("b", 0), ("low", -3), ("easy", -3)]
    assert results.sheet("top")[0].rows == [("hard", 3, "right", "given", 1), ("easy", -3, "right", "implied", None)]
    (table,) = results.scores.sections()
    assert table.rows == [("3", "top", "hard"), ("0", "a, b", ""), ("-3", "low", "easy")]
    assert "6 given, 2 implied, 2 unknown" in table.caption


@pytest.mark.parametrize("arrival", ARRIVALS)
@pytest.mark.parametrize(
    ("shape", "swap", "limit"),
    [((5001, 2), False, "5,000 persons"), ((2, 1001), False, "1,000 items"), ((1001, 2), True, "1,000 persons")],
)
def test_limits_are_checked_before_anyone_is_seated(shape, swap, limit, arrival, monkeypatch):
    monkeypatch.delattr(Recorded, "seat")
    with pytest.raises(UserError, match=f"{limit} for tailor"):
        tailored(np.ones(shape), arrival=arrival, swap=swap)


def test_a_full_live_test_refuses_the_next_person_and_goes_on():
    sitting = start(Bank.of(3), method="tailor")
    for person in range(method.PERSONS.most):
        sitting.admit(str(person))
    with pytest.raises(UserError, match="5,000 persons"):
        sitting.next_item("late")
    assert sitting.next_item("7")
    assert len(sitting.results().persons()) == 5000
