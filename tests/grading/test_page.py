"""The grading page, driven in Chromium."""

import json
import re
import subprocess
import sys
import threading
from http.client import HTTPConnection
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect
from werkzeug.serving import make_server

import edgegauge as eg
from edgegauge.grading import session as sessions
from edgegauge.grading.app import make_app
from tests.helpers import THESIS, save

WAIT_MS = 50_000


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


@pytest.fixture
def open_tab(browser):
    contexts, faults = [], []

    def open_one(address, method, width=1280, height=720, scale=1):
        contexts.append(browser.new_context(viewport={"width": width, "height": height}, device_scale_factor=scale))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.goto(address)
        expect(page.locator(".view").first).to_be_visible(timeout=WAIT_MS)
        switch(page, method)
        return page

    yield open_one
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def host(start_session):
    """Serve a session from this process, which is far quicker than the command. Gives its address."""
    servers = []

    def start(*tasks):
        servers.append(make_server("127.0.0.1", 0, make_app(start_session(*tasks), "key", lambda: None), threaded=True))
        threading.Thread(target=servers[-1].serve_forever, args=[0.02], daemon=True).start()
        return f"http://127.0.0.1:{servers[-1].port}/?token=key"

    yield start
    for server in servers:
        server.shutdown()


@pytest.fixture
def stored(tmp_path):
    path = tmp_path / "grades.json"
    return lambda: [record["answer"] for record in json.loads(path.read_text())["grades"]] if path.exists() else []


def shows(page, selector, text):
    expect(page.locator(selector)).to_contain_text(text, timeout=WAIT_MS)


def switch(page, method):
    tab = page.locator(f"[data-method={method}]")
    # A click on the open mode reloads it with no sign of when that ends, and keys are ignored meanwhile.
    if tab.get_attribute("aria-current") != "true":
        tab.click()
    expect(tab).to_have_attribute("aria-current", "true", timeout=WAIT_MS)


def press(page, keys):
    for key in keys:
        page.keyboard.press(key)


def answer(page, keys, count):
    press(page, [*keys, "Enter"])
    shows(page, "#count", f"{count} graded")


def ready(page):
    """Wait until only a bounce would be held back."""
    expect(page.locator("[aria-disabled=true]")).to_have_count(0, timeout=WAIT_MS)


def test_save_fits_every_mode_and_says_what_it_replaces(open_tab, serve, stored, tmp_path):
    earlier = eg.fit(THESIS / "graded-edges.csv", "absolute", out=tmp_path / "grades-weights.json")
    server = serve("--reach", "4")
    page, requested = open_tab(server.address, "absolute"), []
    page.on("request", lambda request: requested.append(urlsplit(request.url).netloc))
    for method, keys in (("absolute", ["7", "ArrowRight"]), ("relative", "214"), ("threshold", ["2", "ArrowRight"])):
        switch(page, method)
        for count in (1, 2):
            answer(page, keys, count)
    assert stored() == [0.75, 0.75, [1, 0, 3, 2], [1, 0, 3, 2], 2, 2]
    shows(page, "#basis", basis := "2 scores, 2 orders and 2 thresholds")
    expect(page.locator("#replaces")).to_be_visible()
    page.click("#finish")
    for text in (basis, "--weights grades-weights.json --reach 4", f"They were {earlier.weights[0]:.4f},"):
        shows(page, "#done", text)
    out, err = server.process.communicate(timeout=60)
    printed = json.loads(out)
    assert (server.process.returncode, printed["method"], printed["answers"]) == (0, "combined", 6)
    assert "which are replaced" in err
    saved = eg.score([[1]], [[1]], weights=tmp_path / "grades-weights.json").settings.weights
    assert saved == pytest.approx(printed["weights"])
    assert eg.fit(tmp_path / "grades.json").weights == pytest.approx(printed["weights"])
    assert set(requested) == {urlsplit(server.address).netloc}


