ui_sources += files(
  'skerry-banner.c',
  'skerry-breakpoint.c',
  'skerry-desktop.c',
  'skerry-dialogs.c',
  'skerry-spinner.c',
  'skerry-split-view.c',
  'skerry-theme.c',
)
