"""The explorer, driven in Chromium."""

from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import expect

import edgegauge as eg
from edgegauge.core.layers import MISSED, RIGHT, WRONG
from edgegauge.core.overlay import BUDGET
from tests.report.examples import HOSTILE, IMAGES, TRUTHS, result_of, settled

COLOURS = {RIGHT: 0x56D6FF, WRONG: 0xFFAA28, MISSED: 0xFF46AA, "truth": 0x9DFF70}


def pane(page, side):
    return page.locator(".pane").nth(side)


def painted(page, side):
    """Each pixel's colour, or 0 where the photograph shows through."""
    read = """canvas => {
      const { data, width, height } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
      const colour = (at) => data[at] << 16 | data[at + 1] << 8 | data[at + 2];
      return [height, Array.from({ length: width * height }, (_, at) => colour(4 * at)).join(" ")];
    }"""
    height, text = pane(settled(page), side).locator("canvas").evaluate(read)
    return np.array(text.split(), int).reshape(height, -1)


def detected(colours):
    return np.isin(colours, [COLOURS[RIGHT], COLOURS[WRONG]])


def test_the_slider_shows_the_very_maps_that_each_threshold_gives(visit, report_of):
    page, ranking = visit(report_of("compare")), result_of("compare")
    page.locator(".images button").nth(1).click()
    shown = ranking.overlays[1]
    assert shown.name in page.inner_text(".caption")
    for side, name in enumerate(["sobel:sigma=1", "canny"]):
        pane(page, side).locator("select").select_option(label=name)
        standing = next(one for one in ranking.detectors if one.name == name)
        stops = next(layer.stops for layer in shown.layers if layer.name == name)
        reported = painted(page, side)
        assert np.array_equal(
            detected(reported), eg.detect(IMAGES[shown.name], name, threshold=standing.applied_threshold)
        )
        for stop in (0, len(stops.thresholds) - 1):
            pane(page, side).locator("input").fill(str(stop))
            edges = eg.detect(IMAGES[shown.name], name, threshold=stops.thresholds[stop])
            assert np.array_equal(detected(painted(page, side)), edges)
            assert float(pane(page, side).locator("output").inner_text()) == pytest.approx(stops.thresholds[stop], 1e-3)
        pane(page, side).get_by_text("Reset").click()
        assert np.array_equal(painted(page, side), reported)


def test_bench_shows_both_sides_with_the_pixels_that_were_counted(visit, report_of):
    page, result = visit(report_of("bench")), result_of("bench")
    assert pane(page, 1).locator("option:checked").inner_text() == HOSTILE
    assert result.overlays[0].name == result.names[result.costs().argmax()]
    for side, own in enumerate([result, result.against.rival]):
        recalled, true, correct, marked = own.counts[own.names.index(result.overlays[0].name), own.curve["f"].argmax()]
        expected = [correct, marked - correct, true - recalled]
        colours = painted(page, side)
        assert [(colours == COLOURS[kind]).sum() for kind in (RIGHT, WRONG, MISSED)] == expected
        assert "{:,} matched, {:,} false, {:,} missed".format(*expected) in pane(page, side).inner_text()


def test_the_truth_can_be_shown_and_a_kind_hidden(visit, report_of):
    page = visit(report_of("bench"))
    pane(page, 1).locator("select").select_option("truth")
    assert np.array_equal(painted(page, 1) == COLOURS["truth"], TRUTHS[result_of("bench").overlays[0].name])
    before = painted(page, 0)
    page.uncheck("[name=missed]")
    assert (before == COLOURS[MISSED]).any()
    assert np.array_equal(painted(page, 0), np.where(before == COLOURS[MISSED], 0, before))


def test_ignored_pixels_are_shaded_and_never_wrong(visit, tmp_path):
    ignore = np.zeros((96, 96), bool)
    ignore[:, :40] = True
    page = visit(eg.write_report(eg.compare(IMAGES["plain"], TRUTHS["plain"], ["sobel"], ignore=ignore), tmp_path))
    colours = painted(page, 0)
    assert len(np.unique(colours[ignore])) == 1
    assert colours[0, 0] not in (0, *COLOURS.values())
    expect(page.locator(".ignored-key")).to_be_visible()


def test_zoom_is_linked_and_keeps_the_point_under_the_pointer(visit, report_of):
    page = visit(report_of("compare"))

    def placed(side):
        picture, viewport = (pane(page, side).locator(part).bounding_box() for part in (".picture", ".viewport"))
        return np.array([picture["x"] - viewport["x"], picture["y"] - viewport["y"], picture["width"]])

    page.click("[name=in]")
    before, point = placed(0), np.array([200, 150])
    pane(page, 0).locator(".viewport").dblclick(position=dict(zip("xy", point.tolist())))
    zoomed = placed(0)
    assert zoomed[2] == pytest.approx(2 * before[2], abs=1)
    assert (point - zoomed[:2]) / zoomed[2] == pytest.approx((point - before[:2]) / before[2], abs=0.003)
    box = pane(page, 1).locator(".viewport").bounding_box()
    page.mouse.move(box["x"] + 200, box["y"] + 200)
    page.mouse.down()
    page.mouse.move(box["x"] + 170, box["y"] + 220)
    page.mouse.up()
    page.keyboard.press("ArrowRight")
    assert placed(0) == pytest.approx(zoomed + np.array([-70, 20, 0]), abs=1)
    assert placed(1) == pytest.approx(placed(0), abs=1)
    page.click("[name=actual]")
    assert [placed(side)[2] for side in (0, 1)] == pytest.approx([96, 96], abs=0.5)


def test_the_key_stays_in_view_on_a_phone(visit, report_of):
    page = visit(report_of("compare"), 420, 700)
    pane(page, 1).evaluate("pane => pane.scrollIntoView({ block: 'end' })")
    expect(page.locator(".colour-key")).to_be_in_viewport(ratio=1)
    assert pane(page, 1).locator(".viewport").bounding_box()["width"] > 380


def test_a_report_with_a_full_budget_and_hundreds_of_detectors_is_under_15_mb(tmp_path):
    ranking = result_of("compare")
    names = [f"detector {number}" for number in range(300)]
    standings = tuple(replace(ranking.detectors[1], name=name) for name in names)
    layer = replace(ranking.overlays[0].layers[0], packed=b"")
    layer = replace(layer, packed=bytes(BUDGET // 8 // len(names) - layer.size))
    shown = replace(ranking.overlays[0], layers=tuple(replace(layer, name=name) for name in names))
    report = eg.write_report(replace(ranking, detectors=standings, overlays=(shown,) * 8), tmp_path)
    assert BUDGET < report.stat().st_size < 15e6
