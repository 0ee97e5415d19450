"""Trains a screening model on a community's own labelled posts."""
