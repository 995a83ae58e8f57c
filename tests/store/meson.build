executable('test-store', 'test-store.c', dependencies: core)
executable('test-keyring', 'test-keyring.c', dependencies: core)
executable('test-stored', 'test-stored.c', dependencies: core)
