sources = files(
  'docker/skerry-demux.c',
  'docker/skerry-docker-remote.c',
  'docker/skerry-docker.c',
  'docker/skerry-exec.c',
  'logs/skerry-log-line.c',
  'logs/skerry-log-parser.c',
  'logs/skerry-logs.c',
  'logs/skerry-stats.c',
  'skerry-tar.c',
)
