"""Typed records, and Reddit's JSON turned into them."""
