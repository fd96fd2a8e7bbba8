"""What is done with a recording: verifying it, and showing it."""
