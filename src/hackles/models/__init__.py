"""The text and forecast models, and the recipes that train them."""
