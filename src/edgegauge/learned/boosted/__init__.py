"""Running the boosted models of format version 1. Nothing trains them any more."""
