#pragma once

#include "cli/skerry-cli.h"

/* The commands, by file. */

/* skerry-command-show.c */
void skerry_command_list (SkerryCli *cli);
void skerry_command_info (SkerryCli *cli);

/* skerry-command-create.c */
void skerry_command_create (SkerryCli *cli);
void skerry_command_edit (SkerryCli *cli);

/* skerry-command-control.c */
void skerry_command_start (SkerryCli *cli);
void skerry_command_stop (SkerryCli *cli);
void skerry_command_restart (SkerryCli *cli);
void skerry_command_delete (SkerryCli *cli);

/* skerry-command-logs.c */
void skerry_command_logs (SkerryCli *cli);

/* skerry-command-chat.c */
void skerry_command_chat (SkerryCli *cli);
void skerry_command_sessions (SkerryCli *cli);

/* skerry-command-changes.c */
void skerry_command_diff (SkerryCli *cli);
void skerry_command_undo (SkerryCli *cli);
void skerry_command_checkpoints (SkerryCli *cli);

/* skerry-command-run.c */
void skerry_command_run (SkerryCli *cli);
void skerry_command_profiles (SkerryCli *cli);

/* skerry-command-jobs.c */
void skerry_command_jobs (SkerryCli *cli);

/* skerry-command-programs.c */
void skerry_command_attach (SkerryCli *cli);
void skerry_command_shell (SkerryCli *cli);
void skerry_command_serve (SkerryCli *cli);
