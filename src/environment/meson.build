sources = files(
  'devcontainer/skerry-build-file.c',
  'devcontainer/skerry-build-instruction.c',
  'devcontainer/skerry-build-words.c',
  'devcontainer/skerry-devcontainer-snapshot.c',
  'devcontainer/skerry-devcontainer-text.c',
  'devcontainer/skerry-devcontainer.c',
  'services/skerry-service-kind.c',
  'services/skerry-sidecar.c',
  'services/skerry-sidecars.c',
  'skerry-catalog.c',
  'skerry-certificates.c',
  'skerry-dockerfile.c',
  'skerry-environment.c',
  'skerry-version-check.c',
)
sources += gnome.compile_resources('installer-resources', 'installer/gresource.xml', source_dir: 'installer', c_name: 'skerry_installer')
