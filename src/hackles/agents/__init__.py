"""The jobs that runners schedule."""
