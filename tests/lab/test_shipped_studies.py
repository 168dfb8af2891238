"""Every shipped and example study runs, in a shrunken form."""

import re
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import made_up
import numpy as np
import pytest

import tailorcat
from tailorcat.lab.studies.tables import locate
from tailorcat.methods.plan import METHODS

ROOT = Path(__file__).parents[2]
SHIPPED = sorted((Path(tailorcat.__file__).parent / "data" / "studies").glob("*.toml"))
EXAMPLES = sorted((ROOT / "examples" / "studies").glob("*.toml"))


@pytest.fixture
def shrunken(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def rows(path, persons):
        text = re.sub(r"(?m)^replications = .*", "replications = 2", path.read_text("utf-8"))
        Path("small.toml").write_text(re.sub(r"(?m)^persons = .*", f"persons = {persons}", text), "utf-8")
        with ThreadPoolExecutor(1) as executor:
            return tailorcat.study("small.toml", executor=executor).rows()

    return rows


def methods_in(path):
    return {
        str(name) for table in tomllib.loads(path.read_text("utf-8"))["method"] for name in np.ravel(table["method"])
    }


@pytest.mark.parametrize("path", SHIPPED + EXAMPLES, ids=lambda path: path.stem)
def test_it_gives_figures_for_every_method_that_it_names(path, shrunken):
    made_up.exam_files(60, 100)
    assert {row["engine"] for row in shrunken(path, 15) if row["estimate"] is not None} == methods_in(path)


def test_each_is_found_by_name_and_named_in_the_manual_and_no_method_is_left_out():
    page = (ROOT / "docs" / "choosing.md").read_text("utf-8")
    for path in SHIPPED:
        assert locate(path.stem).samefile(path)
        assert f"tailorcat study {path.stem}" in page
    assert set().union(*map(methods_in, SHIPPED)) == set(METHODS)


def test_figure_1_has_the_shape_that_weiss_draws(shrunken):
    found = {(row["method"], row["ability"]): row["estimate"] for row in shrunken(locate("figure1"), 200)}

    def lead(*abilities):
        return sum(found["peaked", each] - found["stradaptive", each] for each in abilities)

    assert lead(-0.25, 0, 0.25) > 0 > max(lead(-2, -1.75, -1.5), lead(1.5, 1.75, 2))
