"""Survive a night in a graveyard, and destroy the Lich before dawn."""

from . import graveyard, heroes, night, saving
from .state import rules
