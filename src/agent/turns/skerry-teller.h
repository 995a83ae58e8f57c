#pragma once

#include "agent/skerry-agent.h"

/* Skerry's way to tell a sandbox's agent something. A note goes into the turn that is running if the agent can be
 * steered, and otherwise with the next prompt; it never begins a turn. Until then it is kept in the database, so it may
 * be given while the sandbox is stopped. The sandbox's supervisor owns it, on the main thread. */
#define SKERRY_TYPE_TELLER (skerry_teller_get_type ())
G_DECLARE_FINAL_TYPE (SkerryTeller, skerry_teller, SKERRY, TELLER, GObject)

/* Past this many that wait, the oldest gives way to a note that says so. */
#define SKERRY_TELLER_MAX_NOTES 100

SkerryTeller *skerry_teller_new (SkerryStore *store, const char *sandbox_id);
/* Call this before @agent has sessions. */
void skerry_teller_set_agent (SkerryTeller *self, SkerryAgent *agent);

/* For the session @session_id or, if that is NULL, whichever works next. @note is for the model, so it is in English.
 * Put untrusted text in quotes, and say what it is. */
void skerry_teller_tell (SkerryTeller *self, const char *session_id, const char *note);
