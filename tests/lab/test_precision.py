import numpy as np
import pytest

import tailorcat
from tailorcat.bank import Bank
from tailorcat.lab.precision import expected_precision


def test_it_foretells_a_full_simulation():
    bank = Bank.of(120, a=1.4, b=np.linspace(-2.5, 2.5, 120))
    rows = expected_precision(bank, 12, 100)
    assert [row.length for row in rows] == [6, 12, 18, 24]
    assert (np.diff([row.half_width for row in rows]) < 0).all()
    real = tailorcat.simulate(bank, persons=1000, length=12, seed=5)
    assert rows[1].reliability == pytest.approx(real.summary["correlation"] ** 2, abs=0.04)
    assert rows[1].half_width == pytest.approx(np.median(real.percent.high - real.percent.low) / 2, rel=0.1)


def test_asking_the_whole_bank_leaves_no_doubt_of_percent():
    assert [(row.length, row.half_width) for row in expected_precision(Bank.of(4), 20, 1)] == [(4, 0)]
