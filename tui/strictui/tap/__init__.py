"""The pass-through that watches and records an agent's requests."""
