ui_sources += files('skerry-history-page.c', 'skerry-journal-page.c', 'skerry-journal-text.c')
ui_resources += gnome.compile_resources('history-resources', 'gresource.xml', c_name: 'skerry_history')
