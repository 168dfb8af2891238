import numpy as np
import pytest

from tailorcat import Bank, Item, UserError


def test_columns_replace_their_own_fields_and_nan_is_unknown():
    bank = Bank((Item("x", topic="verbs", b=1.0), Item("y", enemies=("x",), b=2.0)))
    changed = bank.with_columns(b=[np.nan, 0.5], c=0.2)
    assert changed.items == (Item("x", topic="verbs", c=0.2), Item("y", enemies=("x",), b=0.5, c=0.2))


def test_a_misspelt_column_is_named():
    with pytest.raises(UserError, match=r"no field 'topics'.*'topic'"):
        Bank.of(2, topics=["a", "b"])
