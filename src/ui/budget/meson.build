ui_sources += files(
  'skerry-budget-badge.c',
  'skerry-budget-group.c',
  'skerry-day-chart.c',
  'skerry-gauge-row.c',
  'skerry-limit-row.c',
  'skerry-limits-form.c',
  'skerry-limits-group.c',
  'skerry-price-form.c',
  'skerry-prices-group.c',
  'skerry-usage-list.c',
  'skerry-usage-page.c',
  'skerry-usage-series.c',
)
ui_resources += gnome.compile_resources('budget-resources', 'gresource.xml', c_name: 'skerry_budget')
