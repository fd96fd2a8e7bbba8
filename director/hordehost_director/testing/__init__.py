"""All that a game's tests import. docs/testing.md is the manual."""

from hordehost_director.core.errors import Refusal, RulesError
from hordehost_director.testing.client import Client
from hordehost_director.testing.room import Room

__all__ = ["Client", "Refusal", "Room", "RulesError"]
