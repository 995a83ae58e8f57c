ui_sources += files(
  'skerry-application.c',
  'skerry-drafts.c',
  'skerry-home.c',
  'skerry-page-list.c',
  'skerry-quit.c',
  'skerry-shortcuts.c',
  'skerry-waiting-notifier.c',
  'skerry-window.c',
)
ui_resources += gnome.compile_resources(
  'window-resources',
  'gresource.xml',
  c_name: 'skerry_window',
  source_dir: ['.', '../../../data/icons'],
)
