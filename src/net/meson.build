sources = files(
  'ssh/skerry-ssh-address.c',
  'ssh/skerry-ssh-failure.c',
  'ssh/skerry-ssh-process.c',
  'ssh/skerry-ssh-script.c',
  'ssh/skerry-ssh-tunnel.c',
  'ssh/skerry-ssh.c',
)
