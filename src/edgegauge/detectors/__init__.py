"""Edge detectors: a float32 picture in, a strength map out."""
