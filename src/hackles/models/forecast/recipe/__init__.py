"""Trains the shipped forecast models."""
