"""The JavaScript client and the viewer, as the files that a host serves."""
