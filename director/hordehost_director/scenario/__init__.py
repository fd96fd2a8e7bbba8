"""Scenario files: their fields, and how those are checked."""
