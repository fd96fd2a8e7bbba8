"""What every layer uses: the tick clock, random streams and errors."""
