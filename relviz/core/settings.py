"""The settings that a result or a bundled set brings along."""

from collections.abc import Mapping
from typing import Any

from relviz.core.methods import Method

Table = Mapping[str, Method]
Choice = tuple[str, dict[str, Any]]  # a method's name, and settings for it


def default_method(table: Table) -> str:
    return next(iter(table))


def stored_in(result: Any) -> dict[str, Any]:
    """A result's method and settings, in the form of `Relation.settings`."""
    return {"method": result.method, **result.settings}


def overridden(
    table: Table, stored: Mapping[str, Any], method: str | None, given: Mapping[str, Any]
) -> Choice:
    """`given` on top of the `stored` settings, unless `method` names another than theirs.

    What was stored by no method of the table, such as clusters given by hand, gets the default.
    """
    own = stored["method"] if stored.get("method") in table else default_method(table)
    if method is not None and method != own:
        return method, dict(given)
    kept = {p.name: stored[p.name] for p in table[own].parameters if p.name in stored}
    return own, {**kept, **given}


def settings_shown(table: Table, result: Any) -> Choice:
    """What a view's controls show for a result."""
    method, settings = overridden(table, stored_in(result), None, {})
    return method, {p.name: settings.get(p.name, p.default) for p in table[method].parameters}


def as_keywords(method: Method, settings: Mapping[str, Any]) -> str:
    """Python for a method and those settings that are not its defaults. Functions go by name."""
    defaults = method.settings({})
    changed = (
        f"{name}={name if callable(value) else repr(value)}"
        for name, value in settings.items()
        if value != defaults[name]
    )
    return ", ".join([f"method={method.name!r}", *changed])
