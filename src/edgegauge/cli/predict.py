from pathlib import Path

import edgegauge
from edgegauge.cli.options import Output, WeightsOption, noise_kind
from edgegauge.cli.terminal import command_line, say, say_table
from edgegauge.core.formatting import fixed, span


def predict(
    image: Path | None = None,
    /,
    *,
    blur: float | None = None,
    snr: float | None = None,
    noise: str | None = None,
    height: float | None = None,
    region: tuple[int, int, int, int] | None = None,
    weights: WeightsOption = None,
    database: Path | None = None,
    nearest: bool = False,
    run: Output = Output(),
) -> None:
    """Predict each detector's quality and threshold, with no truth.

    Parameters
    ----------
    image
        An image to measure. Without one, give --blur and --snr.
    blur
        The edge's blur, as a Gaussian sigma in pixels.
    snr
        The edge's height over the noise's deviation.
    noise
        A type from 1 (white, the default) to 10, or two sigmas: X,Y.
    height
        The edge's height in grey levels of 255; 40 by default. Thresholds scale with it.
    region
        Measure only this part of the image: X Y WIDTH HEIGHT.
    database
        A database from study, in place of the shipped one.
    nearest
        Read the nearest cell of the grid, and do not interpolate.
    """
    with run.working():
        forecast = edgegauge.predict(
            image,
            blur=blur,
            snr=snr,
            noise=noise_kind(noise) if noise else None,
            height=height,
            region=region,
            weights=weights,
            database=database,
            nearest=nearest,
        )
    run.show(forecast, lambda: _describe(forecast, image))


def _describe(forecast: "edgegauge.Forecast", image: Path | None) -> None:
    from edgegauge.quality.weights import INDEX_LETTERS, INDEX_NAMES

    noise = f"noise {forecast.noise_level:.3g} grey levels"
    noise += f", correlated over {forecast.noise_x:g} px in x and {forecast.noise_y:g} in y"
    if not forecast.detectors:
        say(f"No usable edge; {noise}.")
        return
    say(f"Blur {forecast.blur:.2f} px, SNR {forecast.snr:.3g}, edge height {forecast.height:.3g}; {noise}.")
    if forecast.blur_interval and forecast.snr_interval:
        intervals = f"blur {span(forecast.blur_interval, 2)}, SNR {span(forecast.snr_interval, 1)}"
        say(f"Confidence: {forecast.confidence} ({intervals if forecast.status == 'fits' else forecast.status}).")
    say("")
    rows = (
        [
            entry.name,
            fixed(entry.eqs),
            fixed(entry.spread),
            str(entry.threshold),
            *(fixed(getattr(entry, n)) for n in INDEX_NAMES),
        ]
        for entry in forecast.detectors
    )
    say_table(["detector", "EQS", "spread", "threshold", *INDEX_LETTERS], rows)
    best = forecast.detectors[0]
    words = (
        ["--detector", "auto"]
        if forecast.confidence == "low"
        else ["--detector", best.name, "--threshold", best.threshold]
    )
    say("", "To detect:", command_line("detect", image or "IMAGES", *words, "--out", "edges"))
