"""A server in use: launch or attach, prove strictness, run a case through its lanes."""
