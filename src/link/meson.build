sources = files(
  'skerry-forward.c',
  'skerry-link-capture.c',
  'skerry-link-session.c',
  'skerry-link.c',
  'skerry-process.c',
)
sources += mux_sources
