"""From a profile to a command that can start: the checks before it, its port, and the probe that goes with it."""
