glib_tests += executable('test-store', 'test-store.c', dependencies: core)
glib_tests += executable('test-keyring', 'test-keyring.c', dependencies: core)
glib_tests += executable('test-stored', 'test-stored.c', dependencies: core)
