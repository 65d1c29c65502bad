"""A terminal console for strict tool decoding on vLLM. It offers no Python API: use the command line."""

__version__ = "0.1.0"
