executable('print-packages', 'print-packages.c', dependencies: core)
glib_tests += executable('test-executors', 'test-executors.c', dependencies: core)
