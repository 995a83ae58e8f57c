glib_tests += executable('test-night', 'test-night.c', dependencies: core)
