"""Forecasts controversy, fetches labels, and learns from them."""
