glib_tests += executable('test-log-parser', 'test-log-parser.c', dependencies: core)
glib_tests += executable(
  'test-log-model',
  'test-log-model.c',
  '../../src/ui/logs/skerry-log-model.c',
  dependencies: core,
  include_directories: folder_includes['ui'],
)
glib_tests += executable('test-patch-lines', 'test-patch-lines.c', dependencies: core)
executable('diff-view', 'diff-view.c', 'stage.c', dependencies: ui)
executable('text-contrast', 'text-contrast.c', 'stage.c', dependencies: ui)
glib_tests += executable('test-stats', 'test-stats.c', dependencies: core)
executable('late-footer', 'late-footer.c', dependencies: ui)
glib_tests += executable('test-editors', 'test-editors.c', dependencies: ui)
