ui_sources = []
ui_resources = []
subdir('compat')
subdir('common')
subdir('budget')
subdir('editor')
subdir('ports')
subdir('chat')
subdir('asks')
subdir('changes')
subdir('network')
subdir('logs')
subdir('setup')
subdir('own-setup')
subdir('detail')
subdir('sidebar')
subdir('profiles')
subdir('jobs')
subdir('inbox')
subdir('history')
subdir('servers')
subdir('wizard')
subdir('preferences')
subdir('window')

ui_args = '-DG_LOG_DOMAIN="Skerry-ui"'
ui_libraries = [
  core,
  declare_dependency(include_directories: folder_includes['ui']),
  dependency('gtk4', version: '>= 4.8'),
  dependency('gtksourceview-5'),
  dependency('libadwaita-1', version: '>= 1.2'),
  dependency('md4c'),
  meson.get_compiler('c').find_library('m'),
]
ui = declare_dependency(
  link_with: static_library('ui', ui_sources, c_args: ui_args, c_pch: ui_pch, dependencies: ui_libraries),
  sources: ui_resources,
  dependencies: ui_libraries,
)

executable('skerry-window', 'window/main.c', c_args: ui_args, dependencies: ui, install: true, install_dir: pkglibexecdir)
