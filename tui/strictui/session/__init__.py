"""A server in use: launching or attaching, the proof of strictness, the meters, and evaluating cases."""
