"""The model that a community trains to screen its image posts."""
