core_sources += files('skerry-ssh-command.c', 'skerry-ssh-errand.c', 'skerry-ssh-place.c')
core_sources += gnome.compile_resources('errands-resources', 'gresource.xml', c_name: 'skerry_errands')
