ui_sources += files(
  'skerry-guard-bin.c',
  'skerry-network-mode.c',
  'skerry-network-view.c',
  'skerry-rule-list.c',
  'skerry-visit-row.c',
  'tokens/skerry-token-form.c',
  'tokens/skerry-tokens-group.c',
)
ui_resources += gnome.compile_resources('network-resources', 'gresource.xml', c_name: 'skerry_network')
