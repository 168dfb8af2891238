import subprocess
import sys

import pytest

from tailorcat.errors import UserError
from tailorcat.methods.plan import Plan


def test_text_gives_the_same_plan_as_values():
    assert Plan.of(method="FIXED", length="12", arrival="one_by_one") == Plan.of(
        method="fixed", length=12, arrival="one-by-one"
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"length": 0}, "at least 1"),
        ({"length": "2.5"}, "whole number"),
        ({"length": True}, "whole number"),
        ({"seed": "nan"}, "whole number"),
        ({"method": "taylor"}, "Did you mean 'tailor'"),
        ({"levels": "A=0, B=35, B=60"}, "levels names 'B' twice"),
        ({"topics": "verbs=60, nouns=20, verbs =20"}, "topics names 'verbs' twice"),
        ({"lenght": 5}, "Did you mean 'length'"),
        ({"method": "tailor", "form": "peaked"}, "setting of fixed, not of tailor"),
    ],
)
def test_a_mistake_is_named(options, message):
    with pytest.raises(UserError, match=message):
        Plan.of(**options)


def test_the_command_line_loads_nothing_heavy_before_it_has_work():
    code = "import sys, tailorcat.cli.app; print(*{'numpy', 'scipy', 'django', 'matplotlib'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""
