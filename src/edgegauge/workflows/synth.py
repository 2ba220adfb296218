"""`synth`: write test images with their truth."""

import json
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

from edgegauge.core.errors import require_number
from edgegauge.core.files import PathLike, write_whole
from edgegauge.core.parallel import map_in_order
from edgegauge.core.results import Result, plain
from edgegauge.io.outputs import check_outputs, encode_map, encode_png
from edgegauge.scenes.imaging import THESIS_HEIGHT, scene
from edgegauge.scenes.shapes import SHAPES


@dataclass(frozen=True)
class Synthesis(Result):
    """What `synth` wrote."""

    images: int
    out: Path
    #: By name, the arguments of `scene` that make each image.
    scenes: dict[str, dict[str, Any]]


def synth(
    out: PathLike,
    *,
    shapes: Sequence[str] = SHAPES,
    blurs: Sequence[float] = (1.0,),
    snrs: Sequence[float] = (8.0,),
    noises: Sequence[int] = (1,),
    size: int = 128,
    height: float = THESIS_HEIGHT,
    angle: float | None = None,
    count: int = 1,
    seed: int = 0,
    executor: Executor | None = None,
) -> Synthesis:
    """Write `count` scenes of each combination to `out/images` and `out/truth`, listed in `scenes.json`."""
    require_number("the count", count, 1, 10**6)
    shared = {"size": size, "height": height, "angle": angle}
    scenes = {}
    for position, (shape, blur, snr, noise, _) in enumerate(product(shapes, blurs, snrs, noises, range(count))):
        arguments = {"shape": shape, "blur": blur, "snr": snr, "noise": noise, "seed": seed + position, **shared}
        scenes[f"{shape}-blur{blur:g}-snr{snr:g}-noise{noise}-seed{seed + position}"] = arguments
    out = Path(out)
    check_outputs([out / "scenes.json", out / "images" / "scene.png", out / "truth" / "scene.png"])
    for _ in map_in_order(partial(_write_scene, out.absolute()), list(scenes.items()), executor, "Drawing"):
        pass
    synthesis = Synthesis(len(scenes), out, scenes)
    write_whole(out / "scenes.json", json.dumps({"scenes": plain(scenes), "version": synthesis.version}, indent=1))
    return synthesis


def _write_scene(out: Path, named: tuple[str, dict[str, Any]]) -> None:
    name, made = named[0], scene(**named[1])
    write_whole(out / "images" / f"{name}.png", encode_png(made.image))
    write_whole(out / "truth" / f"{name}.png", encode_map(made.truth, ".png", name))
