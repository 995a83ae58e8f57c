ui_sources += files(
  'skerry-answer-flow.c',
  'skerry-change-browser.c',
  'skerry-change-list.c',
  'skerry-change-pane.c',
  'skerry-changes-view.c',
  'skerry-checkpoint-notifier.c',
  'skerry-commit-list.c',
  'skerry-footer-button.c',
  'skerry-journal-watcher.c',
  'skerry-omission-list.c',
  'skerry-restore-flow.c',
  'skerry-row-factory.c',
  'skerry-span-picker.c',
  'skerry-turn-link.c',
)
ui_resources += gnome.compile_resources('changes-resources', 'gresource.xml', c_name: 'skerry_changes')
