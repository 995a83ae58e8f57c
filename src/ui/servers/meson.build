ui_sources += files(
  'skerry-server-form.c',
  'skerry-server-row.c',
  'skerry-servers-page.c',
)
ui_resources += gnome.compile_resources('servers-resources', 'gresource.xml', c_name: 'skerry_servers_page')
