from functools import cache

import pytest

import edgegauge as eg
from tests.report.examples import HOSTILE, LONG, result_of, settled


@pytest.fixture(scope="session")
def report_of(tmp_path_factory):
    """From a kind of result to its report's path."""

    @cache
    def written(kind):
        return eg.write_report(result_of(kind), tmp_path_factory.mktemp(kind), name=LONG, rival_name=HOSTILE)

    return written


@pytest.fixture(scope="module")
def tab(browser):
    return browser.new_context(permissions=["clipboard-read", "clipboard-write"], locale="en-US").new_page()


@pytest.fixture
def visit(tab):
    """Open a report. Any error, dialog, breach of its policy or request for another file fails the test."""
    faults = []
    listeners = {
        "pageerror": lambda error: faults.append(error),
        "dialog": lambda dialog: faults.append(dialog.dismiss()),
        "console": lambda message: message.type == "error" and faults.append(message.text),
        "request": lambda request: (
            request.url.startswith("data:") or request.is_navigation_request() or faults.append(request.url)
        ),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)

    def opened(path, width=1280, height=800):
        tab.set_viewport_size({"width": width, "height": height})
        tab.emulate_media(media="screen", color_scheme="light")
        tab.goto(path.as_uri())
        return settled(tab)

    yield opened
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert not faults
