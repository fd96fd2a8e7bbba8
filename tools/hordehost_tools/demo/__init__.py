"""Two hosts, bots and the console, with one command."""
