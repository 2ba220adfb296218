"""Every report in Chromium: on a phone, a tablet, a desktop, in the dark and on paper."""

import re
from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import expect

import edgegauge as eg
from tests.report.examples import HOSTILE, IMAGES, KINDS, TRUTHS, result_of

A4_TEXT_PX = round((210 - 24) / 25.4 * 96)

# Text and elements that leave the window, or a cell or box of their own. A scrolling box would hide them on paper.
OVERFLOWING = """() => {
  const width = document.documentElement.clientWidth;
  const outside = (element) => {
    const box = element.getBoundingClientRect();
    const spills = element.matches("td, th, .tile, .card, figure") && element.scrollWidth > element.clientWidth + 1;
    return box.width && (box.left < -1 || box.right > width + 1 || spills);
  };
  const cut = (text) => {
    const [own, frame] = [text, text.ownerSVGElement].map((element) => element.getBoundingClientRect());
    return own.width && Math.max(frame.left - own.left, own.right - frame.right, own.bottom - frame.bottom) > 3;
  };
  const elements = [...document.querySelectorAll("body *:not(svg *, .viewport *, option)")];
  const found = [...elements.filter(outside), ...[...document.querySelectorAll("svg text")].filter(cut)]
    .map((element) => element.outerHTML.slice(-200));
  return document.documentElement.scrollWidth > width ? ["the page", ...found] : found;
}"""
# In pixels on the screen, whatever the chart was scaled by.
SMALLEST_CHART_TEXT = """() => Math.min(...[...document.querySelectorAll("svg text")]
  .filter((text) => text.checkVisibility())
  .map((text) => [parseFloat(getComputedStyle(text).fontSize), text.getScreenCTM()])
  .map(([size, { a, b }]) => size * Math.hypot(a, b)), 99)"""
TEXT_COLOURS = """() => [getComputedStyle(document.body).backgroundColor, ...new Set(
  [...document.querySelectorAll("h1, h2, p, td, th, dd, a, code, figcaption, .holds, .fails, svg text")]
  .map((element) => getComputedStyle(element)[element.matches("text") ? "fill" : "color"]))]"""


def luminance(colour):
    channels = np.array(re.findall(r"[\d.]+", colour)[:3], float) / 255
    return np.where(channels < 0.04045, channels / 12.92, ((channels + 0.055) / 1.055) ** 2.4) @ [
        0.2126,
        0.7152,
        0.0722,
    ]


def contrast(first, second):
    darker, lighter = sorted([luminance(first), luminance(second)])
    return (lighter + 0.05) / (darker + 0.05)


def number(text):
    return float(text.replace("−", "-"))


@pytest.mark.parametrize("kind", KINDS)
def test_a_report_reads_at_every_width_in_the_dark_and_on_paper(visit, report_of, kind):
    page = visit(report_of(kind))
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert not page.locator("details:not([open])").count()
    for width in (420, 768, 1280):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate(OVERFLOWING) == [], width
        assert page.evaluate(SMALLEST_CHART_TEXT) >= 7, width
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        paper, *inks = page.evaluate(TEXT_COLOURS)
        assert (luminance(paper) < 0.05) == (scheme == "dark")
        assert min(contrast(paper, ink) for ink in inks) >= 4.5, (scheme, inks)

    kept = "th:visible, .bar b:visible, .key:visible:not(.truth-key *), svg:visible, canvas:visible"
    on_screen = page.locator(kept).count()
    page.emulate_media(media="print")
    page.set_viewport_size({"width": A4_TEXT_PX, "height": 1000})
    assert page.evaluate(OVERFLOWING) == []
    assert page.locator(kept).count() == on_screen
    assert luminance(page.evaluate(TEXT_COLOURS)[0]) == pytest.approx(1)
    # Keys and bars are backgrounds, which a browser leaves off paper unless it is told not to.
    adjust = page.eval_on_selector_all(
        "body, .key, .bar *", "all => all.map(one => getComputedStyle(one).printColorAdjust)"
    )
    assert set(adjust) == {"exact"}


