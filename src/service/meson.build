sources = files(
  'api/skerry-api-changes.c',
  'api/skerry-api-chat.c',
  'api/skerry-api-commands.c',
  'api/skerry-api-connection.c',
  'api/skerry-api-env.c',
  'api/skerry-api-jobs.c',
  'api/skerry-api-lifecycle.c',
  'api/skerry-api-logs.c',
  'api/skerry-api-maintenance.c',
  'api/skerry-api-needs.c',
  'api/skerry-api-profiles.c',
  'api/skerry-api-queries.c',
  'api/skerry-api-request.c',
  'api/skerry-api-router.c',
  'api/skerry-api-run.c',
  'api/skerry-api-servers.c',
  'api/skerry-api-sessions.c',
  'api/skerry-api-socket.c',
  'api/skerry-api.c',
  'proxy/skerry-listening-ports.c',
  'proxy/skerry-peer.c',
  'proxy/skerry-previews.c',
  'proxy/skerry-proxy-routes.c',
  'proxy/skerry-proxy.c',
  'proxy/skerry-virtual-host.c',
  'skerry-service.c',
  'skerry-shared-types.c',
)

# The command line links these alone.
api_client_sources = files('api/skerry-api-client.c', 'api/skerry-api-wire.c', 'api/skerry-instance.c')
sources += api_client_sources
