ui_sources += files('skerry-preferences.c', 'skerry-saved-keys.c')
ui_resources += gnome.compile_resources('preferences-resources', 'gresource.xml', c_name: 'skerry_preferences')
