"""Finding, pairing, reading and writing files."""
