foreach name : ['test-coverage', 'test-dumps', 'test-restore', 'test-store']
  glib_tests += executable(name, name + '.c', 'fixture.c', dependencies: core)
endforeach
executable('time-checkpoints', 'time-checkpoints.c', dependencies: core)
