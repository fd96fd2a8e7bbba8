"""What events, commands and messages are made of: field types, rows and the state table."""
