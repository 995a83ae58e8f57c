executable('gateway-driver', 'gateway-driver.c', dependencies: core)
glib_tests += executable('test-guard', 'test-guard.c', dependencies: core)
glib_tests += executable('test-hosts', 'test-hosts.c', dependencies: core)
glib_tests += executable('test-http', 'test-http.c', dependencies: core)
