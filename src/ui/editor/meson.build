ui_sources += files('skerry-editor-row.c', 'skerry-editors.c', 'skerry-open-in-editor.c')
