"""Rebuild the built-in detector `learned` from the BSDS500 folder that is named on the command line."""

import sys
from pathlib import Path

import edgegauge as eg
from edgegauge.learned.model import SHIPPED

if __name__ == "__main__":
    bsds500 = Path(sys.argv[1])
    eg.learn(bsds500 / "images/train", bsds500 / "groundTruth/train", out=SHIPPED)
