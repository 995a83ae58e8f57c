sources = files(
  'skerry-engine.c',
  'skerry-server-kind.c',
  'skerry-server-settings.c',
  'skerry-server.c',
  'skerry-servers.c',
)
