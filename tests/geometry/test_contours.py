import cv2
import numpy as np
import pytest
import shapely
from scipy import ndimage, special

from edgegauge.geometry.chains import STEPS
from edgegauge.geometry.closing import closed_contours
from edgegauge.geometry.curves import pixel_chains, trace_curves
from edgegauge.geometry.polygons import trace_polygons
from edgegauge.geometry.subpixel import image_offsets
from edgegauge.workflows.contours import contours, label_image
from tests.helpers import drawn, smooth_noise
from tests.naive import geometry as naive

SIDE, CENTRE = 80, 39.3 + 40.6j
PLANE = np.add.outer(1j * np.arange(SIDE), np.arange(SIDE)) - CENTRE


def noisy(tones, seed):
    return (0.25 + 0.5 * (tones + np.random.default_rng(seed).normal(0, 1 / 30, tones.shape))).astype(np.float32)


def ellipse(long, short, angle):
    """Blurred by 1 px at five times the size, with its true outline."""
    fine = (np.arange(5 * SIDE) - 2) / 5
    turned = (np.add.outer(1j * fine, fine) - CENTRE) * np.exp(-1j * angle)
    inside = (np.hypot(turned.real / long, turned.imag / short) < 1).astype(np.float32)
    turns = np.linspace(0, 2 * np.pi, 720)
    outline = CENTRE + (long * np.cos(turns) + 1j * short * np.sin(turns)) * np.exp(1j * angle)
    return cv2.GaussianBlur(inside, (0, 0), 5)[2::5, 2::5], shapely.linearrings(outline.real, outline.imag)


def rms(errors):
    return np.sqrt(np.mean(np.square(errors)))


def curves_of(rows, **tidying):
    marked = np.pad(drawn(rows), 2)
    strength = marked.astype(np.float32)
    return trace_curves(marked, strength, strength, np.zeros_like(strength), **tidying)


@pytest.mark.parametrize("closed", [False, True])
@pytest.mark.parametrize(("long", "short", "angle"), [(10, 10, 0), (30, 30, 0), (30, 14, 0.4), (24, 12, 2)])
def test_discs_and_ellipses(long, short, angle, closed):
    tones, outline = ellipse(long, short, angle)
    *around, found = contours(noisy(tones, long), "canny", threshold=0.07, closed=closed)
    assert len(around) == closed and found.closed and not found.touches_border
    assert rms(shapely.distance(shapely.points(found.points), outline)) < 0.06
    assert found.area == pytest.approx(np.pi * long * short, rel=0.005)
    assert found.length == pytest.approx(outline.length, rel=0.005)
    assert complex(*found.centre) == pytest.approx(CENTRE, abs=0.05)


@pytest.mark.parametrize("degrees", [0, 7, 30, 45, 68, 90, 112, 160])
@pytest.mark.parametrize("detector", ["canny", "sobel", "dog-1.4", "visible", "ridge-bright"])
def test_straight_edges_and_lines(detector, degrees):
    normal = np.exp(1j * np.radians(degrees))
    across = (PLANE / normal).real
    image = noisy(np.exp(-(across**2) / 2) if "ridge" in detector else special.ndtr(across), degrees)
    (found,) = contours(image, detector, min_length=5)
    assert not found.closed and found.area is None and found.length > SIDE - 4
    assert rms(((found.points @ (1, 1j) - CENTRE) / normal).real) < 0.06


def test_image_offsets_match_the_naive_ones():
    image, normals = noisy(ellipse(12, 12, 0)[0], 0), np.exp(1j * np.arange(6.0))
    points = CENTRE + normals * np.linspace(11.2, 12.8, 6)
    expected = [naive.step_offset(image, *pair) for pair in zip(points, normals)]
    assert image_offsets(image, points, normals) == pytest.approx(expected, abs=0.01)
    assert np.isnan(image_offsets(image, CENTRE + 15 * normals, normals)).all()
    assert np.isnan(image_offsets(image, points, normals, line=True)).all()
    line = np.exp(-(PLANE.real**2) / 2).astype(np.float32)
    assert image_offsets(line, CENTRE + np.array([-0.7, 0.4]), np.ones(2, complex), True) == pytest.approx(
        [0.7, -0.4], abs=0.01
    )


