glib_tests += executable('test-turn-log', 'test-turn-log.c', dependencies: core)
