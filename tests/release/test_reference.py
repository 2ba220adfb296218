import dataclasses
import inspect

import pytest

from docs import build_reference
from edgegauge.core.results import Result

PUBLIC = build_reference.public()


def test_the_reference_page_is_current():
    assert build_reference.PAGE.read_text("utf-8") == build_reference.page(), "run: make reference"


@pytest.mark.parametrize("name", PUBLIC)
def test_every_parameter_and_attribute_is_documented(name):
    item = PUBLIC[name]
    about = build_reference.parsed(item)
    bases = [base for base in getattr(item, "__bases__", ()) if base in PUBLIC.values()]
    entries = [*about.params, *(entry for base in bases for entry in build_reference.parsed(base).params)]
    described = {part.strip(" *") for entry in entries if entry.description for part in entry.arg_name.split(",")}
    if dataclasses.is_dataclass(item):
        expected = {*(field.name for field in dataclasses.fields(item)), *getattr(item, "derived", ())}
    elif issubclass(item, dict | tuple | Exception) if inspect.isclass(item) else False:
        expected = set(getattr(item, "__annotations__", ()))
    else:
        expected = set(inspect.signature(item).parameters)
    assert {entry for entry in expected if not entry.startswith("_")} <= described
    if inspect.isfunction(item):
        assert described <= expected
        assert about.many_returns
        assert "Examples\n--------" in inspect.getdoc(item)


@pytest.mark.parametrize(
    "name", [name for name, item in PUBLIC.items() if inspect.isclass(item) and issubclass(item, Result)]
)
def test_no_result_lets_dataclass_decide_its_equality(name):
    assert PUBLIC[name].__eq__ is Result.__eq__
