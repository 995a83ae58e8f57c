glib_tests += executable('test-catalog', 'test-catalog.c', dependencies: core)
executable('convert-models', 'convert-models.c', dependencies: core)
executable('use-model', 'use-model.c', dependencies: core)
