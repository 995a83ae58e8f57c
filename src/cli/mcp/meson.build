mcp_sources = files(
  'skerry-mcp-core.c',
  'skerry-mcp-projects.c',
  'skerry-mcp-roots.c',
  'skerry-mcp-tools.c',
  'skerry-mcp.c',
)
