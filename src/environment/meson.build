sources = files(
  'skerry-catalog.c',
  'skerry-certificates.c',
  'skerry-dockerfile.c',
  'skerry-environment.c',
)
