"""Scores: short runs that say how well a set-up calls tools, and the board on which they are compared."""
