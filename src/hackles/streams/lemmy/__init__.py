"""All that is particular to Lemmy, and to PieFed, whose API is modelled on it."""
