"""Websockets and HTTP on the players' port."""
