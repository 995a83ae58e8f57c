sources = files(
  'skerry-database.c',
  'skerry-keyring.c',
  'skerry-sandbox-kinds.c',
  'skerry-saver.c',
  'skerry-stale-keys.c',
  'skerry-store.c',
)