def test_a_killed_server_resumes_on_the_users_images(open_tab, serve, stored, tmp_path):
    made = eg.scene("clutter", size=(70, 140), blur=1, snr=5)
    save(tmp_path / "images/a.png", made.image)
    save(tmp_path / "truth/a.png", made.truth)
    server = serve("images", "truth")
    page = open_tab(server.address, "absolute")
    for count in (1, 2):
        answer(page, str(count), count)
    with page.expect_response(re.compile("/picture/")):
        page.keyboard.press("s")
    ready(page)
    server.process.kill()
    server.process.wait()
    page.click("#submit")
    shows(page, "#trouble", "not saved")
    resumed = serve("images", "truth")
    assert "So far: 2 scores." in resumed.process.stderr.readline()
    answer(open_tab(resumed.address, "absolute"), "9", 3)
    assert stored() == [0.1, 0.2, None, 0.9]


def test_the_strictest_thresholds_can_be_saved(open_tab, host):
    page = open_tab(host(), "threshold")
    for count in range(1, 7):
        answer(page, ["0", "ArrowRight"], count)
    page.click("#finish")
    shows(page, "#done", "6 thresholds")


def test_a_failed_fit_does_not_block_grading(open_tab, host, stored, monkeypatch):
    for name in ("quick_weights", "fit_records"):
        monkeypatch.setattr(sessions, name, lambda *grades: 1 / 0)
    page = open_tab(host(), "absolute")
    for count in range(1, 6):
        answer(page, "5", count)
    shows(page, "#basis", "could not be fitted")
    page.click("#finish")
    shows(page, "#trouble", "Not saved")
    answer(open_tab(host(), "absolute"), "9", 6)
    assert stored() == [0.5] * 5 + [0.9]


def test_a_stale_tab_erases_nothing(open_tab, host, stored):
    address = host()
    fresh, stale = (open_tab(address, "absolute") for _ in range(2))
    for count, keys in enumerate(("s", ["1", "Enter"], "u"), start=1):
        answer(fresh, "9", count)
        press(stale, keys)
        shows(stale, "#count", f"{count} graded")
        shows(stale, "#notice", "nother tab")
        assert stored() == [0.9] * count


def test_a_double_click_or_a_held_key_acts_once(open_tab, host, stored):
    page = open_tab(host(), "absolute")
    # The second click of a slow double click, and a key's repeats, come after the next sample is shown.
    for count, (button, expected) in enumerate([("#submit", [0.5]), ("#undo", [])]):
        page.click(button)
        shows(page, "#count", f"{1 - count} graded")
        ready(page)
        page.mouse.down(click_count=2)
        page.mouse.up(click_count=2)
        ready(page)
        assert stored() == expected
    for count, focused in enumerate(("#slider", "#submit"), start=1):
        page.focus(focused)
        page.keyboard.down("Enter")
        shows(page, "#count", f"{count} graded")
        ready(page)
        page.keyboard.down("Enter")
        page.keyboard.up("Enter")
        ready(page)
        assert len(stored()) == count


def test_a_key_that_bounces_acts_once(open_tab, host, stored):
    page = open_tab(host(), "absolute")
    page.evaluate("""() => new MutationObserver(() => setTimeout(() =>
        document.body.dispatchEvent(new KeyboardEvent("keydown", {key: "Enter", bubbles: true})), 50)
    ).observe(document.getElementById("stage"), {childList: true})""")
    answer(page, "7", 1)
    ready(page)
    assert stored() == [0.7]


def test_undo_shows_what_it_took_back_and_reaches_nothing_else(open_tab, host, stored, tasks):
    page = open_tab(host(), "relative")
    answer(page, "342", 1)
    switch(page, "absolute")
    picture = page.get_attribute(".edges", "src")
    answer(page, "8", 1)
    press(page, "u")
    shows(page, "#notice", "Your answer, 80, is taken back")
    assert (page.input_value("#slider"), page.get_attribute(".edges", "src")) == ("80", picture)
    assert stored() == [[2, 3, 1, 0]]
    switch(page, "relative")
    page.click("#undo")
    expect(page.locator(".badge")).to_have_text(["4th", "3rd", "Best", "2nd"], timeout=WAIT_MS)
    answer(page, "", 1)
    other_images = open_tab(host({method: listed[1:] for method, listed in tasks.items()}), "relative")
    expect(other_images.locator("#undo")).to_be_disabled()
    assert stored() == [[2, 3, 1, 0]]


