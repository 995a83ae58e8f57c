glib_tests += executable('test-env-file', 'test-env-file.c', dependencies: core)
glib_tests += executable('test-resolve', 'test-resolve.c', dependencies: core)
glib_tests += executable('test-unreadable', 'test-unreadable.c', dependencies: core)
