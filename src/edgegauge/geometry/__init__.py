"""From strengths to shapes: closed contours, regions, and sub-pixel curves."""
