"""A small network that corrects a stage's tables.

Tables cut one cue at a time, and so are slow to learn smooth sums of many. Two narrow layers learn those cheaply.
"""

from dataclasses import dataclass

import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.core.parallel import progress_listener
from edgegauge.statistical.tables import sigmoid

_BATCH = 1024
_EPOCHS, _LEAST_STEPS = 5, 200
_RATE, _DECAY = 0.004, 0.6


@dataclass(frozen=True)
class Network:
    """Layers of (outputs, inputs + 1) weights, with the bias last, and a rectifier between them."""

    layers: tuple[Array, ...]

    def __post_init__(self) -> None:
        layers = tuple(np.array(layer, np.float32) for layer in self.layers)
        if not layers or any(
            layer.ndim != 2 or not 0 < len(layer) <= 1024 or not (abs(layer) < 1e7).all() for layer in layers
        ):
            raise ValueError("its network is malformed")
        if [len(layer) + 1 for layer in layers] != [*(layer.shape[1] for layer in layers[1:]), 2]:
            raise ValueError("its network's layers do not fit each other")
        object.__setattr__(self, "layers", layers)

    def __call__(self, cues: Array) -> Array:
        """The log odds to add at each of (cues, points)."""
        return _activations(self.layers, cues)[-1][0]


def _activations(layers: tuple[Array, ...] | list[Array], inputs: Array) -> list[Array]:
    activations = [inputs]
    for depth, layer in enumerate(layers, start=1):
        outputs = layer[:, :-1] @ activations[-1]
        outputs += layer[:, -1:]
        activations.append(np.maximum(outputs, 0, out=outputs) if depth < len(layers) else outputs)
    return activations


def fit_network(
    rows: Array, targets: Array, log_odds: Array, widths: tuple[int, ...], seed: int, label: str
) -> Network:
    """Lower the logistic loss of `log_odds` plus the network on (rows, cues), by Adam with weight decay."""
    random = np.random.default_rng(seed)
    sample = rows[:: max(1, len(rows) // 50_000)].astype(np.float32)
    # A cue that never varied in training must not be blown up when it does later.
    centre, gain = sample.mean(axis=0), 1 / (sample.std(axis=0) + np.float32(0.01))
    layers = [
        np.pad(
            random.normal(0, (0.5 if outputs > 1 else 0.1) * (2 / inputs) ** 0.5, (outputs, inputs)), ((0, 0), (0, 1))
        ).astype(np.float32)
        for inputs, outputs in zip((rows.shape[1], *widths), (*widths, 1))
    ]
    momenta, energies = ([np.zeros_like(layer) for layer in layers] for _ in range(2))
    steps = max(_EPOCHS * len(rows) // _BATCH, _LEAST_STEPS)
    for step in range(steps):
        if step % 50 == 0:
            progress_listener.get()(label, step, steps)
        batch = random.integers(len(rows), size=_BATCH)
        activations = _activations(layers, ((rows.take(batch, axis=0).astype(np.float32) - centre) * gain).T)
        slope = (sigmoid(activations[-1] + log_odds[batch]) - targets[batch]) / _BATCH
        rate = _RATE * min((step + 1) / 100, 1) * (1 - step / steps)
        for depth in reversed(range(len(layers))):
            layer, below = layers[depth], activations[depth]
            gradient = np.column_stack([slope @ below.T, slope.sum(axis=1)])
            slope = (layer[:, :-1].T @ slope) * (below > 0) if depth else slope
            momenta[depth] += 0.1 * (gradient - momenta[depth])
            energies[depth] += 0.01 * (gradient * gradient + 1e-20 - energies[depth])
            layer[:, :-1] *= 1 - rate * _DECAY
            layer -= rate * momenta[depth] / (np.sqrt(energies[depth]) + 1e-7)
    layers[0][:, :-1] *= gain
    layers[0][:, -1] -= layers[0][:, :-1] @ centre
    # Decay leaves idle weights vanishingly small, and such numbers are slow to multiply.
    return Network(tuple(np.where(abs(layer) < 1e-9, 0, layer) for layer in layers))
