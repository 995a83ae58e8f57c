executable('print-context', 'print-context.c', dependencies: core)
executable('print-dockerfile', 'print-dockerfile.c', dependencies: core)
glib_tests += executable('test-spec', 'test-spec.c', dependencies: core)
glib_tests += executable('test-status', 'test-status.c', dependencies: core)
