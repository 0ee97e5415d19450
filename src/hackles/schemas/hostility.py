"""The names of the text model's four scores of hostility."""

from typing import Final

HOSTILITY: Final = ("attack", "rudeness", "abuse", "toxicity")
"""A personal attack on another participant; that, or a milder jab; a threat, a wish for violence
or hate of a group, at anyone; and incivility towards anyone."""
