"""The main screen, and the screens that open from it."""
