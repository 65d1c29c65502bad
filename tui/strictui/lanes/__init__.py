"""The ways of getting a call.

To add a lane, write a function from a case to an `Answer`, and list it in `registry`.
"""
