"""The public verbs: paths and detector names resolved, parts combined."""
