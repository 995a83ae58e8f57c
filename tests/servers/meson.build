glib_tests += executable('test-settings', 'test-settings.c', dependencies: core)
