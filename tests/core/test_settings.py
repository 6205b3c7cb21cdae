import pytest

from relviz.core.settings import as_keywords, overridden
from relviz.relations.methods import METHODS

ROUGH = {"method": "rough", "exponent": 3, "empty": "apart"}


@pytest.mark.parametrize(
    ("stored", "method", "given", "expected"),
    [
        ({}, None, {"k": 2}, ("blocks", {"k": 2})),
        (ROUGH, None, {"exponent": 1}, ("rough", {"exponent": 1, "empty": "apart"})),
        (ROUGH, "rough", {}, ("rough", {"exponent": 3, "empty": "apart"})),
        (ROUGH, "blocks", {"k": 2}, ("blocks", {"k": 2})),
        (ROUGH, "misspelt", {}, ("misspelt", {})),
        ({"method": "given", "k": 2, "mine": 1}, None, {}, ("blocks", {"k": 2})),
    ],
)
def test_stored_settings_hold_for_their_own_method(stored, method, given, expected):
    assert overridden(METHODS, stored, method, given) == expected


def test_only_changed_settings_are_spelt():
    settings = METHODS["rough"].settings({"empty": "apart", "conversion": abs})
    spelt = as_keywords(METHODS["rough"], settings)
    assert spelt == "method='rough', empty='apart', conversion=conversion"
