"""Scenario files: their fields, and how they are read and checked."""
