"""What every chart is drawn with: one look, and one way to a Matplotlib figure or to SVG."""

import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from io import BytesIO
from threading import RLock
from typing import Any

import matplotlib
from cycler import cycler
from lxml import etree
from matplotlib.figure import Figure

BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY = "#0072b2", "#d55e00", "#009e73", "#e69f00", "#cc79a7", "#56b4e9"
COLOURS = BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY
"""Okabe and Ito's (2008), which people with any common colour blindness tell apart."""
MARKERS = "os^Dv<"
"""So that colour is never the only difference."""
INK, GREY, FAINT = "#1f2a2c", "#66757a", "#e3e8e9"

_LOOK: dict[Any, Any] = {
    "axes.edgecolor": GREY,
    "axes.labelcolor": INK,
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10,
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "font.size": 9,
    "grid.color": FAINT,
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "tailorcat",
    "text.color": INK,
    "text.parse_math": False,  # Labels hold users' words, such as "$5 and $10".
    "xtick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.color": GREY,
    "ytick.labelcolor": INK,
}
_ONE_AT_A_TIME = RLock()
"""Matplotlib's settings are global, and the server draws from several threads."""


@contextmanager
def _drawing() -> Iterator[None]:
    with _ONE_AT_A_TIME, matplotlib.rc_context(_LOOK), warnings.catch_warnings():
        # Text in an SVG is set by the browser, which has fonts for scripts that Matplotlib's own lacks.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def label(words: str, most: int = 24) -> str:
    """Users' words as a chart can hold them."""
    shown = "".join(letter if letter.isprintable() else " " for letter in words)
    return shown if len(shown) <= most else shown[: most - 1] + "…"


class Picture(Figure):
    """A figure that a notebook shows although pyplot does not manage it."""

    def _repr_png_(self) -> bytes:
        file = BytesIO()
        with _drawing():
            self.savefig(file, format="png", dpi=110)
        return file.getvalue()


@dataclass(frozen=True)
class Chart:
    """Nothing is drawn until it is asked for."""

    name: str
    """What `plot` calls it."""
    title: str
    caption: str
    """What it shows and how to read it. It also stands in for the picture with a screen reader."""
    draw: Callable[[Figure], object]
    size: tuple[float, float] = (7.0, 3.6)
    """In inches."""

    def figure(self, *, titled: bool = True) -> Figure:
        with _drawing():
            figure = Picture(self.size, layout="constrained")
            self.draw(figure)
            if titled:
                figure.suptitle(label(self.title, 80), x=0.01, ha="left", fontweight="bold")
        return figure

    def svg(self) -> str:
        """An element to put in a page. It has no style sheet or style attribute, which a strict policy forbids."""
        file = BytesIO()
        with _drawing():
            self.figure(titled=False).savefig(file, format="svg", metadata=dict.fromkeys(_METADATA))
        root = etree.fromstring(file.getvalue(), etree.XMLParser(remove_blank_text=True, remove_comments=True))
        etree.strip_elements(root, "{*}style")
        for element in root.iter():
            if str(element.tag).endswith("}g"):
                element.attrib.pop("id", None)
            for name in {"d", "x", "y"}.intersection(element.keys()):
                element.set(name, _SPARE_DIGITS.sub("", " ".join(element.get(name, "").split())))
            for name, value in _DECLARATION.findall(element.attrib.pop("style", "")):
                element.set(name, value)
        root.attrib.update({"role": "img", "aria-label": label(f"{self.title}. {self.caption}", 600)})
        root.attrib.update({"class": "chart", "stroke-linejoin": "round"})
        return etree.tostring(root, encoding="unicode")


_METADATA = "Creator", "Date", "Format", "Type"
_SPARE_DIGITS = re.compile(r"(?<=\.\d\d)\d+")
_DECLARATION = re.compile(r"([a-z-]+): *([^;]+)")