def test_after_tab_enter_never_skips_undoes_or_discards(open_tab, host, stored):
    page = open_tab(host(), "absolute")
    focusable = ["[data-method=relative]", "#slider", "#skip", "#undo", "#show-truth", "#finish", "#zoom-in"]
    for count, focused in enumerate(focusable, start=1):
        press(page, "7")
        page.focus(focused)
        answer(page, "", count)
    for focused in ("#skip", "#undo"):
        page.focus(focused)
        press(page, ["Enter"])
        shows(page, "#notice", "Space")
    ready(page)
    assert stored() == [0.7] * len(focusable)
    press(page, ["Space"])
    shows(page, "#notice", "taken back")
    press(page, "3")
    switch(page, "threshold")
    switch(page, "absolute")
    assert page.input_value("#slider") == "30"


def test_a_picture_that_did_not_load_cannot_be_graded(open_tab, host, stored):
    page = open_tab(host(), "absolute")
    page.route("**/picture/*/0?*", lambda route: route.abort())
    answer(page, "6", 1)
    shows(page, "#trouble", "did not load")
    ready(page)
    press(page, ["2", "Enter"])
    expect(page.locator("#submit")).to_be_disabled()
    page.unroute_all()
    page.click("#retry")
    expect(page.locator(".view")).to_be_visible(timeout=WAIT_MS)
    answer(page, "9", 2)
    assert stored() == [0.6, 0.9]


def test_all_four_maps_may_be_picked(open_tab, host, stored):
    page = open_tab(host(), "relative")
    answer(page, "4213", 1)
    for position in (0, 2, 2, 1, 3, 2):
        page.locator(".view").nth(position).click()
    answer(page, "", 2)
    assert stored() == [[3, 1, 0, 2], [0, 1, 3, 2]]


@pytest.mark.parametrize("method", ["threshold", "relative"])
def test_the_edge_fills_any_window_and_nothing_overflows(open_tab, host, method):
    page = open_tab(host(), method, scale=2)
    # 640 x 360 is a 1280 x 720 window at 200%.
    for width, height in ((420, 800), (768, 1024), (1280, 720), (640, 360), (320, 568)):
        page.set_viewport_size({"width": width, "height": height})
        page.evaluate("() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
        boxes = [view.bounding_box() for view in page.locator(".view").all()]
        left, top = (min(box[start] for box in boxes) for start in "xy")
        right, bottom = (max(box[a] + box[b] for box in boxes) for a, b in (("x", "width"), ("y", "height")))
        assert min(left, top, width - right, height - bottom) >= 0
        assert max((right - left) / width, (bottom - top) / height) > 0.85
        assert all(box["width"] == pytest.approx(box["height"]) for box in boxes)
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        expect(page.locator("#submit")).to_be_in_viewport()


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


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--out", "notes.json"], "not an edgegauge grades file"),
        (["--out", "notes.json", "--overwrite"], "not an edgegauge grades file"),
        (["--out", "grades.json", "--weights-out", "notes.json"], "not an edgegauge weights file"),
        (["--out", "grades.json", "--weights-out", "."], "is a folder"),
        (["--out", "."], "is a folder"),
        (["--out", ".."], "is a folder"),
    ],
)
def test_a_path_of_something_else_is_left_alone(cli, tmp_path, words, message):
    (tmp_path / "notes.json").write_text("{}")
    assert message in cli("grade", *words, "--no-browser", status=2).err
    assert (tmp_path / "notes.json").read_text() == "{}"
