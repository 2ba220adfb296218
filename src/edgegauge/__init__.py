"""Measure, compare, tune, predict and learn edge detectors.

Names load on first use, so that `edgegauge --help` need not wait for Numba.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
