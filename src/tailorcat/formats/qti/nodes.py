"""QTI's elements under one spelling: `m:math` is `math`, and `qti-item-body` and `itemBody` are `itembody`."""

import re
from collections import defaultdict
from collections.abc import Callable
from functools import lru_cache

from tailorcat.formats.markup import Element


def _name_of(tag: object) -> str:
    local = str(tag).rpartition("}")[2].lower()
    return local[4:].replace("-", "") if local.startswith("qti-") else local


name_of: Callable[..., str] = lru_cache(maxsize=2048)(_name_of)


@lru_cache
def _hyphenated(name: str) -> str:
    return re.sub("[A-Z]", lambda capital: f"-{capital[0].lower()}", name)


def attribute(element: Element, name: str, default: str = "") -> str:
    """`name` is spelt as in QTI 2."""
    return (element.get(name) or element.get(_hyphenated(name)) or default).strip()


def is_on(value: str | None) -> bool:
    return value is not None and value.strip().lower() in ("true", "yes", "1")


def words(element: Element) -> str:
    return (element.text or "").strip()


def children(element: Element, *names: str) -> list[Element]:
    return [child for child in element if name_of(child.tag) in names]


class Index(defaultdict[str, list[Element]]):
    """An element and all within it, by name. One pass is much quicker than a search for each name."""

    def __init__(self, root: Element) -> None:
        super().__init__(list)
        for element in root.iter():
            self[name_of(element.tag)].append(element)
