"""A stored run of either kind, for both front ends: its report, its comparison and its export."""
