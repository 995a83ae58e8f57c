gio = dependency('gio-unix-2.0', version: '>= 2.74')
json = dependency('json-glib-1.0', version: '>= 1.6')

# Each folder may use only itself and those before it. The folders from `store` to `service` are the core.
core_folders = [
  'store',
  'net',
  'runtime',
  'servers',
  'link',
  'gateway',
  'environment',
  'workspace',
  'container',
  'agent',
  'profiles',
  'sandboxes',
  'commands',
  'service',
]

# `src` itself is never on the include path. A folder's headers are found through a link in a directory of its own, which
# only that folder and the later ones are given, so an #include against the order does not compile.
folder_includes = {}
foreach folder : ['base', 'relay'] + core_folders + ['ui', 'cli']
  directory = meson.current_build_dir() / 'include' / folder
  run_command('mkdir', '-p', directory, check: true)
  run_command('ln', '-sfnr', meson.current_source_dir() / folder, directory / folder, check: true)
  folder_includes += {folder: include_directories('include' / folder)}
endforeach

subdir('base')
base_includes = [config_includes, folder_includes['base']]
base = declare_dependency(
  link_with: static_library(
    'base',
    sources,
    c_args: '-DG_LOG_DOMAIN="Skerry-base"',
    dependencies: [gio, json, dependency('tomlplusplus', version: '>= 3.3'), dependency('yaml-0.1')],
    implicit_include_directories: false,
    include_directories: base_includes,
  ),
  link_whole: sanitizer_support,
  dependencies: [gio, json, cc.find_library('m')],
  include_directories: base_includes,
)

subdir('relay')

core_libraries = [
  base,
  dependency('gnutls', version: '>= 3.7'),
  dependency('libarchive'),
  dependency('libgit2', version: '>= 1.5'),
  dependency('libsecret-1'),
  dependency('libsoup-3.0', version: '>= 3.2'),
  dependency('sqlite3'),
  dependency('zlib'),
]
core_includes = [folder_includes['relay']]
core_archives = []
foreach folder : core_folders
  subdir(folder)
  core_includes += folder_includes[folder]
  core_archives += static_library(
    folder,
    sources,
    c_args: '-DG_LOG_DOMAIN="Skerry-@0@"'.format(folder),
    c_pch: core_pch,
    dependencies: core_libraries,
    implicit_include_directories: false,
    include_directories: core_includes,
    link_with: core_archives,
  )
endforeach
core = declare_dependency(link_with: core_archives, dependencies: core_libraries, include_directories: core_includes)

subdir('ui')
subdir('cli')
