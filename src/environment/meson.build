sources = files(
  'devcontainer/skerry-devcontainer.c',
  'skerry-catalog.c',
  'skerry-certificates.c',
  'skerry-dockerfile.c',
  'skerry-environment.c',
)
