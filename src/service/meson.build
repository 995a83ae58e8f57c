sources = files(
  'api/routes/skerry-api-changes.c',
  'api/routes/skerry-api-chat.c',
  'api/routes/skerry-api-commands.c',
  'api/routes/skerry-api-env.c',
  'api/routes/skerry-api-jobs.c',
  'api/routes/skerry-api-lifecycle.c',
  'api/routes/skerry-api-logs.c',
  'api/routes/skerry-api-maintenance.c',
  'api/routes/skerry-api-profiles.c',
  'api/routes/skerry-api-queries.c',
  'api/routes/skerry-api-run.c',
  'api/routes/skerry-api-servers.c',
  'api/routes/skerry-api-sessions.c',
  'api/skerry-api-needs.c',
  'api/skerry-api-request.c',
  'api/skerry-api-router.c',
  'api/skerry-api.c',
  'proxy/skerry-listening-ports.c',
  'proxy/skerry-peer.c',
  'proxy/skerry-previews.c',
  'proxy/skerry-proxy-routes.c',
  'proxy/skerry-proxy.c',
  'proxy/skerry-virtual-host.c',
  'skerry-service.c',
  'skerry-shared-types.c',
  'socket/skerry-api-connection.c',
  'socket/skerry-api-socket.c',
)

# The command line links these alone.
api_client_sources = files(
  'socket/skerry-api-client.c',
  'socket/skerry-api-protocol.c',
  'socket/skerry-instance.c',
  'socket/skerry-line-framer.c',
  'socket/skerry-session.c',
)
sources += api_client_sources
