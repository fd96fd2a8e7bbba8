"""The datagram lane, without I/O or clocks. docs/lane.md is its specification."""
