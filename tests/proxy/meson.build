glib_tests += executable('test-proxy-parts', 'test-proxy-parts.c', dependencies: core)
