sources = files(
  'skerry-container-link.c',
  'skerry-disk-use.c',
  'skerry-fetch.c',
  'skerry-helper.c',
  'skerry-lifecycle.c',
  'skerry-package-probe.c',
  'skerry-private-copy.c',
  'skerry-project-access.c',
  'skerry-relay-install.c',
  'skerry-sandbox-layout.c',
  'skerry-sandbox-mounts.c',
  'skerry-volume-owner.c',
)
