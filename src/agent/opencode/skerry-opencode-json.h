#pragma once

/* Reads and writes the JSON that OpenCode 1 and 2 have in common, on the main thread. Every JSON argument is untrusted
 * and may be NULL. */

#include "agent/opencode/skerry-opencode-protocol.h"

gboolean skerry_opencode_has (JsonObject *object, const char *member, const char *value);

SkerryChatSession *skerry_opencode_read_session (SkerryChatState *state, JsonObject *info);
/* Members "cost" and "tokens". */
void skerry_opencode_read_usage (SkerryChatSession *session, JsonObject *info);
/* Member "tokens" of one step. */
void skerry_opencode_read_context (SkerryChatMessage *message, JsonObject *info);
/* Member "mime", with "data" or a data URL. */
void skerry_opencode_read_file (SkerryChatPart *part, JsonObject *info);
/* Members "model" and "agent". */
void skerry_opencode_read_choice (SkerryChatSession *session, JsonObject *info);
gint64 skerry_opencode_get_time (JsonObject *info, const char *moment);

/* @name may be NULL if the part has it already. */
void skerry_opencode_read_tool (SkerryChatPart *part, const char *name, JsonObject *input, JsonObject *metadata);
SkerryChatPartStatus skerry_opencode_get_tool_status (JsonObject *state);

/* How one version describes a permission request: the names of three members, and whether Always Allow is stored. */
typedef struct
{
  const char *name;
  const char *patterns;
  const char *always_patterns;
  gboolean always_stored;
} SkerryOpencodePermissionFormat;

SkerryChatRequest *skerry_opencode_read_permission (JsonObject *info, const SkerryOpencodePermissionFormat *format);
/* An array of SkerryChatOption, whose strings belong to @info. */
GArray *skerry_opencode_read_options (JsonObject *info);
GPtrArray *skerry_opencode_read_requests (const SkerryReply *reply, SkerryChatRequest *(*read) (JsonObject *info));

void skerry_opencode_read_running (SkerryRequestBatch *batch, const SkerryReply *reply);
void skerry_opencode_read_modes (SkerryRequestBatch *batch, const SkerryReply *reply);
void skerry_opencode_read_commands (SkerryRequestBatch *batch, const SkerryReply *reply);
void skerry_opencode_read_limit (SkerryChatModel *model, JsonObject *info);
/* Whether a provider with these options goes past the gateway. */
gboolean skerry_opencode_is_signed_in_inside (JsonObject *options);

/* {"providerID": …, @member: …} */
JsonNode *skerry_opencode_name_model (const SkerryChatModel *model, const char *member);
const char *skerry_opencode_name_decision (SkerryChatDecision decision);
/* What @describe makes of each attachment and mention. */
JsonArray *skerry_opencode_list_files (const SkerryChatPrompt *prompt,
                                       JsonObject *(*describe) (const char *name, const char *mime, const char *url));
