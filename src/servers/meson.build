sources = files(
  'skerry-engine-search.c',
  'skerry-engine.c',
  'skerry-server-check.c',
  'skerry-server-settings.c',
  'skerry-server.c',
  'skerry-servers.c',
)
