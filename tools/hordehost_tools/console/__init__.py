"""A local web server that puts the admin API behind the viewer."""
