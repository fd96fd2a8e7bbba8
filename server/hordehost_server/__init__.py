"""The daemon: tick loop, rooms, sessions, store and migration."""
