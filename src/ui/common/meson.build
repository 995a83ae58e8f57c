ui_sources += files(
  'skerry-code-view.c',
  'skerry-console.c',
  'skerry-field-row.c',
  'skerry-field.c',
  'skerry-follower.c',
  'skerry-form.c',
  'skerry-sandbox-text.c',
  'skerry-terminal.c',
  'skerry-text-row.c',
  'skerry-toast.c',
  'skerry-toggle-row.c',
  'skerry-value-row.c',
  'skerry-visibility.c',
  'skerry-widgets.c',
)
ui_resources += gnome.compile_resources('common-resources', 'gresource.xml', c_name: 'skerry_common')
