ui_sources += files(
  'skerry-job-row.c',
  'skerry-job-text.c',
  'skerry-job-view.c',
  'skerry-jobs-page.c',
  'skerry-refused-hosts.c',
)
ui_resources += gnome.compile_resources('jobs-resources', 'gresource.xml', c_name: 'skerry_jobs_page')
