"""Profiles from the ways that people start vLLM: commands, scripts, containers and their files."""
