glib_tests += executable('test-account', 'test-account.c', dependencies: core)
executable('providers-tool', 'providers-tool.c', dependencies: core)
