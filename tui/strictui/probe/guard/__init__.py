"""The guarded level: a middleware that releases only valid calls, and changes no value that the user gave.

`middleware` picks the requests to watch, `exchange` holds a reply back, and `ruling` decides what becomes of its calls.
Only `chat`, `responses` and `messages` know a wire format.
"""
