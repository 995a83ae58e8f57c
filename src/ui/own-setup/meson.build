ui_sources += files(
  'skerry-mcp-consent.c',
  'skerry-mcp-form.c',
  'skerry-mcp-page.c',
  'skerry-mcp-row.c',
  'skerry-own-setup-group.c',
)
ui_resources += gnome.compile_resources('own-setup-resources', 'gresource.xml', c_name: 'skerry_own_setup')
