"""Profiles, and finding, installing, starting and diagnosing vLLM."""
