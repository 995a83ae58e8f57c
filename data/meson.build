install_data(app_id + '.gschema.xml', install_dir: datadir / 'glib-2.0' / 'schemas')
schemas = gnome.compile_schemas(build_by_default: true, depend_files: app_id + '.gschema.xml')

# The full path, since the prefix need not be on the desktop's PATH. It is escaped as an argument, then as a value.
command = bindir / 'skerry'
foreach reserved : ['\\', '"', '`', '$']
  command = command.replace(reserved, '\\' + reserved)
endforeach
command = command.replace('\\', '\\\\').replace('%', '%%')

desktop_file = i18n.merge_file(
  input: configure_file(
    input: app_id + '.desktop.in',
    output: app_id + '.desktop.in',
    configuration: {'command': prefix == '/usr' ? 'skerry' : '"@0@"'.format(command)},
  ),
  output: app_id + '.desktop',
  type: 'desktop',
  po_dir: '../po',
  install: true,
  install_dir: datadir / 'applications',
)

metainfo_file = i18n.merge_file(
  input: configure_file(
    input: app_id + '.metainfo.xml.in',
    output: app_id + '.metainfo.xml.in',
    configuration: {'website': get_option('website')},
  ),
  output: app_id + '.metainfo.xml',
  po_dir: '../po',
  install: true,
  install_dir: datadir / 'metainfo',
)

install_data('icons' / app_id + '.svg', install_dir: datadir / 'icons' / 'hicolor' / 'scalable' / 'apps')
install_data('icons' / app_id + '-symbolic.svg', install_dir: datadir / 'icons' / 'hicolor' / 'symbolic' / 'apps')

subdir('styles')
