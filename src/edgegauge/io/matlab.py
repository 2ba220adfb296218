"""MATLAB files, of version 5 or 7.3."""

import math
from pathlib import Path
from typing import Any

import numpy as np

from edgegauge.core.arrays import Array, check_size
from edgegauge.core.errors import InputError

_MATRIX_CLASSES = ("double", "single", "logical", "int", "uint", "sparse")
_HDF5_VERSION = 2


def read_mat(path: Path, variables: tuple[str, ...]) -> Array | dict[str, Any]:
    """The one matrix in a file; or whichever of `variables` it holds, under its name."""
    import pymatreader  # SciPy's file readers take a fifth of a second to import

    listed = pymatreader.whosmat(path)
    shapes, classes = ({entry[0]: entry[column] for entry in listed} for column in (1, 2))
    matrices = [name for name in shapes if classes[name].startswith(_MATRIX_CLASSES)]
    candidates = (
        [name for name in variables if name in shapes]
        or [name for name in matrices if min(shapes[name]) > 1]
        or [name for name in shapes if classes[name] == "cell" and math.prod(shapes[name]) == 1]
        or matrices
    )
    if len(candidates) != 1:
        found = ", ".join(f"{name} ({kind}, {' x '.join(map(str, shape))})" for name, shape, kind in listed)
        wanted = " or ".join([*variables, "a single matrix"])
        raise InputError(f"{path}: holds {found or 'no variables'}. Save it with just one: {wanted}.")
    name, shape = candidates[0], shapes[candidates[0]]
    check_size(shape[0], shape[1] if shape[2:] == (3,) else math.prod(shape[1:]), str(path))
    if name in variables and name not in matrices:
        return {name: pymatreader.read_mat(path, variable_names=[name])[name]}
    matrix = _matrix(path, name)
    matrix = matrix.astype(bool) if classes[name] == "logical" else matrix
    matrix = matrix.reshape(shape) if name in matrices else matrix
    return {name: matrix} if name in variables else matrix


def _matrix(path: Path, name: str) -> Array:
    """A matrix in its MATLAB class. Version 5 stores whole doubles as the smallest integer that holds them."""
    import pymatreader
    from scipy.io import matlab
    from scipy.sparse import issparse

    if matlab.matfile_version(path)[0] == _HDF5_VERSION:
        value = pymatreader.read_mat(path, variable_names=[name])[name]
    else:
        value = matlab.loadmat(path, variable_names=[name], mat_dtype=True)[name]
        value = value.item() if value.dtype == object else value
    if issparse(value):
        check_size(value.shape[0], value.shape[1], str(path))
        return value.toarray().astype(float)
    return np.asarray(value)
