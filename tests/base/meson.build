executable('test-json', 'test-json.c', dependencies: base)
executable('test-masker', 'test-masker.c', dependencies: base)
executable('test-task-queue', 'test-task-queue.c', dependencies: base)
executable('test-thread', 'test-thread.c', dependencies: base)
