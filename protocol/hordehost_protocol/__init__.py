"""The wire: commands, events, messages, codecs, digests and the replica. No I/O."""
