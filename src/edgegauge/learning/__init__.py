"""Statistical edge detection: cues, their distributions on and off edges, and detectors built from them."""
