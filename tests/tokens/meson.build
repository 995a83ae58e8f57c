glib_tests += executable('test-tokens', 'test-tokens.c', dependencies: core)