@pytest.mark.parametrize("seed", range(5))
def test_chains_walk_each_link_once(seed):
    marked = np.random.default_rng(seed).random((12, 15)) < 0.45
    chains, _ = pixel_chains(marked)
    pixels = list(zip(chains.y.tolist(), chains.x.tolist()))
    walked = [sorted([pixels[one], pixels[other]]) for one, other in enumerate(chains.after) if one != other]
    on = set(map(tuple, np.argwhere(marked).tolist()))
    links = [
        sorted([(y, x), (y + dy, x + dx)])
        for y, x in on
        for dx, dy in STEPS[:4]
        if (y + dy, x + dx) in on and not (dx and dy and {(y + dy, x), (y, x + dx)} & on)
    ]
    assert sorted(walked) == sorted(links)


def test_curves_split_at_junctions_and_meet_there():
    tee = ["#" * 31, *["." * 10 + "#" + "." * 20] * 6]
    long, middle, short = curves_of(tee)
    assert [long.length, middle.length, short.length] == pytest.approx([20, 10, 6], abs=1.1)
    ends = [{tuple(curve.points[0]), tuple(curve.points[-1])} for curve in (long, middle, short)]
    assert len(set.intersection(*ends)) == 1
    assert [round(curve.length) for curve in curves_of(tee, min_length=8)] == [30]
    assert len(curves_of(tee[:3])) == 1
    assert len(curves_of(tee[:1], simplify=0.5)[0].points) == 2
    assert curves_of(["..", ".."]) == curves_of(["#"]) == []


@pytest.mark.parametrize("seed", range(24))
def test_polygons_are_valid_and_tile_the_image(seed):
    random = np.random.default_rng(seed)
    shape = tuple(random.integers(1, 48, 2))
    strength, grey = smooth_noise(random, shape, seed % 3), smooth_noise(random, shape, 2)
    closed = closed_contours(strength)
    marked = closed >= random.uniform(0.3, 0.7)
    simplify, min_length = [(0, 0), (1.5, 0), (0, 15), (50, 0)][seed % 4]
    found, labels = trace_polygons(marked, closed, strength, grey, simplify, min_length)
    polygons = [shapely.Polygon(region.points, region.holes) for region in found]
    assert shapely.is_valid(polygons).all()
    assert shapely.area(polygons) == pytest.approx([region.area for region in found])
    assert sum(shapely.area(polygons)) == pytest.approx(labels.size) == shapely.union_all(polygons).area
    assert np.unique(labels).tolist() == list(range(1, len(found) + 1))
    assert [region.brightness for region in found] == pytest.approx(ndimage.mean(grey, labels, np.unique(labels)))
    if min_length:
        assert len(found) == 1 or found[-1].length >= min_length
    else:
        assert len(found) == ndimage.label(~marked)[1]


def test_regions_have_holes_and_labels_in_their_order():
    image = noisy(ellipse(30, 30, 0)[0] - ellipse(12, 12, 0)[0], 0)
    outside, ring, hole = contours(image, "canny", threshold=0.07, closed=True)
    assert [len(region.holes) for region in (outside, ring, hole)] == [1, 1, 0]
    assert ring.area == pytest.approx(np.pi * (30**2 - 12**2), rel=0.005)
    assert outside.touches_border and ring.brightness > 0.65 > 0.35 > hole.brightness
    assert label_image(image, "canny", threshold=0.07)[40, [2, 20, 40]].tolist() == [1, 2, 3]
    simple = contours(image, "canny", threshold=0.07, closed=True, simplify=0.3)[1]
    assert len(simple.points) < len(ring.points) / 4
    assert shapely.distance(shapely.points(ring.points), shapely.linearrings(simple.points)).max() <= 0.3
