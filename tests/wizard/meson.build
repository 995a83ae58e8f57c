glib_tests += executable('test-account', 'test-account.c', dependencies: core)
glib_tests += executable('test-environment-draft', 'test-environment-draft.c', dependencies: core)
executable('providers-tool', 'providers-tool.c', dependencies: core)
