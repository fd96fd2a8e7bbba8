"""Lures, the rules' goals and senses. They choose an enemy's behaviour, which the tick then plays.

A room that uses none of them runs none of this.
"""
