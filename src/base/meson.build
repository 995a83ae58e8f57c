sources = files(
  'skerry-error.c',
  'skerry-json-masker.c',
  'skerry-json.c',
  'skerry-masker.c',
  'skerry-members.c',
  'skerry-paths.c',
  'skerry-program.c',
  'skerry-progress.c',
  'skerry-secret-source.c',
  'skerry-task-queue.c',
  'skerry-thread.c',
  'skerry-values.c',
)
