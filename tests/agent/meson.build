glib_tests += executable('test-event-parser', 'test-event-parser.c', dependencies: core)
glib_tests += executable('test-kinds', 'test-kinds.c', dependencies: core)
glib_tests += executable('test-protocols', 'test-protocols.c', dependencies: core)
glib_tests += executable('test-stdio-agent', 'test-stdio-agent.c', dependencies: core)
