ui_sources += files('skerry-open-link.c', 'skerry-port-list-box.c', 'skerry-port-row.c', 'skerry-ports-group.c')
ui_resources += gnome.compile_resources('ports-resources', 'gresource.xml', c_name: 'skerry_ports')
