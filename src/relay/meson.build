# Both ends of the link are built from these.
mux_sources = files('skerry-buffer.c', 'skerry-frame.c', 'skerry-mux.c')

# Static, since it must run in any image.
relay = executable(
  'skerry-relay',
  mux_sources,
  'skerry-relay.c',
  'skerry-relay-commands.c',
  'skerry-relay-files.c',
  'skerry-relay-jobs.c',
  'skerry-relay-keeper.c',
  'skerry-relay-memory.c',
  'skerry-relay-own.c',
  'skerry-relay-ports.c',
  'skerry-relay-services.c',
  'skerry-relay-sync.c',
  'skerry-relay-tree.c',
  'skerry-relay-tunnel.c',
  'skerry-sync-files.c',
  'skerry-sync-index.c',
  include_directories: folder_includes['relay'],
  link_args: ['-static', '-s'],
  override_options: ['b_sanitize=none', 'b_pie=false'],
  install: true,
  install_dir: pkglibexecdir,
)
