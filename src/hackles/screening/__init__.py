"""Screens image posts against a community's guideline."""
