#pragma once

#include "service/api/skerry-api-request.h"

/* The handlers, by file. skerry-api-router.c says what each can count on. */

/* skerry-api-queries.c */
void skerry_api_ping (SkerryApiRequest *request);
void skerry_api_service (SkerryApiRequest *request);
void skerry_api_list (SkerryApiRequest *request);
void skerry_api_info (SkerryApiRequest *request);
void skerry_api_status (SkerryApiRequest *request);
void skerry_api_by_mount (SkerryApiRequest *request);
void skerry_api_survey (SkerryApiRequest *request);
/* The sandbox's spec, with the hosts that are allowed at present. */
JsonObject *skerry_api_describe_spec (SkerrySandbox *sandbox);

/* skerry-api-lifecycle.c */
void skerry_api_create (SkerryApiRequest *request);
void skerry_api_edit (SkerryApiRequest *request);
void skerry_api_delete (SkerryApiRequest *request);
void skerry_api_start (SkerryApiRequest *request);
void skerry_api_stop (SkerryApiRequest *request);
void skerry_api_restart (SkerryApiRequest *request);

/* skerry-api-commands.c */
void skerry_api_exec (SkerryApiRequest *request);
void skerry_api_exec_for_output (SkerryApiRequest *request);
void skerry_api_shell (SkerryApiRequest *request);
void skerry_api_attach (SkerryApiRequest *request);

/* skerry-api-copy.c */
void skerry_api_sync (SkerryApiRequest *request);
void skerry_api_disk_use (SkerryApiRequest *request);
void skerry_api_fetch (SkerryApiRequest *request);
void skerry_api_fetch_for_commands (SkerryApiRequest *request);

/* skerry-api-tokens.c */
void skerry_api_list_tokens (SkerryApiRequest *request);
void skerry_api_put_token (SkerryApiRequest *request);
void skerry_api_delete_token (SkerryApiRequest *request);
void skerry_api_list_token_offers (SkerryApiRequest *request);
/* @offers holds SkerryCredential, whose values are left out. */
JsonNode *skerry_api_describe_token_offers (GPtrArray *offers);
/* Gives the spec of a new sandbox the "tokens" of @body. */
gboolean skerry_api_read_first_tokens (JsonObject *body, SkerrySpec *spec, GError **error);

/* skerry-api-logs.c */
void skerry_api_logs (SkerryApiRequest *request);

/* skerry-api-sessions.c */
void skerry_api_list_sessions (SkerryApiRequest *request);
void skerry_api_create_session (SkerryApiRequest *request);
void skerry_api_messages (SkerryApiRequest *request);
void skerry_api_markdown (SkerryApiRequest *request);
void skerry_api_delete_session (SkerryApiRequest *request);
void skerry_api_abort (SkerryApiRequest *request);
void skerry_api_resume (SkerryApiRequest *request);
void skerry_api_decide (SkerryApiRequest *request);

/* skerry-api-chat.c */
void skerry_api_chat (SkerryApiRequest *request);
void skerry_api_last_reply (SkerryApiRequest *request);

/* skerry-api-changes.c */
void skerry_api_checkpoints (SkerryApiRequest *request);
void skerry_api_diff (SkerryApiRequest *request);
void skerry_api_undo (SkerryApiRequest *request);
void skerry_api_list_waiting (SkerryApiRequest *request);
void skerry_api_accept (SkerryApiRequest *request);
void skerry_api_reject (SkerryApiRequest *request);
void skerry_api_list_journals (SkerryApiRequest *request);
void skerry_api_delete_journal (SkerryApiRequest *request);
/* Erases the journal of a sandbox that is gone, and then answers. */
void skerry_api_erase_history (SkerryApiRequest *request, const char *id);
/* Adds the members "waiting" and "problem". */
void skerry_api_describe_waiting (JsonObject *info, SkerryWorkspace *workspace);

/* skerry-api-servers.c */
void skerry_api_list_servers (SkerryApiRequest *request);
void skerry_api_add_server (SkerryApiRequest *request);
void skerry_api_server (SkerryApiRequest *request);
void skerry_api_edit_server (SkerryApiRequest *request);
void skerry_api_remove_server (SkerryApiRequest *request);
void skerry_api_check_server (SkerryApiRequest *request);
