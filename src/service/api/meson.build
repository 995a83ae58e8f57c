# The command line links these alone.
api_client_sources = files('skerry-api-client.c', 'skerry-api-wire.c', 'skerry-instance.c')

core_sources += api_client_sources
core_sources += files(
  'skerry-api-changes.c',
  'skerry-api-chat.c',
  'skerry-api-commands.c',
  'skerry-api-connection.c',
  'skerry-api-door.c',
  'skerry-api-jobs.c',
  'skerry-api-lifecycle.c',
  'skerry-api-logs.c',
  'skerry-api-needs.c',
  'skerry-api-profiles.c',
  'skerry-api-queries.c',
  'skerry-api-request.c',
  'skerry-api-router.c',
  'skerry-api-run.c',
  'skerry-api-servers.c',
  'skerry-api-sessions.c',
  'skerry-api-supplies.c',
  'skerry-api-upkeep.c',
  'skerry-api.c',
)
