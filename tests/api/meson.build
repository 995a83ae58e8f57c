glib_tests += executable('test-wire', 'test-wire.c', dependencies: core)
