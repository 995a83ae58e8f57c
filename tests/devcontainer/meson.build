executable('print-tool', 'print-tool.c', dependencies: core)
glib_tests += executable('test-build-file', 'test-build-file.c', dependencies: core)
glib_tests += executable('test-build-files', 'test-build-files.c', dependencies: core)
glib_tests += executable('test-devcontainer-sources', 'test-devcontainer-sources.c', dependencies: core)
