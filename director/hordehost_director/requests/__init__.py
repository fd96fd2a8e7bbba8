"""Requests from players and admins. Those that are for one type of director are in its folder."""
