#pragma once

#include "gateway/guard/skerry-host-pattern.h"
#include "gateway/guard/skerry-host-rule.h"
#include "store/skerry-sandbox-kinds.h"
#include "store/skerry-store.h"

/* Which hosts are allowed or denied, for one sandbox or for all, kept in the store: a GListModel of SkerryHostRule,
 * sorted by pattern. Guards share it, on the main thread. */
#define SKERRY_TYPE_HOST_RULES (skerry_host_rules_get_type ())
G_DECLARE_FINAL_TYPE (SkerryHostRules, skerry_host_rules, SKERRY, HOST_RULES, GObject)

/* @scope is a sandbox's ID or SKERRY_HOST_RULES_ALL, and is the ID of the record. The patterns in @initial (or NULL)
 * are allowed while the store has no such record. Without a @store, nothing is kept. */
SkerryHostRules *skerry_host_rules_new (SkerryStore *store, const char *scope, const char *const *initial);
/* These take a canonical pattern. */
void skerry_host_rules_set (SkerryHostRules *self, const char *pattern, gboolean allow);
void skerry_host_rules_remove (SkerryHostRules *self, const char *pattern);
/* Sets each of @patterns that is one, in any spelling. */
void skerry_host_rules_load (SkerryHostRules *self, const char *const *patterns, gboolean allow);
/* Takes over an edit of the allowed patterns from @before (or NULL) to @after, and no more: the user may have answered
 * for other hosts meanwhile. */
void skerry_host_rules_edit (SkerryHostRules *self, const char *const *before, const char *const *after);
/* The record that this gives, for a worker to save together with the rest of the edit. */
JsonObject *skerry_host_rules_dup_edited (SkerryStore *store, const char *scope, const char *const *before,
                                          const char *const *after);

GStrv skerry_host_rules_dup_allowed (SkerryHostRules *self);

/* The most specific rule that matches, or NULL. */
SkerryHostRule *skerry_host_rules_match (SkerryHostRules *self, const char *host, guint16 port);
