glib_tests += executable('test-lifecycle', 'test-lifecycle.c', 'memory-runtime.c', dependencies: core)
glib_tests += executable('test-exec', 'test-exec.c', dependencies: core)
