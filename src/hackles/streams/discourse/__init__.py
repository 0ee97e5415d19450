"""All that is particular to Discourse forums."""
