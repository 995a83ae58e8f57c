sources = files(
  'skerry-catalog.c',
  'skerry-dockerfile.c',
)
