ui_sources += files(
  'kinds/skerry-budget-ask.c',
  'kinds/skerry-devcontainer-ask.c',
  'kinds/skerry-disk-ask.c',
  'kinds/skerry-host-ask.c',
  'kinds/skerry-notice-ask.c',
  'kinds/skerry-permission-details.c',
  'kinds/skerry-question-form.c',
  'kinds/skerry-request-ask.c',
  'skerry-ask-list.c',
  'skerry-ask-queue.c',
  'skerry-ask-slot.c',
  'skerry-ask.c',
  'skerry-bounded-bin.c',
  'skerry-notifier.c',
  'skerry-wrap-row.c',
)
ui_resources += gnome.compile_resources('asks-resources', 'gresource.xml', c_name: 'skerry_asks')
