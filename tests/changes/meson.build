foreach name : ['test-dependencies', 'test-dumps', 'test-journal-life', 'test-renames', 'test-restore', 'test-review']
  glib_tests += executable(name, name + '.c', 'fixture.c', dependencies: rig_dependency)
endforeach
