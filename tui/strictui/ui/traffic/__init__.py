"""The Traffic screen: the calls that the server counts, and the requests that pass the tap."""
