executable('test-markdown', 'test-markdown.c', dependencies: ui)
