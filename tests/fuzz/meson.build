fuzz_targets = static_library(
  'fuzz-targets',
  'fuzz.c',
  'fuzz-amounts.c',
  'fuzz-certificates.c',
  'fuzz-compose.c',
  'fuzz-downloads.c',
  'fuzz-env-file.c',
  'fuzz-event-stream.c',
  'fuzz-formats.c',
  'fuzz-git.c',
  'fuzz-link-frames.c',
  'fuzz-log-frames.c',
  'fuzz-masking.c',
  'fuzz-model-requests.c',
  'fuzz-providers.c',
  'fuzz-notes.c',
  'fuzz-proxy-requests.c',
  'fuzz-script-log.c',
  'fuzz-secret-filter.c',
  'fuzz-socket-requests.c',
  'fuzz-sync-answers.c',
  'fuzz-token-files.c',
  'fuzz-usage.c',
  'fuzz-version-answers.c',
  'fuzz-write-counts.c',
  dependencies: core,
)
glib_tests += executable('test-properties', 'test-properties.c', link_with: fuzz_targets, dependencies: core)

# Only Clang can link it; see build-aux/fuzz.
executable(
  'fuzzer',
  'fuzzer.c',
  link_with: fuzz_targets,
  link_args: '-fsanitize=fuzzer',
  dependencies: core,
  build_by_default: false,
)
