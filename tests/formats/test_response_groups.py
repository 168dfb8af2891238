import numpy as np
import pandas as pd
import pytest

from tailorcat import UserError, read_responses


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "answers.csv").write_text(text.replace("|", "\n"))
        return read_responses(tmp_path / "answers.csv", **options)

    return read


@pytest.mark.parametrize(
    ("text", "options", "groups"),
    [
        ("person,Group,q1,q2|a,F,1,0|b,f. ,0,1|c,M,1,1", {}, ["F", "F", "M"]),
        ("person,group,q1,q2|a,F,1,0|b,F,0,1|c,F,1,1", {}, ["F", "F", "F"]),
        ("group,q1,q2|north,1,0|NA,0,1|south,1,1", {}, ["north", "", "south"]),
        ("person,q1,q2,group|a,1,0,1|b,0,1,2|c,1,1,1", {}, ["1", "2", "1"]),
        ("person,q1,sex,q2|a,1,0,0|b,0,1,1|c,1,1,1", {"group": "Sex"}, ["0", "1", "1"]),
        ("person,group,q1,q2|a,F,A,B|b,M,B,B|c,F,A,C", {"key": ["A", "B"]}, ["F", "M", "F"]),
        ("person,group,q1,q2|a,A,A,B|b,B,B,B|c,A,A,C", {"key": {"q1": "A", "q2": "B"}}, ["A", "B", "A"]),
        ("person,item,score,group|a,q1,1,x|b,q1,0,|a,q2,1,|b,q2,1,y|c,q1,0,", {}, ["x", "y", ""]),
        ("person,item,score,group|a,q1,1,x|a,q2,0,y", {}, None),
        ("person,q1,q2|a,1,0", {}, None),
        ("person,q1,q2|a,1,0|b,0,0", {"group": {"b": "x"}}, ["", "x"]),
    ],
)
def test_groups_are_read_and_are_not_items(read, text, options, groups):
    found = read(text, **options)
    assert (found.groups, list(found.item_ids)) == (groups, ["q1", "q2"])


def test_an_item_may_be_called_group(read):
    found = read("person,herd,group|a,1,0|b,0,1|c,1,1")
    assert (found.groups, found.item_ids) == (None, ["herd", "group"])
    assert "--group=group" in found.notes[0]


def test_frames_and_arrays():
    frame = pd.DataFrame({"q1": [1, 0, 1], "group": ["x", None, "y"], "q2": [0, 1, 1]})
    assert read_responses(frame).groups == ["x", "", "y"]
    assert read_responses(np.eye(3), group=frame["group"]).groups == ["x", "", "y"]
    assert read_responses(np.eye(3), group=np.array([1, np.nan, 2])).groups == ["1", "", "2"]


def test_mistakes_are_named(read):
    with pytest.raises(UserError, match="no column 'sx'"):
        read("person,sex,q1|a,F,1", group="sx")
    with pytest.raises(UserError, match="in two groups"):
        read("person,item,score,sex|a,q1,1,x|a,q2,0,y", group="sex")
    with pytest.raises(UserError, match="2 entries for 3 persons"):
        read_responses(np.eye(3), group=["a", "b"])
    with pytest.raises(UserError, match="An array has no column"):
        read_responses(np.eye(3), group="sex")
