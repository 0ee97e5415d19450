"""Trains the shipped text model."""
