subdir('mcp')

cli = declare_dependency(
  compile_args: '-DG_LOG_DOMAIN="Skerry-cli"',
  include_directories: [folder_includes['cli'], core_includes],
)

skerry = executable(
  'skerry',
  '../gateway/providers/skerry-provider-alias.c',
  'io/skerry-attachment.c',
  'io/skerry-build-view.c',
  'io/skerry-input.c',
  'io/skerry-output.c',
  'io/skerry-questions.c',
  'io/skerry-waiting-notes.c',
  'serve/skerry-serve-log.c',
  'skerry-cli.c',
  'skerry-launch.c',
  'skerry-main.c',
  'subcommands/skerry-budget-output.c',
  'subcommands/skerry-change-output.c',
  'subcommands/skerry-environment-output.c',
  'subcommands/skerry-journal-choice.c',
  'subcommands/skerry-spec-fields.c',
  'subcommands/skerry-script-view.c',
  'subcommands/skerry-spec-options.c',
  'subcommands/skerry-subcommand-budget.c',
  'subcommands/skerry-subcommand-changes.c',
  'subcommands/skerry-subcommand-chat.c',
  'subcommands/skerry-subcommand-control.c',
  'subcommands/skerry-subcommand-cp.c',
  'subcommands/skerry-subcommand-create.c',
  'subcommands/skerry-subcommand-devcontainer.c',
  'subcommands/skerry-subcommand-jobs.c',
  'subcommands/skerry-subcommand-logs.c',
  'subcommands/skerry-subcommand-own-setup.c',
  'subcommands/skerry-subcommand-paused.c',
  'subcommands/skerry-subcommand-ports.c',
  'subcommands/skerry-subcommand-programs.c',
  'subcommands/skerry-subcommand-review.c',
  'subcommands/skerry-subcommand-run.c',
  'subcommands/skerry-subcommand-setup.c',
  'subcommands/skerry-subcommand-show.c',
  'subcommands/skerry-subcommand-status.c',
  'subcommands/skerry-subcommand-tokens.c',
  'subcommands/skerry-suggestion.c',
  mcp_sources,
  api_client_sources,
  dependencies: [cli, base],
  install: true,
)

executable('skerry-terminal', 'terminal/skerry-terminal.c', dependencies: [cli, core], install: true, install_dir: pkglibexecdir)
skerry_serve = executable(
  'skerry-serve',
  'serve/skerry-desktop-notifications.c',
  'serve/skerry-serve-log.c',
  'serve/skerry-serve-notifier.c',
  'serve/skerry-serve.c',
  dependencies: [cli, core],
  install: true,
  install_dir: pkglibexecdir,
)
executable(
  'skerry-doctor',
  'doctor/skerry-doctor.c',
  'doctor/skerry-report.c',
  'io/skerry-output.c',
  'serve/skerry-serve-log.c',
  dependencies: [cli, core],
  install: true,
  install_dir: pkglibexecdir,
)

install_man('skerry.1')
install_data('skerry.bash', rename: 'skerry', install_dir: datadir / 'bash-completion' / 'completions')
