ui_sources += files(
  'skerry-detail.c',
  'skerry-fields.c',
  'skerry-graph.c',
  'skerry-hidden-group.c',
  'skerry-info.c',
  'skerry-lazy-tab.c',
  'skerry-sandbox-actions.c',
  'skerry-resource-graphs.c',
)
ui_resources += gnome.compile_resources('detail-resources', 'gresource.xml', c_name: 'skerry_detail')
