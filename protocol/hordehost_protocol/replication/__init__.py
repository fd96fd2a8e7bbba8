"""A client's copy of a room: kept up to date, interpolated, and checked against the host's."""
