core_sources += files(
  'skerry-demux.c',
  'skerry-docker-remote.c',
  'skerry-docker.c',
  'skerry-exec.c',
  'skerry-ssh-address.c',
  'skerry-ssh-failure.c',
  'skerry-ssh-process.c',
  'skerry-ssh-script.c',
  'skerry-ssh-tunnel.c',
  'skerry-ssh.c',
  'skerry-tar.c',
)
subdir('logs')
