executable('test-event-parser', 'test-event-parser.c', dependencies: core)
executable('test-kinds', 'test-kinds.c', dependencies: core)
executable('test-protocols', 'test-protocols.c', dependencies: core)
executable('test-stdio-agent', 'test-stdio-agent.c', dependencies: core)
