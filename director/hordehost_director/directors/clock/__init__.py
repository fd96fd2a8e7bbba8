"""The `clock` director: quiet, warning and attack, with no countdown."""
