"""What each client is sent of a tick. It does no I/O, and knows a match only by its results."""
