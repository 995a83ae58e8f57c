meter_driver = executable('meter-driver', 'meter-driver.c', dependencies: core)
glib_tests += executable('test-readers', 'test-readers.c', dependencies: core)
