base_sources = files(
  'skerry-error.c',
  'skerry-json.c',
  'skerry-members.c',
  'skerry-paths.c',
  'skerry-program.c',
  'skerry-thread.c',
  'skerry-values.c',
)
base = declare_dependency(
  link_with: static_library('base', base_sources, dependencies: [gio, json], include_directories: includes),
  dependencies: [gio, json],
  include_directories: includes,
)
