sources = files(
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
