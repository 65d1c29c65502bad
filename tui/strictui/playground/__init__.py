"""The playground, with no screen: its conversation, its tools and their levels, and the fixes that it tries."""
