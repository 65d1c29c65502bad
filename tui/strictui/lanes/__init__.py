"""The ways of getting a call."""
