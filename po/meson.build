translations = i18n.gettext('skerry', preset: 'glib')[0]
