glib_tests += executable('test-mcp-drafts', 'test-mcp-drafts.c', dependencies: core)
