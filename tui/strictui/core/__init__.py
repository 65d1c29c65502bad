"""The things that every layer speaks of, and the readers of users' files."""
