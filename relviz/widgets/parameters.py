"""Views whose traits and controls are made from a table of methods."""

from collections.abc import Mapping
from concurrent.futures import Future
from threading import get_ident
from typing import Any

import traitlets

from relviz.core.methods import Method, Parameter, find_method
from relviz.widgets.base import View, sent


class MethodView(View):
    """A view with the trait `method`, and one trait for each parameter of the methods in `table`.

    Whenever `settings` changes, `_solve` runs on the worker, and the newest request wins. If it
    fails or is stopped, the traits go back to those of the result that is still shown.
    """

    method = traitlets.Unicode().tag(sync=True)
    _methods = sent()

    def __init__(
        self, table: Mapping[str, Method], method: str, settings: Mapping[str, Any], **traits: Any
    ) -> None:
        self._table = table
        self._adopter: int | None = None
        self._newest: Future[Any] | None = None
        parameters = {p.name: p for entry in table.values() for p in entry.parameters}
        chosen = find_method(table, method)
        # Methods may share a parameter, each with a default of its own. These were the last used.
        self._defaults = {name: p.default for name, p in parameters.items()} | chosen.settings({})
        values = self._defaults | chosen.settings(settings)
        # A function cannot travel to the page.
        self.add_traits(
            **{
                name: traitlets.Any().tag(**({} if p.kind == "function" else {"sync": True}))
                for name, p in parameters.items()
            }
        )
        for name, value in values.items():
            setattr(self, name, value)
        super().__init__(method=method, _methods=list(map(_described, table.values())), **traits)
        self._in_force = {"method": method} | self.settings
        self._register_validator(MethodView._checked_setting, ["method", *parameters])
        self.observe(self._setting_changed, ["method", *parameters])

    @property
    def settings(self) -> dict[str, Any]:
        """The current method's parameters, with their values."""
        return self._settings_of(self.method)

    def _pop_traits(self, options: dict[str, Any]) -> dict[str, Any]:
        """Take the view's own traits out of `options`, which leaves the method's parameters."""
        return {name: options.pop(name) for name in list(options) if name in self.trait_names()}

    def _settings_of(self, method: str) -> dict[str, Any]:
        return {p.name: getattr(self, p.name) for p in self._table[method].parameters}

    def _solve(self, method: str, settings: dict[str, Any]) -> None:
        """Compute and show a result."""
        raise NotImplementedError

    def _adopt(self, **traits: Any) -> None:
        """Set traits to match what is shown, without asking for more work."""
        if "method" in traits:
            self._in_force = traits
        self._adopter = get_ident()
        try:
            for name, value in traits.items():
                if self.has_trait(name):
                    setattr(self, name, value)
        finally:
            self._adopter = None

    @property
    def _is_adopting(self) -> bool:
        return self._adopter == get_ident()

    def _checked_setting(self, proposal: Any) -> Any:
        name, value = proposal.trait.name, proposal.value
        if name == "method":
            return find_method(self._table, value).name
        methods = (self._table[self.method], *self._table.values())
        return next(p for entry in methods for p in entry.parameters if p.name == name).check(value)

    def _setting_changed(self, change: Any) -> None:
        if change.name == "method":  # a parameter that was left alone takes its new default
            for name, default in self._table[change.new].settings({}).items():
                if getattr(self, name) == self._defaults[name]:
                    setattr(self, name, default)
                self._defaults[name] = default
        if not self._is_adopting and (change.name == "method" or change.name in self.settings):
            self._solve_soon()

    def _solve_soon(self) -> None:
        self._newest = self._submit(self._solve_current, "solve")
        self._newest.add_done_callback(self._solved)

    def _solve_current(self) -> None:
        method = self.method
        settings = self._settings_of(method)
        self._solve(method, settings)
        self._in_force = {"method": method} | settings

    def _solved(self, outcome: Future[Any]) -> None:
        if outcome is self._newest and outcome.exception():
            self._adopt(**self._in_force)


def _described(method: Method) -> dict[str, Any]:
    def control(parameter: Parameter) -> dict[str, Any]:
        fields = ("name", "kind", "default", "help", "words", "slider")
        return {field: getattr(parameter, field) for field in fields}

    controls = [control(p) for p in method.parameters if p.kind != "function"]
    return {"name": method.name, "help": method.help, "parameters": controls}
