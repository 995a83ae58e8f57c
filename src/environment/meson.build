sources = files(
  'skerry-catalog.c',
)
