"""Noises and filters in space and in frequency: the thesis's Figs. 5.3, 6.1 and 6.2."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from markupsafe import Markup

from edgegauge.core.arrays import Array
from edgegauge.ops.filters import gaussian_taps
from edgegauge.report.charts import chart, inline, line_style
from edgegauge.scenes.imaging import NOISE_TYPES, unit_noise

_TYPE_OF = {sigmas: number for number, sigmas in NOISE_TYPES.items()}
_SIDE = 48


class FilterCharts(NamedTuple):
    """One line for each distinct filter, named after the detectors that share it."""

    names: list[str]
    in_space: Markup
    in_frequency: Markup


def gain(taps: Sequence[float] | Array, frequencies: Array) -> Array:
    """How much a filter passes of a wave, at each frequency in cycles a pixel."""
    return abs(np.exp(-2j * np.pi * np.outer(frequencies, np.arange(len(taps)))) @ np.asarray(taps))


def power_spectrum(sigmas: tuple[float, float], frequencies: Array) -> Array:
    """The power of blurred white noise at each frequency along y (rows) and x, as a share of that at zero."""
    along_x, along_y = (gain(gaussian_taps(sigma), frequencies) ** 2 for sigma in sigmas)
    return np.outer(along_y, along_x)


def noise_name(sigmas: tuple[float, float]) -> str:
    """What `--noise` calls it: the thesis's number, or else its two sigmas."""
    return str(_TYPE_OF.get(sigmas, f"{sigmas[0]:g},{sigmas[1]:g}"))


def described(sigmas: tuple[float, float]) -> str:
    """A noise's name and kind."""
    blurs = [f"{sigma:g} px along {axis}" for sigma, axis in zip(sigmas, "xy") if sigma]
    return f"Noise {noise_name(sigmas)}: " + (f"correlated over {' and '.join(blurs)}" if blurs else "white")


def noise_chart(sigmas: tuple[float, float]) -> Markup:
    """A patch of the noise beside its power spectrum."""
    grain = unit_noise((2 * _SIDE, 2 * _SIDE), sigmas, np.random.default_rng(0))[:_SIDE, :_SIDE]
    with chart(height=2.1) as figure:
        patch, spectrum = figure.subplots(1, 2)
        patch.imshow(grain, cmap="gray", vmin=-3, vmax=3, interpolation="none")
        patch.set_title(f"{_SIDE} px of it")
        patch.set_axis_off()
        power = power_spectrum(sigmas, np.linspace(-0.5, 0.5, 65))
        shown = spectrum.imshow(power, vmin=0, vmax=1, extent=(-0.5, 0.5, -0.5, 0.5), interpolation="none")
        ticks = (-0.5, 0, 0.5)
        spectrum.set(title="Power", xlabel="Cycles a pixel, x", ylabel="Cycles a pixel, y", xticks=ticks, yticks=ticks)
        spectrum.grid(False)
        figure.colorbar(shown, ticks=(0, 0.5, 1))
    return inline(figure)


def filter_charts(filters: Mapping[str, Sequence[float]]) -> FilterCharts | None:
    """The filters' weights and gains, each scaled to a peak of 1; None if no detector declared a filter."""
    sharing: dict[tuple[float, ...], list[str]] = {}
    for name, taps in filters.items():
        sharing.setdefault(tuple(taps), []).append(name)
    if not sharing:
        return None
    frequencies = np.linspace(0, 0.5, 151)
    with chart() as in_space, chart() as in_frequency:
        weights, gains = in_space.subplots(), in_frequency.subplots()
        for position, taps in enumerate(sharing):
            style, passed = line_style(position), gain(taps, frequencies)
            offsets = np.arange(-1, len(taps) + 1) - (len(taps) - 1) / 2
            weights.plot(offsets, [0, *taps, 0], ".-", **{"linewidth": 1.4, "markersize": 4, **style})
            gains.plot(frequencies, passed / passed.max(), **style)
        weights.set(title="In space", xlabel="Distance across the edge (px)", ylabel="Weight")
        gains.set(title="In frequency", xlabel="Cycles a pixel", ylabel="Gain", xlim=(0, 0.5))
    return FilterCharts([", ".join(names) for names in sharing.values()], inline(in_space), inline(in_frequency))
