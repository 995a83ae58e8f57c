executable('test-env-file', 'test-env-file.c', dependencies: core)
executable('test-resolve', 'test-resolve.c', dependencies: core)
executable('test-unreadable', 'test-unreadable.c', dependencies: core)
