"""Talking to a server: HTTP, the wire format of each API, the probe's routes and the metrics page."""
