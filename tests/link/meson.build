# Needs an engine.
executable('test-link', 'test-link.c', dependencies: core)
glib_tests += executable('test-link-peer', 'test-link-peer.c', dependencies: core)
glib_tests += executable('test-mux', 'test-mux.c', dependencies: core)
