"""The one spawn pipeline that all directors share."""
