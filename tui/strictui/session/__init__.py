"""A server in use: launching or attaching, the proof of strictness, the meters, and evaluating cases.

All that is known of a server is learnt over HTTP, so a launched one and a tunnelled one are the same thing. Only a
server that the user chose to leave outlives strictui, and `Launch.leave` is the one way.
"""
