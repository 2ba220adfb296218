"""A few dense layers in NumPy, applied to each pixel's cues."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.core.parallel import progress_listener
from edgegauge.statistical.tables import sigmoid

_BATCH = 512
_RATE, _DECAY = 0.005, 0.3


@dataclass(frozen=True)
class Perceptron:
    """Layers of (outputs, inputs + 1) weights, with the bias last, and a rectifier between them."""

    layers: tuple[Array, ...]

    def __post_init__(self) -> None:
        layers = tuple(np.array(layer, np.float32) for layer in self.layers)
        if not layers or any(
            layer.ndim != 2 or not 0 < len(layer) <= 1024 or not (abs(layer) < 1e7).all() for layer in layers
        ):
            raise ValueError("its layers are malformed")
        if [len(layer) + 1 for layer in layers] != [*(layer.shape[1] for layer in layers[1:]), 2]:
            raise ValueError("its layers do not fit each other")
        object.__setattr__(self, "layers", layers)

    def __call__(self, cues: Array) -> Array:
        """The log odds at each of (cues, points)."""
        return self.from_first_sums(self.layers[0][:, :-1] @ cues)

    def from_first_sums(self, sums: Array) -> Array:
        """The same, from the first layer's weighted sums without their bias. They are overwritten."""
        return _activations(self.layers, sums)[-1][0]

    def arrays(self, prefix: str) -> dict[str, Array]:
        """Its layers, named for a model file."""
        return {f"{prefix}{depth}": layer for depth, layer in enumerate(self.layers)}

    @classmethod
    def from_arrays(cls, arrays: dict[str, Array], prefix: str) -> "Perceptron":
        """The reverse of `arrays`."""
        return cls(tuple(arrays[f"{prefix}{depth}"] for depth in range(sum(key.startswith(prefix) for key in arrays))))

    def rescaled(self, below: float, above: float, offset: float) -> "Perceptron":
        """With its log odds multiplied by one slope below zero and by another above, and `offset` added."""
        *hidden, last = self.layers
        return Perceptron((*hidden, np.vstack([-last, last]), np.array([[-below, above, offset]])))


def log_odds_of(chances: Array) -> Array:
    """The log odds of positive probabilities."""
    return np.log(chances / np.maximum(1 - chances, np.float32(1e-7)))


def _activations(layers: Sequence[Array], first_sums: Array) -> list[Array]:
    first_sums += layers[0][:, -1:]
    activations = [first_sums]
    for layer in layers[1:]:
        outputs = layer[:, :-1] @ np.maximum(activations[-1], 0, out=activations[-1])
        outputs += layer[:, -1:]
        activations.append(outputs)
    return activations


def fit_layers(rows: Array, targets: Array, widths: Sequence[int], steps: int, seed: int) -> list[Array]:
    """Lower the logistic loss of (rows, outputs) targets given (rows, cues), by Adam with weight decay."""
    random = np.random.default_rng(seed)
    sample = rows[:: max(1, len(rows) // 50_000)].astype(np.float32)
    # A cue that never varied in training must not be blown up when it does later.
    centre, gain = sample.mean(axis=0), 1 / (sample.std(axis=0) + np.float32(0.001))
    layers = [
        np.pad(random.normal(0, (0.5 / inputs) ** 0.5, (outputs, inputs)), ((0, 0), (0, 1))).astype(np.float32)
        for inputs, outputs in zip((rows.shape[1], *widths), (*widths, targets.shape[1]))
    ]
    momenta, energies = ([np.zeros_like(layer) for layer in layers] for _ in range(2))
    for step in range(steps):
        if step % 50 == 0:
            progress_listener.get()("Training", step, steps)
        batch = random.integers(len(rows), size=_BATCH)
        inputs = ((rows.take(batch, axis=0) - centre) * gain).T
        activations = [inputs, *_activations(layers, layers[0][:, :-1] @ inputs)]
        slope = (sigmoid(activations[-1]) - targets.take(batch, axis=0).T) / _BATCH
        rate = _RATE * min((step + 1) / 100, 1) * (1 - step / steps)
        for depth in reversed(range(len(layers))):
            layer, below = layers[depth], activations[depth]
            gradient = np.column_stack([slope @ below.T, slope.sum(axis=1)])
            slope = (layer[:, :-1].T @ slope) * (below > 0) if depth else slope
            momenta[depth] += 0.1 * (gradient + 1e-20 - momenta[depth])
            energies[depth] += 0.01 * (gradient * gradient + 1e-20 - energies[depth])
            layer[:, :-1] *= 1 - rate * _DECAY
            layer -= rate * momenta[depth] / (np.sqrt(energies[depth]) + 1e-7)
    progress_listener.get()("Training", steps, steps)
    layers[0][:, :-1] *= gain
    layers[0][:, -1] -= layers[0][:, :-1] @ centre
    # Decay leaves idle weights vanishingly small, and such numbers are slow to multiply.
    return [np.where(abs(layer) < 1e-9, 0, layer) for layer in layers]