def test_the_policy_runs_no_script_but_the_page_s_own(tab, report_of, tmp_path):
    changed = (
        report_of("compare").read_text(encoding="utf-8").replace("<main>", "<script>window.ran = true</script><main>")
    )
    (tmp_path / "changed.html").write_text(changed, encoding="utf-8")
    tab.goto((tmp_path / "changed.html").as_uri())
    expect(tab.locator("#explorer")).to_be_visible()
    assert tab.evaluate("window.ran") is None


@pytest.mark.parametrize("size", [(420, 800), (1280, 720)])
def test_the_first_screen_has_the_command_and_the_scale(visit, report_of, size):
    page, ranking = visit(report_of("compare"), *size), result_of("compare")
    for part in ("#winner button", "#scale .label.chance", "#scale .label.winner"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)
    page.click("#winner button")
    expect(page.locator("#winner button")).to_have_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == ranking.command
    line, chance, winner = (
        page.locator(part).bounding_box() for part in (".scale-line", ".mark.chance", ".mark.winner")
    )
    chance_x, winner_x, end = (
        chance["x"] + chance["width"] / 2,
        winner["x"] + winner["width"] / 2,
        line["x"] + line["width"],
    )
    assert (end - winner_x) / (end - chance_x) == pytest.approx((1 - ranking.best.eqs) / (1 - ranking.chance), abs=0.01)


@pytest.mark.parametrize("people", [-0.2, 0.1, 0.4, 0.75, 1])
def test_the_marks_of_the_scale_never_cover_each_other(visit, tmp_path, people):
    ranking = result_of("compare")
    ranking = replace(ranking, people=people, chance=-0.2, detectors=ranking.detectors[-1:], overlays=())
    page = visit(eg.write_report(ranking, tmp_path))
    for width in (420, 768, 1280):
        page.set_viewport_size({"width": width, "height": 800})
        boxes = page.eval_on_selector_all(
            "#scale .label", "all => all.map(one => one.getBoundingClientRect().toJSON())"
        )
        assert len(boxes) == 4
        for at, one in enumerate(boxes):
            for other in boxes[:at]:
                apart = (
                    max(one[low], other[low]) >= min(one[high], other[high]) - 3
                    for low, high in (("left", "right"), ("top", "bottom"))
                )
                assert any(apart), width


def test_each_row_of_why_adds_up_as_printed(visit, report_of):
    rows = visit(report_of("compare")).locator("#why tbody tr").all()
    standings = result_of("compare").detectors
    assert len(rows) == len(standings)
    assert min(standing.contributions["guard"] for standing in standings) < -0.1
    for row, standing in zip(rows, standings):
        parts = list(map(number, row.locator(".part").all_inner_texts()))
        assert parts == pytest.approx(list(standing.contributions.values()), abs=0.001)
        assert sum(parts) == pytest.approx(number(row.locator(".total").inner_text())) == round(standing.eqs, 3)


@pytest.mark.parametrize("kind", ["compare", "consensus", "bench", "classes", "regions"])
def test_every_column_is_explained(visit, report_of, kind):
    page = visit(report_of(kind))
    columns = {text.split("\n")[0] for text in page.locator("th:not(.text)").all_inner_texts()}
    explained = " ".join(page.locator("dt, p b").all_inner_texts())
    plain_words = {"These", "Rival", "Rival's F", "Verdict", "95% interval", "Range", "Threshold"}
    assert {column for column in columns - plain_words if not re.search(rf"\b{column}\b", explained)} == set()


def test_with_no_truth_the_page_names_no_winner(visit, report_of):
    page, consensus = visit(report_of("consensus")), result_of("consensus")
    assert consensus.detectors[0].name not in page.inner_text("h1") + page.inner_text(".lead")
    assert "--detector auto" in page.inner_text(".command code")


def test_where_no_detector_suits_the_page_says_so_first(visit, tmp_path):
    wrong = {name: np.roll(truth, 9, 0) for name, truth in TRUTHS.items()}
    page = visit(eg.write_report(eg.compare(IMAGES, TRUTHS, [], maps={HOSTILE: wrong}, rank_by="ods"), tmp_path))
    assert page.inner_text("h1") == "No detector suits these images"
    assert "learn" in page.inner_text("#verdict")
    assert not page.locator(".command").count()
    assert HOSTILE in page.inner_text("#winner")
