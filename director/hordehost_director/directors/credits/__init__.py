"""The `credits` director: it earns credits, buys groups, and ends each stage with a boss."""
