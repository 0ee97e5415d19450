"""The text model: a comment's body in, named scores out."""
