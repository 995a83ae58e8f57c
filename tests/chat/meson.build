glib_tests += executable('test-markdown', 'test-markdown.c', dependencies: ui)
