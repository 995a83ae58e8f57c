gio = dependency('gio-unix-2.0', version: '>= 2.74')
json = dependency('json-glib-1.0', version: '>= 1.6')

subdir('base')
subdir('relay')

# The core: each folder uses only those before it, and none of them GTK.
core_sources = []
subdir('store')
subdir('engine')
subdir('servers')
subdir('link')
subdir('gateway')
subdir('agent')
subdir('profiles')
subdir('sandboxes')
subdir('commands')
subdir('changes')
subdir('service')

core_libraries = [
  base,
  cc.find_library('m'),
  dependency('libarchive'),
  dependency('libgit2', version: '>= 1.5'),
  dependency('libsecret-1'),
  dependency('libsoup-3.0', version: '>= 3.2'),
  dependency('sqlite3'),
]
core = declare_dependency(
  link_with: static_library('core', core_sources, dependencies: core_libraries, c_pch: core_pch),
  dependencies: core_libraries,
)

subdir('ui')
subdir('cli')
