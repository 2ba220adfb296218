"""`synth`: write test images with their truth."""

import json
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

from edgegauge.core.errors import InputError, require_number
from edgegauge.core.files import PathLike, write_whole
from edgegauge.core.formatting import counted
from edgegauge.core.notes import announce
from edgegauge.core.parallel import map_in_order
from edgegauge.core.results import Result, Table, incidental, plain
from edgegauge.core.version import __version__
from edgegauge.io.outputs import OutFolder, encode_map, encode_png
from edgegauge.scenes.imaging import THESIS_HEIGHT, VARIED, scene
from edgegauge.scenes.shapes import SHAPES


@dataclass(frozen=True, kw_only=True)
class Synthesis(Result):
    """What `synth` wrote.

    Attributes
    ----------
    images : int
        How many scenes.
    out : Path
        The folder.
    scenes : dict
        By name, the arguments of `scene` that make each image.
    notes : tuple of str
        What you should know about the folder.
    """

    images: int
    out: Path = incidental()
    scenes: dict[str, dict[str, Any]]
    notes: tuple[str, ...] = incidental(default=())

    def headline(self) -> str:
        """How many, and where."""
        return f"{counted(self.images, 'scene')} in {self.out}"

    def summary_table(self) -> Table:
        """Each scene's main arguments."""
        keys = ["shape", "blur", "snr", "noise", "seed"]
        return Table(["scene", *keys], [[name, *map(given.get, keys)] for name, given in self.scenes.items()])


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
    texture: float = 0.0,
    shading: float = 0.0,
    lines: int = 0,
    shot_noise: float = 0.0,
    count: int = 1,
    seed: int = 0,
    overwrite: bool = False,
    executor: Executor | None = None,
) -> Synthesis:
    """Write scenes to `out/images` and their truth to `out/truth`, listed in `out/scenes.json`.

    Parameters
    ----------
    out : path
        The folder. It holds one run: scenes that `synth` wrote there before are cleared.
    shapes, blurs, snrs, noises : sequence
        Every combination of these is drawn; see `scene`. The shape "varied" is combined with nothing.
    size, height, angle, texture, shading, lines, shot_noise
        As for `scene`, and the same for all.
    count : int
        How many scenes of each combination.
    seed : int
        The first scene's seed. Each further one has the next.
    overwrite : bool
        Whether files that `synth` did not write may be replaced.
    executor : concurrent.futures.Executor, optional
        Where the scenes are drawn.

    Returns
    -------
    Synthesis

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     list(synth(folder, shapes=["circle", "varied"], texture=0.1).scenes)
    ['circle-blur1-snr8-noise1-seed0', 'varied-seed1']
    """
    require_number("the seed", seed, 0)
    require_number("the count", count, 1, 10**6)
    shared = {"height": height, "angle": angle, "texture": texture, "shading": shading}
    shared |= {"lines": lines, "shot_noise": shot_noise}
    kinds: list[tuple[str, dict[str, Any]]] = [
        (f"{shape}-blur{blur:g}-snr{snr:g}-noise{noise}", {"shape": shape, "blur": blur, "snr": snr, "noise": noise})
        for shape, blur, snr, noise in product([shape for shape in shapes if shape != VARIED], blurs, snrs, noises)
    ]
    if list(shapes) == [VARIED] and (
        (*blurs, *snrs, *noises, *shared.values()) != (1, 8, 1, THESIS_HEIGHT, None, 0, 0, 0, 0)
    ):
        raise InputError("varied scenes take only --size and --seed: they leave all else to chance")
    kinds = [(name, given | shared) for name, given in kinds] + [(VARIED, {"shape": VARIED})] * (VARIED in shapes)
    scenes = {
        f"{name}-seed{own_seed}": {**given, "size": size, "seed": own_seed}
        for own_seed, ((name, given), _) in enumerate(product(kinds, range(count)), start=seed)
    }
    folder = OutFolder(out, "synth", overwrite=overwrite)
    folder.check(["scenes.json", *(f"{part}/{name}.png" for name in scenes for part in ("images", "truth"))])
    with folder.writing() as staging:
        for _ in map_in_order(partial(_write_scene, staging), list(scenes.items()), executor, "Drawing"):
            pass
        write_whole(staging / "scenes.json", json.dumps({"scenes": plain(scenes), "version": __version__}, indent=1))
    return Synthesis(images=len(scenes), out=Path(out), scenes=scenes, notes=announce(folder.notes))


def _write_scene(out: Path, named: tuple[str, dict[str, Any]]) -> None:
    name, made = named[0], scene(**named[1])
    write_whole(out / "images" / f"{name}.png", encode_png(made.image))
    write_whole(out / "truth" / f"{name}.png", encode_map(made.truth, ".png", name))
