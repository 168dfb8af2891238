import pandas as pd
import pytest
from table_files import text_file

from tailorcat import UserError, read_bank


@pytest.mark.parametrize(
    "text",
    [
        "item,a,b,c,d\nx,2,0.5,0.2,0.9",
        "ITEM,A,B,C,D\nx,2,0.5,0.2,0.9",
        "item;a;b;c;d;D\nx;1,175;0,5;0,2;0,9;1,702",
        '"","a1","d","g","u"\n"x",2,-1,0.2,0.9',
        '"","a","b","g","u"\n"x",2,0.5,0.2,0.9',
        '"","items.a1","items.d","items.g","items.u","means","F1"\n"x",2,-1,0.2,0.9,0,1',
        "text,A,B,answer,irt_a,irt_b,irt_c,irt_d,irt_scale\nQ?,p,q,A,1.175,0.5,0.2,0.9,1.702",
        "label,difficulty,discrimination,guessing,upper\ny,-1,1,0,1\nx,0.5,2,0.2,0.9",
        "2.0e+00 5.0e-01 2.0e-01 9.0e-01\n2.0e+00 5.0e-01 2.0e-01 9.0e-01",
        ",0,1,2,3,4\n0,2,0.5,0.2,0.9,0.0",
    ],
)
def test_one_curve_however_it_is_written(tmp_path, text):
    item = read_bank(text_file(tmp_path, text)).items[-1]
    assert (item.a, item.b, item.c, item.d) == pytest.approx((2, 0.5, 0.2, 0.9), abs=2e-4)


def test_capital_d_is_the_metric(tmp_path):
    for header in "item,a,b,D", "ITEM,A,B,D":
        [item] = read_bank(text_file(tmp_path, f"{header}\nx,1,0,1.702"))
        assert (item.a, item.d) == (1.702, None)


def test_row_names_are_ids():
    assert read_bank(pd.DataFrame({"b": [0.0, 1.0]}, index=["x", "y"])).ids == ("x", "y")


def test_classical_statistics_and_strata(tmp_path):
    text = "item,p value,item-total,local_discrimination,stratum,position\nx,62%,.41,1.2,3,1"
    [item] = read_bank(text_file(tmp_path, text))
    assert (item.p_value, item.item_total, item.local_discrimination, item.stratum, item.position) == (
        0.62,
        0.41,
        1.2,
        3,
        1,
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("item,a,d\nx,2,0.9", "intercept or an upper asymptote"),
        ("item,a1,b,d\nx,2,0,0.9", "intercept or an upper asymptote"),
        ("item,a,a1,b\nx,2,1,0", "two ways"),
        ("item,a1,a2,d\nx,2,1,0", "several dimensions"),
        ("item,a,b1,b2\nx,2,1,2", "partial credit"),
        ("item,difficulty,discrimination\nx,0.6,0.3", "IRT b or the share"),
        ("item,a,b,d\nx,1,0,1.702", "irt_d must be a number from 0 to 1"),
        ("item,a,b,c,d\nx,1,0,0.5,0.4", "below its upper"),
        ("item,a1,d\nx,0,1", "discrimination is 0"),
        ("item,a,b\nx,1,inf", "irt_b must be a number"),
        ("item,a,b\nx,1,NA", "no difficulty parameter"),
        ("item,stratum\nx,1.5", "whole number"),
        ("text,A,B,answer,steps_down\nQ?,p,q,A,1 2 3", "each of its 2 options"),
    ],
)
def test_refusals(tmp_path, text, message):
    with pytest.raises(UserError, match=message):
        read_bank(text_file(tmp_path, text))
