"""The staged demo, with no screen: its script, and what it says of each result."""
