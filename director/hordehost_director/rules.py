"""All that a game's rules import. docs/rules.md is the manual."""

from hordehost_director.core.errors import Refusal
from hordehost_director.scripting.actors import Actor, Hit, Status
from hordehost_director.scripting.basics import Dice, Vec
from hordehost_director.scripting.enemies import Alert, Enemy, Release
from hordehost_director.scripting.figures import Figures
from hordehost_director.scripting.game import Game
from hordehost_director.scripting.interface import Card, Interface, ui
from hordehost_director.scripting.layouts import Connector, Layout, PlacedPiece
from hordehost_director.scripting.objects import GameObject
from hordehost_director.scripting.players import Player
from hordehost_director.scripting.props import Props
from hordehost_director.scripting.queries import RayHit, Route
from hordehost_director.scripting.registry import Rules
from hordehost_director.scripting.spawners import Spawner, Wave

__all__ = [
    "Actor",
    "Alert",
    "Card",
    "Connector",
    "Dice",
    "Enemy",
    "Figures",
    "Game",
    "GameObject",
    "Hit",
    "Interface",
    "Layout",
    "PlacedPiece",
    "Player",
    "Props",
    "RayHit",
    "Refusal",
    "Release",
    "Route",
    "Rules",
    "Spawner",
    "Status",
    "Vec",
    "Wave",
    "ui",
]
