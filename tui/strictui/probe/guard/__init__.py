"""The guarded level: it releases only valid calls, and changes no value that the user gave.

The probe's `middleware` picks the requests to watch, `exchange` holds a reply back, and `ruling` decides what becomes
of its calls. Only `chat`, `responses` and `messages` know a wire format.
"""
