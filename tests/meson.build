# `meson test` runs every test that needs no engine. tests/run runs any test, in the lab.
#
# A GLib test is the file test-NAME.c, and is declared in its folder's meson.build:
#
#   glib_tests += executable('test-NAME', 'test-NAME.c', dependencies: core)
#
# If it needs an engine, leave out `glib_tests +=`.
glib_tests = []

# The Python tests that need no engine, root or display. Mark any exception in these files with `@pytest.mark.lab`.
python_tests = [
  'api/test_help.py',
  'api/test_socket.py',
  'budget/test_meter.py',
  'container/test_versions.py',
  'devcontainer/test_reading.py',
  'install/test_metainfo.py',
  'install/test_translations.py',
  'profiles/test_env.py',
  'profiles/test_settings.py',
  'profiles/test_transfer.py',
  'services/test_describing.py',
  'store/test_opening.py',
  'tokens/test_giving.py',
  'window/test_data_files.py',
  'workspace/test_survey.py',
  'workspace/test_git_in.py',
  'workspace/test_git_out.py',
  'workspace/test_lying_copy.py',
  'workspace/test_model.py',
  'workspace/test_sync.py',
  'workspace/test_sync_workflows.py',
]

subdir('base')
subdir('store')
subdir('engine')
subdir('servers')
subdir('link')
subdir('gateway')
subdir('budget')
subdir('providers')
subdir('tokens')
subdir('container')
subdir('agent')
subdir('profiles')
subdir('mcp')
subdir('sandboxes')
subdir('own_setup')
subdir('workspace')
subdir('devcontainer')
subdir('commands')
subdir('changes')
subdir('night')
subdir('inbox')
subdir('api')
subdir('proxy')
subdir('window')
subdir('wizard')
subdir('chat')
subdir('bench/window')
subdir('fuzz')

fs = import('fs')
isolate = find_program('isolate')

foreach program : glib_tests
  folder = fs.name(fs.parent(program.full_path()))
  test(
    folder / program.name(),
    isolate,
    args: program.full_path(),
    depends: [program, relay, schemas],
    env: {'SKERRY_BUILD_DIR': meson.project_build_root(), 'G_TEST_SRCDIR': meson.current_source_dir() / folder},
    protocol: 'tap',
    timeout: 300,
  )
endforeach

foreach path : python_tests
  test(
    path,
    isolate,
    args: ['/usr/bin/python3', '-m', 'pytest', '--only=meson', files(path)],
    depends: [skerry, skerry_serve, relay, sync_driver, meter_driver, schemas, desktop_file, metainfo_file, translations],
    env: {'SKERRY_BUILD_DIR': meson.project_build_root()},
    priority: 1,
    protocol: 'tap',
    timeout: 300,
  )
endforeach
