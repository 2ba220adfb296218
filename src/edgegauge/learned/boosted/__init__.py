"""The boosted models of format version 1."""
