subdir('mcp')

cli = declare_dependency(
  compile_args: '-DG_LOG_DOMAIN="Skerry-cli"',
  include_directories: [folder_includes['cli'], core_includes],
)

executable(
  'skerry',
  'skerry-attachment.c',
  'skerry-build-view.c',
  'skerry-cli.c',
  'skerry-command-changes.c',
  'skerry-command-chat.c',
  'skerry-command-control.c',
  'skerry-command-create.c',
  'skerry-command-jobs.c',
  'skerry-command-logs.c',
  'skerry-command-programs.c',
  'skerry-command-run.c',
  'skerry-command-show.c',
  'skerry-input.c',
  'skerry-launch.c',
  'skerry-main.c',
  'skerry-output.c',
  'skerry-questions.c',
  'skerry-spec-options.c',
  mcp_sources,
  api_client_sources,
  dependencies: [cli, base],
  install: true,
)

executable('skerry-terminal', 'terminal/skerry-terminal.c', dependencies: [cli, core], install: true, install_dir: pkglibexecdir)
executable('skerry-serve', 'serve/skerry-serve.c', dependencies: [cli, core], install: true, install_dir: pkglibexecdir)

install_man('skerry.1')
install_data('skerry.bash', rename: 'skerry', install_dir: datadir / 'bash-completion' / 'completions')
