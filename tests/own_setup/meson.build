glib_tests += executable('test-mcp-drafts', 'test-mcp-drafts.c', dependencies: core)
glib_tests += executable('test-own-files', 'test-own-files.c', dependencies: core)
