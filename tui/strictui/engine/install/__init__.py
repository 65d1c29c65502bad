"""The Python that has vLLM: finding one, installing one, and what it needs of the machine."""
