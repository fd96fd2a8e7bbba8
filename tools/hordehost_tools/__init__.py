"""The command line, bots and offline tools."""
