"""Settings, and the wiring of each role."""
