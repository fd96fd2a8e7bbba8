"""The directors. Each decides when to spawn and what; the pipeline does the rest."""
