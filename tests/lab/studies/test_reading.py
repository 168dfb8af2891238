import re

import pytest

from tailorcat import UserError
from tailorcat.lab.studies import tables
from tailorcat.lab.studies.reading import read_study

METHOD = "\n[[method]]\nmethod = 'fixed'\n"


def read(folder, text, encoding="utf-8"):
    (folder / "s.toml").write_text(text, encoding)
    (folder / "r.csv").write_text("person,q1,q2\np,1,0\nq,0,1\nr,,\n")
    return read_study(folder / "s.toml")[0]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "no method to try"),
        ("title = oops", "not valid TOML: Invalid value (at line 1, column 9)"),
        ("replication = 3" + METHOD, "Did you mean 'replications'?"),
        ("method = 'irt'", "Write [[method]]"),
        ("measures = ['validty']" + METHOD, "Did you mean 'validity'?"),
        ("measures = ['classification']" + METHOD, "needs a pass mark"),
        ("baseline = 'fixd'" + METHOD, "Did you mean 'fixed'?"),
        (METHOD + "seed = 1", "[[method]] 1: seed is for the whole study"),
        (METHOD + METHOD + "lenght = 3", "[[method]] 2: There is no setting 'lenght' here. Did you mean 'length'?"),
        (METHOD + "length = [5, 0]", "length must be at least 1"),
        (METHOD + "length = []", "a list of different values"),
        (METHOD + "strata = 5", "strata is a setting of stradaptive"),
        (METHOD + "score = 'scores.1'", "fixed gives no 'scores.1'"),
        (METHOD + "topics = {x = 1}", "no items on the topic 'x'"),
        ("method = {method = 'stradaptive', chance = 0.2, score = 'scores.11'}", "Use scores.1 to scores.10"),
        ("method = {method = 'stradaptive', chance = 0.2, detail = 'verdict'}", "not one number a person"),
        ("bank.blind = true\nmethod.method = 'irt'", "irt needs item statistics"),
        ("bank.b = 'norml(0, 1)'" + METHOD, "Did you mean 'normal'?"),
        ("bank.c = 2" + METHOD, "c cannot be '2'"),
        ("bank.a = 'nan'" + METHOD, "a cannot be 'nan'"),
        ("bank.file = 'none.csv'" + METHOD, "none.csv"),
        ("bank = {file = 'r.csv', items = 3}" + METHOD, "items is for a generated bank"),
        ("population.abilities = [1, 2]" + METHOD, "must look like '-3 to 3 by 0.5'"),
        ("population.abilities = '-3 to 3 by 0.01'" + METHOD, "101 abilities"),
        ("population = {abilities = '-3 to 3 by 1', persons = 200000}" + METHOD, "1,000,000 persons"),
        ("population.persons = 900000\nmethod.method = 'tailor'", "past the limit"),
        ("population.persons = 900000" + METHOD + "length = 200", "100,000,000 answers"),
        (f"bank.items = {[*range(1, 60)]}{METHOD}length = {[*range(1, 60)]}", "2,000 conditions"),
        (f"replications = 10000{METHOD}length = {[*range(1, 60)]}", "200,000 cells"),
        ("replay = {responses = 'r.csv', persons = 3}" + METHOD, "2 people with answers, too few for 3"),
        ("replay = {responses = 'r.csv', items = 'given'}" + METHOD, "needs a bank"),
        ("measures = 'retest'\nreplay.responses = 'r.csv'" + METHOD, "needs simulated people"),
        ("bank.items = 5\nreplay.responses = 'r.csv'" + METHOD, "replays or simulates"),
    ],
    ids=lambda text: text[:30],
)
def test_mistakes_are_named_before_any_work(tmp_path, text, said):
    with pytest.raises(UserError, match=rf"^s\.toml.*{re.escape(said)}"):
        read(tmp_path, text)


def test_lists_are_crossed_and_every_variant_has_its_own_label(tmp_path):
    text = "bank.items = [20, 30]\n[[method]]\nmethod = ['irt', 'fixed']\nlength = [3, 4]" + METHOD
    labels = [each.method.label for each in read(tmp_path, text, "utf-8-sig").conditions]
    assert labels == 2 * ["irt, length 3", "irt, length 4", "fixed 1, length 3", "fixed 1, length 4", "fixed 2"]


def test_the_digest_follows_the_data(tmp_path):
    digests = set()
    for b in (0, 0, 1):
        (tmp_path / "bank.csv").write_text(f"item,a,b\nx,1,{b}\ny,1,2\n")
        digests.add(read(tmp_path, "bank.file = 'bank.csv'" + METHOD).digest)
    assert len(digests) == 2


def test_a_bare_name_finds_a_shipped_study(tmp_path, monkeypatch):
    (shipped := tmp_path / "shipped").mkdir()
    (shipped / "strata.toml").write_text("bank.file = 'weiss1973_pool.csv'" + METHOD)
    monkeypatch.setattr(tables, "SHIPPED", shipped)
    assert read_study(tables.locate("strata"))[0].situations[0].source.n_items == 229
    with pytest.raises(UserError, match="Did you mean 'strata'"):
        tables.locate("stratta")


def test_the_manual_s_first_example_reads(tmp_path):
    manual = (tables.SHIPPED.parents[3] / "docs" / "studies.md").read_text("utf-8")
    assert len(read(tmp_path, manual.split("```toml")[1].split("\n", 1)[1].split("```")[0]).conditions) == 8
