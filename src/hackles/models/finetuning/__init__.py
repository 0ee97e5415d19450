"""The recipe that teaches a text model hostility and votes, beside its emotions."""
