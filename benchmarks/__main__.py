"""python -m benchmarks [SECTION[.PART]]...   Outside data is read from EDGEGAUGE_DATA."""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import importlib
import sys

import cv2

SECTIONS = (
    "quality",
    "boundary",
    "classes",
    "detectors",
    "contours",
    "prediction",
    "weight_fitting",
    "statistical",
    "learned",
    "inputs",
    "reports",
    "commands",
    "growth",
)

if __name__ == "__main__":
    cv2.setNumThreads(1)
    for wanted in sys.argv[1:] or SECTIONS:
        section, _, only = wanted.partition(".")
        for part in importlib.import_module(f"benchmarks.{section}").PARTS:
            if only in ("", part.__name__):
                print(f"\n## {section}.{part.__name__}: {part.__doc__}\n", flush=True)
                part()
