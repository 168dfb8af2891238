import pytest

from tailorcat.questions.maths import BadLatex, Formula, mathml, split


@pytest.mark.parametrize(
    ("words", "found"),
    [
        ("$5 and $10", []),
        ("$5-$10", []),
        ("5$, 10$ or 20$", []),
        ("$a=$b; cd $HOME/$USER", []),
        ("10$^2$ of H$_2$O, $x=$ 5", [("^2", False), ("_2", False), ("x=", False)]),
        (r"\$x\$ and \( never closed", []),
        ("$x$ costs $5", [("x", False)]),
        (r"\(a\) and \[b\]", [("a", False), ("b", True)]),
        ("so $$a$$ and\n$$b$$", [("a", False), ("b", True)]),
    ],
)
def test_where_the_formulas_are(words, found):
    parts = list(split(words))
    assert [(part.latex, part.display) for part in parts if isinstance(part, Formula)] == found
    assert "".join(getattr(part, "source", part) for part in parts) == words


@pytest.mark.parametrize(
    ("latex", "reason"),
    [
        (r"\fraq{1}{2}", "fraq"),
        ("x" * 2001, "2,000 characters"),
        ("{" * 201 + "}" * 201, "200 levels"),
        (r"\def\a{\a\a}\a", "cannot be defined"),
    ],
)
def test_formulas_that_cannot_be_typeset(latex, reason):
    with pytest.raises(BadLatex, match=reason):
        mathml(Formula("", latex, False))
