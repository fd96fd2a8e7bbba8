"""The compiled code that plays a tick and searches for places to spawn."""
