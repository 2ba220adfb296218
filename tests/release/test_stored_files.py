"""Files of format version 1 must open whole in every later release; damaged ones must fail cleanly."""

import json
import shutil
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import edgegauge as eg
from edgegauge.core.stored import FORMAT_VERSIONS
from edgegauge.quality import weights
from edgegauge.resolve import built_in_names
from tests.helpers import THESIS, load

STORED = Path(__file__).parent / "version-1"
IMAGE = load(STORED / "image.png")
#: What each file is used for. `recorded.npz` holds what that gave when the files were written.
USES = {
    "weights.json": lambda path: eg.score([[1]], [[1]], weights=path).settings.weights,
    "grades.json": lambda path: [eg.fit(path, method).unscaled for method in ("absolute", "threshold")],
    "detector.json": lambda path: eg.detect(IMAGE, path),
    "database.npz": lambda path: [
        (entry.eqs, entry.threshold) for entry in eg.predict(blur=1.5, snr=6, database=path).detectors
    ],
    "histogram.npz": lambda path: eg.detect(IMAGE, path),
    "boosted.npz": lambda path: eg.detect(IMAGE, path),
}
fuzzing = settings(max_examples=80, suppress_health_check=[HealthCheck.function_scoped_fixture])
junk = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-3, 70)
    | st.integers()
    | st.just(10**400)
    | st.floats()
    | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=7) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
    max_leaves=8,
)


def read(name):
    if name.endswith(".json"):
        return json.loads((STORED / name).read_text()), None
    arrays = dict(np.load(STORED / name))
    return json.loads(arrays.pop("header").tobytes()), arrays


def write(path, header, arrays):
    if arrays is None:
        path.write_text(json.dumps(header))
    else:
        np.savez(path, header=np.frombuffer(json.dumps(header).encode(), np.uint8), **arrays)
    return path


def damage(value, data):
    """Replace or remove one part, at any depth."""
    if not (value and isinstance(value, dict | list) and data.draw(st.integers(0, 5))):
        return data.draw(junk)
    key = data.draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value))))
    if data.draw(st.integers(0, 7)):
        value[key] = damage(value[key], data)
    else:
        del value[key]
    return value


def gives_a_result_or_a_clear_error(use, *arguments):
    with suppress(eg.InputError):
        assert np.isfinite(np.array(use(*arguments), float)).all()


@pytest.mark.parametrize("name", USES)
def test_version_1_gives_what_it_gave(name, monkeypatch):
    if name == "grades.json":
        # A fit weighs grades by the guard, so the recorded weights need the guard that they were fitted under.
        monkeypatch.setattr(
            weights, "guard", lambda rows, precision=None: np.minimum(1, np.minimum(2 * rows[4], 5 * rows[2]))
        )
    agreeing = abs(np.array(USES[name](STORED / name)) - np.load(STORED / "recorded.npz")[name]) <= 2e-3
    assert agreeing.mean() >= 0.997  # another processor may round a pixel across a cut


def test_version_1_grades_of_every_method_are_read():
    assert [eg.fit(STORED / "grades.json", method).grades for method in ("absolute", "relative", "threshold")] == [
        6,
        24,
        6,
    ]


@pytest.mark.parametrize("name", USES)
def test_a_newer_format_asks_for_an_upgrade(tmp_path, name):
    header, arrays = read(name)
    with pytest.raises(eg.InputError, match=f"{name}.*Upgrade"):
        USES[name](
            write(
                tmp_path / name,
                header | {"format_version": FORMAT_VERSIONS[header["format"].removeprefix("edgegauge-")] + 1},
                arrays,
            )
        )


@pytest.mark.parametrize("name", USES)
@fuzzing
@given(data=st.data())
def test_damaged_content(tmp_path, name, data):
    header, arrays = read(name)
    if arrays and data.draw(st.booleans()):
        key = data.draw(st.sampled_from(sorted(arrays)))
        changed = arrays[key].astype(data.draw(st.sampled_from([arrays[key].dtype, np.int64, np.float64])))
        extreme = np.array(data.draw(st.sampled_from([-1, 0, 255, 5000, 2**31, 2**40, np.nan, 1e30])))
        with np.errstate(all="ignore"):
            changed.flat[data.draw(st.integers(0, changed.size - 1))] = extreme.astype(changed.dtype)
        arrays[key] = data.draw(
            st.sampled_from([changed, changed[:-1], changed[..., :-1], changed.ravel(), changed[:0], changed.T])
        )
    else:
        header = damage(header, data)
    gives_a_result_or_a_clear_error(USES[name], write(tmp_path / name, header, arrays))


@pytest.mark.parametrize("name", [*USES, "graded-edges.csv"])
@settings(fuzzing, max_examples=30)
@given(place=st.floats(0, 1), inserted=st.binary(max_size=6), cut=st.sampled_from([0, 1, 9, 10**9]))
def test_damaged_bytes(tmp_path, name, place, inserted, cut):
    path = Path(shutil.copyfile((STORED if name in USES else THESIS) / name, tmp_path / name))
    content = path.read_bytes()
    at = int(place * len(content))
    path.write_bytes(content[:at] + inserted + content[at + cut :])
    gives_a_result_or_a_clear_error(USES.get(name, lambda table: eg.fit(table, "absolute").weights), path)


setting = st.tuples(
    st.sampled_from(["sigma", "ratio", "size", "colour", "track", "strength", "low", "l2", ""]),
    st.sampled_from(["0", "-1", "1e-30", "0.3", "7", "50", "1e999", "9" * 400, "nan", "true", "gradient", "", "="]),
).map("=".join)
names = st.sampled_from([*built_in_names(), "dog", "haralick", "opencv-canny"])


@settings(max_examples=400)
@given(
    st.tuples(names, st.lists(setting, max_size=3).map(",".join)).map(":".join) | st.text(":=,./\0 é1-", max_size=12)
)
def test_detector_strings(text):
    gives_a_result_or_a_clear_error(eg.detect, IMAGE, text)
