ui_sources += files('skerry-script-badge.c', 'skerry-script-panel.c')
ui_resources += gnome.compile_resources('setup-resources', 'gresource.xml', c_name: 'skerry_setup')
