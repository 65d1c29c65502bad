"""Tools from where they live: files, recordings and MCP servers, one source or several."""
