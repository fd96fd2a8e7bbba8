"""A room: one match and its players, without sockets or clocks."""
