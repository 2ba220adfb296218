from pathlib import Path

import edgegauge
from edgegauge.cli.options import Output, Shape, WeightsOption, noise_kind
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
    shape: Shape | None = None,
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
    shape
        The shape from synth that the images are like, such as clutter. By default, lone edges of one contrast.
    region
        Measure only this part of the image: X Y WIDTH HEIGHT.
    database
        A database from study, in place of the shipped ones.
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
            shape=shape,
            region=region,
            weights=weights,
            database=database,
            nearest=nearest,
        )
    run.show(forecast, lambda: _describe(forecast, image))


def _describe(forecast: "edgegauge.Forecast", image: Path | None) -> None:
    noise = f"noise {forecast.noise_level:.3g} grey levels"
    noise += f", correlated over {forecast.noise_x:g} px in x and {forecast.noise_y:g} in y"
    if not forecast.detectors:
        say(f"No usable edge; {noise}.")
        return
    if forecast.confidence == "low":
        say("No prediction: the image does not fit the model. Confidence: low.")
        words = ["auto"]
    else:
        say(f"Blur {forecast.blur:.2f} px, SNR {forecast.snr:.3g}, edge height {forecast.height:.3g}; {noise}.")
        _describe_expectations(forecast)
        words = [forecast.detectors[0].name, "--threshold", str(forecast.detectors[0].threshold)]
    say("", "To detect:", command_line("detect", image or "IMAGES", "--detector", *words, "--out", "edges"))


def _describe_expectations(forecast: "edgegauge.Forecast") -> None:
    if forecast.blur_interval and forecast.snr_interval:
        intervals = f"blur {span(forecast.blur_interval, 2)}, SNR {span(forecast.snr_interval, 1)}"
        say(f"Confidence: {forecast.confidence} ({intervals}).")
    if forecast.scene:
        say(f"Test scenes: {', '.join(f'{share:.0%} {kind}' for kind, share in forecast.scene.items())}.")
    say("")
    header, rows = forecast.summary_table()
    say_table(header, ([cell if isinstance(cell, str) else fixed(cell) for cell in row] for row in rows))
