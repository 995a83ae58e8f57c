mcp_sources = files('skerry-mcp-tools.c', 'skerry-mcp.c')
