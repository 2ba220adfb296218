"""Running several detectors on one data set, and ranking them."""
