"""Samples of the machine, the mask and the server's metrics."""
