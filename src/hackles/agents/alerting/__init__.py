"""Decides which alerts become messages, and delivers them."""
