ui_sources += files(
  'skerry-guard-bin.c',
  'skerry-host-answers.c',
  'skerry-host-banner.c',
  'skerry-host-notifier.c',
  'skerry-network-mode.c',
  'skerry-network-view.c',
  'skerry-profile-asks.c',
  'skerry-rule-list.c',
  'skerry-visit-row.c',
  'tokens/skerry-token-form.c',
  'tokens/skerry-tokens-group.c',
)
ui_resources += gnome.compile_resources('network-resources', 'gresource.xml', c_name: 'skerry_network')
