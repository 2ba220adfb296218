import re

import numpy as np
import pytest

import edgegauge as eg
from edgegauge.report.spectra import gain, power_spectrum
from edgegauge.scenes.imaging import unit_noise


def page_of(tmp_path, detectors, **grid):
    return eg.write_report(eg.study(detectors, seeds=1, **grid), tmp_path).read_text()


def test_the_page_shows_each_panel_once_and_only_what_was_run(tmp_path):
    page = page_of(tmp_path, ["sobel", "prewitt", "dog-1.4"], blurs=[1], snrs=[4, 6], noises=[3])
    labels = re.findall(r'role="img" aria-label="([^"]+)"', page)
    assert [label for label in labels if label.startswith("Score")] == ["Score against SNR. Blur 1, noise 3"]
    assert [label for label in labels if "spectrum" in label] == [
        "Noise 3: correlated over 1.4 px along x, and its power spectrum"
    ]
    assert "along y" not in page
    assert "sobel, prewitt<" in page
    assert eg.load_database(tmp_path).filters.keys() == {"sobel", "prewitt", "dog-1.4"}


def test_a_users_function_has_no_filter_to_draw_whatever_its_name(tmp_path):
    def sobel(image):
        return abs(image)

    page = page_of(tmp_path, sobel, blurs=[1], snrs=[4], noises=[1])
    assert not re.search("The filters|Score against|wins where", page)


def test_the_drawn_spectrum_is_that_of_the_noise():
    grains = unit_noise((1024, 1024), (1.4, 0), np.random.default_rng(0)).reshape(16, 64, 16, 64)
    measured = (abs(np.fft.fft2(grains, axes=(1, 3))) ** 2).mean(axis=(0, 2))
    drawn = power_spectrum((1.4, 0), np.fft.fftfreq(64))
    assert abs(measured * drawn.sum() / measured.sum() - drawn).mean() < 0.02


def test_the_difference_of_gaussians_passes_a_band():
    taps = eg.study("dog-2.8", blurs=[1], snrs=[4], noises=[1], seeds=1).filters["dog-2.8"]
    frequencies = np.linspace(0, 0.5, 501)
    passed = gain(taps, frequencies)
    assert frequencies[passed.argmax()] == pytest.approx(np.sqrt(np.log(1.6) / 1.56) / (np.pi * 2.8), abs=0.001)
    assert passed[[0, -1]].max() < 0.01 * passed.max()
