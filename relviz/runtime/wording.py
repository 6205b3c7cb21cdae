"""Small pieces of sentences, and users' values as text."""

from collections.abc import Hashable
from typing import Any


def counted(number: int, noun: str) -> str:
    """Such as "1 row" or "1,200 rows"."""
    return f"{number:,} {noun}{'s' * (number != 1)}"


def percent(share: float) -> str:
    """Such as "9%" or "0.3%". Only none is 0%, and only all is 100%."""
    if 0.995 <= share < 1:
        return ">99%"
    return f"{100 * share:.1g}%" if 0 < share < 0.01 else f"{share:.0%}"


def text(name: object) -> str:
    """A name as every picture, page and export writes it. A tuple's parts are set off by "/"."""
    return " / ".join(map(text, name)) if isinstance(name, tuple) else str(name)


def texts(names: Any) -> list[str]:
    # For an array or an index, `tolist` is far quicker than iterating.
    return list(map(text, names.tolist() if hasattr(names, "tolist") else names))


def printable(name: object) -> str:
    """`name` on one line, with a space for each control character."""
    return "".join(c if c.isprintable() else " " for c in text(name))


def countable(value: object) -> Hashable:
    """`value`, or its text if it is a list or the like, which cannot be a key."""
    return value if isinstance(value, Hashable) else str(value)


def a_table(rows: int, columns: int) -> str:
    """With the article that its size takes when read aloud, as in "an 18 × 14 table"."""
    first = f"{rows:,}".partition(",")[0]
    article = "an" if first[0] == "8" or first in ("11", "18") else "a"
    return f"{article} {rows:,} × {columns:,} table"
