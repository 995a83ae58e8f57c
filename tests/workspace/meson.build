rig = static_library('rig', 'rig.c', dependencies: core)
rig_dependency = declare_dependency(link_with: rig, dependencies: core, include_directories: '.')
sync_driver = executable('sync-driver', 'sync-driver.c', dependencies: rig_dependency)
glib_tests += executable('test-rules', 'test-rules.c', dependencies: core)
