glib_tests += executable('test-json', 'test-json.c', dependencies: base)
glib_tests += executable('test-masker', 'test-masker.c', dependencies: base)
glib_tests += executable('test-task-queue', 'test-task-queue.c', dependencies: base)
glib_tests += executable('test-thread', 'test-thread.c', dependencies: base)
