glib_tests += executable('test-line-framer', 'test-line-framer.c', dependencies: core)
