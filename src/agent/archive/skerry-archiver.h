#pragma once

#include "agent/archive/skerry-chat-archive.h"
#include "agent/skerry-agent.h"

/* Keeps the archive's copy of one agent's sessions up to date, whoever prompts them. During a turn it saves the
 * messages that are in memory. After one, and for a session that changed while Skerry was away, it reads pages from the
 * agent until it meets what it has. Sub-agents' sessions are left out. Its owner uses it on the main thread. */
#define SKERRY_TYPE_ARCHIVER (skerry_archiver_get_type ())
G_DECLARE_FINAL_TYPE (SkerryArchiver, skerry_archiver, SKERRY, ARCHIVER, GObject)

/* A session that was stored under another @stamp is read again from its start. Give a new one when there may be new
 * secrets to hide in it. */
SkerryArchiver *skerry_archiver_new (SkerryChatArchive *archive, const char *sandbox_id, SkerryAgent *agent,
                                     const char *stamp);
/* Why the last save failed, or NULL. */
const char *skerry_archiver_get_problem (SkerryArchiver *self);
