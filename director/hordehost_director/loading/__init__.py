"""From files and stored bytes to compiled scenarios, with all the directors and any rules."""
