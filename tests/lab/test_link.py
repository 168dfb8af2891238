import json
from dataclasses import astuple

import numpy as np
import pytest
from two_groups import BANK, marks, recalibrated

from tailorcat import Bank, Item, UserError, calibrate, link, read_bank, write_bank


def test_constants_agree_with_tam():
    """TAM 4.3.25's tam_linking_2studies on the same nodes and weights; mean-sigma by R's sd and mean."""
    found = link(BANK, recalibrated(), keep_drifting=True).constants
    assert astuple(found["haebara"]) == pytest.approx((1.3134865, -0.5221753), abs=2e-4)
    assert astuple(found["stocking-lord"]) == pytest.approx((1.2999728, -0.5257608), abs=2e-4)
    assert astuple(found["mean-sigma"]) == pytest.approx((1.3233256, -0.5409975))


@pytest.mark.parametrize("method", ["stocking-lord", "haebara", "mean-sigma"])
def test_a_drifting_item_is_named_and_left_out(method, tmp_path):
    b = BANK.column("b") - (np.arange(12) == 4)
    new = BANK.with_columns(a=BANK.column("a") * 2, b=(b - 1) / 2, se_b=0.05)
    new = Bank((Item("fresh", a=1.0, b=0.5), Item("untried"), *reversed(new.items)))
    write_bank(BANK, tmp_path / "old.csv")
    found = link(tmp_path / "old.csv", new, method=method)
    assert found.drifting == ["4"]
    assert astuple(found.constants[method]) == pytest.approx((2, 1), abs=1e-3)
    found.save(tmp_path / "linked.csv")
    fresh, untried, last = read_bank(tmp_path / "linked.csv").items[:3]
    assert (fresh.a, fresh.b, last.b, last.se_b) == pytest.approx((0.5, 2, 1.5, 0.1), abs=1e-3)
    assert (untried.a, untried.b) == (None, None)
    assert "drifted" in repr(found)
    assert json.loads(json.dumps(found.to_dict(), allow_nan=False))["drifting"] == ["4"]
    assert found.plot().axes[0].texts[0].get_text() == "4"


def test_calibrations_of_two_cohorts_recover_the_gap():
    cells = marks(6000)
    found = link(*(calibrate(cells[start::2], model="3pl") for start in (0, 1)))
    assert found.drifting == ["3", "8"]
    assert astuple(found.constants["stocking-lord"]) == pytest.approx((1, -1), abs=0.2)


def test_rasch_banks_stay_rasch():
    found = link(Bank.of(3, b=[-1, 0, 1]), Bank.of(3, b=[-0.1, 1, 2.1]))
    assert found.bank.column("a").tolist() == [1, 1, 1]
    assert found.bank.column("b") == pytest.approx([-1.1, 0, 1.1], abs=1e-4)
    assert "rough" in found.notes[0]


@pytest.mark.parametrize(
    ("new", "options", "message"),
    [
        (Bank.of(12), {}, "no item parameters"),
        (Bank.of(["0", "x"], b=0.0), {}, "in common"),
        (Bank.of(12, b=0.0), {"method": "mean-sigma"}, "equally hard"),
        (BANK, {"methd": "haebara"}, "no option 'methd'"),
    ],
)
def test_what_cannot_be_linked_is_refused(new, options, message):
    with pytest.raises(UserError, match=message):
        link(BANK, new, **options)
