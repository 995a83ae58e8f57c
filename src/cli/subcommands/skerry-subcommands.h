#pragma once

#include "cli/skerry-cli.h"

/* The subcommands, by file. */

/* skerry-subcommand-show.c */
void skerry_subcommand_list (SkerryCli *cli);
void skerry_subcommand_info (SkerryCli *cli);

/* skerry-subcommand-status.c */
void skerry_subcommand_status (SkerryCli *cli);

/* skerry-subcommand-create.c */
void skerry_subcommand_create (SkerryCli *cli);
void skerry_subcommand_edit (SkerryCli *cli);

/* skerry-subcommand-control.c */
void skerry_subcommand_start (SkerryCli *cli);
void skerry_subcommand_stop (SkerryCli *cli);
void skerry_subcommand_restart (SkerryCli *cli);
void skerry_subcommand_paused (SkerryCli *cli);
void skerry_subcommand_devcontainer (SkerryCli *cli);
void skerry_subcommand_delete (SkerryCli *cli);

/* skerry-subcommand-setup.c */
void skerry_subcommand_script (SkerryCli *cli);

/* skerry-subcommand-cp.c */
void skerry_subcommand_cp (SkerryCli *cli);

/* skerry-subcommand-ports.c */
void skerry_subcommand_ports (SkerryCli *cli);

/* skerry-subcommand-logs.c */
void skerry_subcommand_logs (SkerryCli *cli);

/* skerry-subcommand-chat.c */
void skerry_subcommand_chat (SkerryCli *cli);
void skerry_subcommand_sessions (SkerryCli *cli);

/* skerry-subcommand-changes.c */
void skerry_subcommand_diff (SkerryCli *cli);
void skerry_subcommand_undo (SkerryCli *cli);
void skerry_subcommand_checkpoints (SkerryCli *cli);
void skerry_subcommand_review (SkerryCli *cli);

/* skerry-subcommand-run.c */
void skerry_subcommand_run (SkerryCli *cli);
void skerry_subcommand_allow (SkerryCli *cli);
void skerry_subcommand_profiles (SkerryCli *cli);

/* skerry-subcommand-budget.c */
void skerry_subcommand_usage (SkerryCli *cli);
void skerry_subcommand_budget (SkerryCli *cli);
void skerry_subcommand_price (SkerryCli *cli);

/* skerry-subcommand-own-setup.c */
void skerry_subcommand_instructions (SkerryCli *cli);
void skerry_subcommand_mcp_servers (SkerryCli *cli);

/* skerry-subcommand-tokens.c */
void skerry_subcommand_tokens (SkerryCli *cli);

/* skerry-subcommand-jobs.c */
void skerry_subcommand_jobs (SkerryCli *cli);

/* skerry-subcommand-programs.c */
void skerry_subcommand_attach (SkerryCli *cli);
void skerry_subcommand_shell (SkerryCli *cli);
void skerry_subcommand_serve (SkerryCli *cli);
void skerry_subcommand_doctor (SkerryCli *cli);

/* Says on standard error if the dev container of the sandbox @name is no longer the one that it accepted. */
void skerry_mention_devcontainer_change (SkerryCli *cli, const char *name);
