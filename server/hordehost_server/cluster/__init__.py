"""How hosts share rooms through the store: leases, journals, recovery and hand-off."""
