"""Talking to a server: HTTP, the wire format of each API, the probe's routes and the metrics page.

Outside the probe, only this package knows a wire format. Each API has a module for its requests and its replies, and
`apis` lists them. Other code uses the methods of `Case`, and gets a `Reply`.
"""
