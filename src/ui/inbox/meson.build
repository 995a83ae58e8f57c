ui_sources += files('skerry-inbox-answers.c', 'skerry-inbox-group.c', 'skerry-inbox-row.c', 'skerry-inbox-view.c')
ui_resources += gnome.compile_resources('inbox-resources', 'gresource.xml', c_name: 'skerry_inbox_view')
