"""The staged demo, with no screen: its story, the presenter's place in it, and what it says of each result."""
