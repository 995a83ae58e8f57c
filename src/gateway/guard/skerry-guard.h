#pragma once

#include "gateway/guard/skerry-host-rules.h"
#include "gateway/guard/skerry-host-visit.h"
#include "gateway/tokens/skerry-tokens.h"

/* Decides which hosts one guarded sandbox reaches, asks the user about the others, and remembers what happened.
 * The sandbox's own rules come first, then the shared ones, then the package sources and the hosts with a token. The
 * gateway and the window share it, on the main thread.
 *
 * Signal "changed": a rule, a package source or a token did.
 * Signal "judged" (const char *sandbox_id, SkerryHostVisit, SkerryVerdict): a connection has its verdict, or has begun
 * to wait for one. A handler may answer.
 * Signal "allowed-once" (SkerryHostVisit): the user has given that answer, which changes no rule.
 * Signal "sources-wanted": see skerry_guard_defer_package_sources(). */
#define SKERRY_TYPE_GUARD (skerry_guard_get_type ())
G_DECLARE_FINAL_TYPE (SkerryGuard, skerry_guard, SKERRY, GUARD, GObject)

#define SKERRY_GUARD_MAX_ASKS 20
#define SKERRY_GUARD_MAX_VISITS 300

typedef enum
{
  SKERRY_ANSWER_ALLOW_ONCE, /* For a minute from its first use, since one command often connects several times. */
  SKERRY_ANSWER_ALLOW_HERE,
  SKERRY_ANSWER_ALLOW_EVERYWHERE,
  SKERRY_ANSWER_DENY,    /* Becomes one of the sandbox's rules. */
  SKERRY_ANSWER_DISMISS, /* Refuses what waits now, and asks again next time. */
} SkerryHostAnswer;

SkerryGuard *skerry_guard_new (SkerryHostRules *own_rules, SkerryHostRules *shared_rules);
SkerryHostRules *skerry_guard_get_own_rules (SkerryGuard *self);
SkerryHostRules *skerry_guard_get_shared_rules (SkerryGuard *self);
/* Patterns from skerry_package_sources_ask(), allowed unless a rule denies them. */
void skerry_guard_set_package_sources (SkerryGuard *self, const char *const *patterns);
/* Says that the package sources are not known. The next connection that none of the user's rules decides emits
 * "sources-wanted", and such connections wait until skerry_guard_set_package_sources() is called. */
void skerry_guard_defer_package_sources (SkerryGuard *self);
/* A host with one of @tokens (or NULL) is allowed like a package source. */
void skerry_guard_set_tokens (SkerryGuard *self, SkerryTokens *tokens);
SkerryTokens *skerry_guard_get_tokens (SkerryGuard *self);
gboolean skerry_guard_has_token (SkerryGuard *self, const char *host, guint16 port);
/* Whether the user allowed the host themselves, by a rule or for once. Else it is at most for downloads. */
gboolean skerry_guard_allows_uploads (SkerryGuard *self, SkerryHostVisit *visit);
/* The package sources as a list of SkerryHostRule. */
GListModel *skerry_guard_get_package_sources (SkerryGuard *self);

/* Every SkerryHostVisit, the newest host first. Past the limit, the least recent is forgotten. */
GListModel *skerry_guard_get_visits (SkerryGuard *self);
void skerry_guard_clear_visits (SkerryGuard *self);
/* The visits that need an answer, oldest first. One stays after its connections gave up, until it is answered or a
 * rule covers it. */
GListModel *skerry_guard_get_asks (SkerryGuard *self);
/* The one of those that has this title, or NULL. */
SkerryHostVisit *skerry_guard_dup_ask (SkerryGuard *self, const char *title);
/* Takes any visit, asking or not. */
void skerry_guard_answer (SkerryGuard *self, SkerryHostVisit *visit, SkerryHostAnswer answer);

/* Puts back a stored visit, after those so far. With @asks it is a question, unless a rule now covers it. */
void skerry_guard_restore (SkerryGuard *self, SkerryHostVisit *visit, gboolean asks);

/* The rest is for the gateway. */

/* Notes an attempt. */
SkerryHostVisit *skerry_guard_visit (SkerryGuard *self, const char *host, guint16 port);
/* Gives a verdict on the name, after waiting for the user if need be. */
void skerry_guard_admit_async (SkerryGuard *self, const char *sandbox_id, SkerryHostVisit *visit,
                               GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data);
SkerryVerdict skerry_guard_admit_finish (SkerryGuard *self, GAsyncResult *result);
/* An admitted name has resolved only to addresses such as @address, which is not allowed. */
void skerry_guard_note_private (SkerryGuard *self, const char *sandbox_id, SkerryHostVisit *visit, const char *address);
/* A host that is only for downloads was sent something else. The visit says so until the user allows that. */
void skerry_guard_note_upload (SkerryGuard *self, const char *sandbox_id, SkerryHostVisit *visit);
/* The rule that decides, or NULL. */
SkerryHostRule *skerry_guard_match (SkerryGuard *self, const char *host, guint16 port);
/* Whether @address is public, or the user allowed that very address and port. */
gboolean skerry_guard_allows_address (SkerryGuard *self, GInetAddress *address, guint16 port);
/* The host to connect to for each lent port of this computer, by GUINT_TO_POINTER (port). */
GHashTable *skerry_guard_dup_lent_ports (SkerryGuard *self);
/* How long a connection waits for an answer. */
void skerry_guard_set_patience (SkerryGuard *self, guint milliseconds);
