"""The ten emotions of a text."""
