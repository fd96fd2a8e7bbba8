"""What the server makes of a map, in words and as a picture."""
