"""The grading page, served by the real command and driven in Chromium."""

import json
import os
import re
import shutil
import subprocess
import sys
from http.client import HTTPConnection
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

import edgegauge as eg
from tests.helpers import save


@pytest.fixture(scope="module")
def browser():
    found = os.environ.get("EDGEGAUGE_CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=found, args=["--disable-background-networking", "--disable-component-update"]
        )


@pytest.fixture
def serve(tmp_path):
    processes = []

    def start(*arguments):
        command = [
            sys.executable,
            "-m",
            "edgegauge",
            "grade",
            *arguments,
            "--out",
            "grades.json",
            "--no-browser",
            "--json",
        ]
        process = subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        processes.append(process)
        address = next(found[0] for line in process.stderr if (found := re.search(r"http://127\.0\.0\.1:\S+", line)))
        return SimpleNamespace(process=process, address=address)

    yield start
    for process in processes:
        process.kill()
        process.communicate()


def stored(tmp_path):
    return json.loads((tmp_path / "grades.json").read_text())["grades"]


def answer(page, keys, count):
    for key in [*keys, "Enter"]:
        page.keyboard.press(key)
    expect(page.locator("#count")).to_contain_text(f"{count} graded")


def open_page(browser, address, method):
    page = browser.new_page()
    page.goto(address)
    expect(page.locator(".view").first).to_be_visible()
    page.click(f"[data-method={method}]")
    expect(page.locator(f"[data-method={method}]")).to_have_attribute("aria-current", "true")
    return page


@pytest.mark.parametrize(
    ("method", "keys", "expected"),
    [
        ("absolute", ["7", "ArrowRight"], 0.75),
        ("relative", ["2", "1", "4"], [1, 0, 3, 2]),
        ("threshold", ["2", "ArrowRight"], 2),
    ],
)
def test_each_mode_ends_in_a_weights_file(browser, serve, tmp_path, method, keys, expected):
    server = serve()
    page, requested = open_page(browser, server.address, method), []
    page.on("request", lambda request: requested.append(urlsplit(request.url).netloc))
    for count in range(1, 7):
        answer(page, keys, count)
        assert [record["answer"] for record in stored(tmp_path)] == [expected] * count
    page.wait_for_function("() => [...document.images].every((image) => image.naturalWidth === 64)")
    page.click("#finish")
    expect(page.locator("#done")).to_contain_text("grades-weights.json")
    printed = json.loads(server.process.communicate(timeout=30)[0])
    assert server.process.returncode == 0
    assert eg.score([[1]], [[1]], weights=tmp_path / "grades-weights.json").settings.weights == pytest.approx(
        printed["weights"]
    )
    assert eg.fit(tmp_path / "grades.json", method).weights == pytest.approx(printed["weights"])
    assert set(requested) == {urlsplit(server.address).netloc}


def test_a_killed_server_resumes_on_the_users_images(browser, serve, tmp_path):
    made = eg.scene("clutter", size=(150, 220), blur=1, snr=5)
    save(tmp_path / "images/a.png", made.image)
    save(tmp_path / "truth/a.png", made.truth)
    server = serve("images", "truth")
    page = open_page(browser, server.address, "absolute")
    for count in (1, 2, 3):
        answer(page, [str(count)], count)
    page.keyboard.press("u")
    expect(page.locator("#count")).to_contain_text("2 graded")
    with page.expect_response(re.compile("/answer/")):
        page.keyboard.press("s")
    server.process.kill()
    server.process.wait()
    page.click("#submit")
    expect(page.locator("#trouble")).to_contain_text("not saved")
    answer(open_page(browser, serve("images", "truth").address, "absolute"), ["9"], 3)
    assert [record["answer"] for record in stored(tmp_path)] == [0.1, 0.2, None, 0.9]


def test_strangers_can_neither_read_nor_write(serve, tmp_path, cli):
    address = urlsplit(serve().address)

    def call(path, body=None, query=address.query, **headers):
        connection = HTTPConnection(address.netloc)
        connection.request(
            "POST" if body else "GET", f"{path}?{query}", body, {"Content-Type": "application/json", **headers}
        )
        response = connection.getresponse()
        return response.status, response.read()

    task = json.loads(call("/state")[1])["task"]["name"]
    for path, body in (
        ("/", None),
        ("/state", None),
        (f"/picture/{task}/image", None),
        (f"/answer/{task}", '{"answer": 1}'),
    ):
        assert call(path, body, query="")[0] == call(path, body, query="token=%C3%A9")[0] == 403
        assert call(path, body, Origin="http://other.example")[0] == 403
        assert call(path, body, Host="other.example")[0] == 400
    assert call(f"/picture/{task}/..%2Fgrades.json")[0] == 404
    assert call(f"/answer/{task}", '{"answer": 99}')[0] == 400
    assert not (tmp_path / "grades.json").exists()
    assert call(f"/answer/{task}", '{"answer": 1}')[0] == 200
    assert "another edgegauge grade" in cli("grade", "--out", "grades.json", "--no-browser", status=2).err


def test_a_file_of_something_else_is_left_alone(cli, tmp_path):
    (tmp_path / "notes.json").write_text("{}")
    assert "not an edgegauge grades file" in cli("grade", "--out", "notes.json", "--no-browser", status=2).err
    assert (tmp_path / "notes.json").read_text() == "{}"
