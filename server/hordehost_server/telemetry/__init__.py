"""Logs, and the counters behind the metrics."""
