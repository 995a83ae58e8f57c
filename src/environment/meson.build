sources = files(
  'devcontainer/skerry-devcontainer.c',
  'services/skerry-service-kind.c',
  'services/skerry-sidecar.c',
  'services/skerry-sidecars.c',
  'skerry-catalog.c',
  'skerry-certificates.c',
  'skerry-dockerfile.c',
  'skerry-environment.c',
)
