#include "commands/skerry-profile-guard.h"

#include "base/skerry-json.h"

/* The allowed hosts as they were last applied. */
#define RECORD_KIND "profile-hosts"

/* Host rules are stored by scope. No sandbox's ID has a colon, so this cannot collide with a sandbox's scope. */
static char *
dup_scope (const char *profile)
{
  return g_strconcat ("profile:", profile, NULL);
}

SkerryGuard *
skerry_profile_guard_new (SkerryStore *store, const char *profile, SkerryHostRules *shared_rules)
{
  g_autofree char *scope = dup_scope (profile);
  g_autoptr (SkerryHostRules) rules = skerry_host_rules_new (store, scope, NULL);

  return skerry_guard_new (rules, shared_rules);
}

void
skerry_profile_guard_update (SkerryGuard *guard, SkerryStore *store, const SkerryProfileSnapshot *profile)
{
  SkerryHostRules *rules = skerry_guard_get_own_rules (guard);
  g_autofree char *scope = dup_scope (profile->id);
  g_autoptr (JsonObject) stored = skerry_store_dup (store, RECORD_KIND, scope);
  g_auto (GStrv) applied = skerry_json_dup_strv (stored, "allowed");
  const char *const *before = (const char *const *) applied;
  const char *const *now = (const char *const *) profile->allowed_hosts;

  if (g_strv_equal (before, now))
    return;

  for (guint i = 0; before[i] != NULL; i++)
    if (!g_strv_contains (now, before[i]))
      skerry_host_rules_remove (rules, before[i]);
  for (guint i = 0; now[i] != NULL; i++)
    if (!g_strv_contains (before, now[i]))
      skerry_host_rules_set (rules, now[i], TRUE);

  g_autoptr (JsonObject) record = skerry_json_new ("allowed", skerry_json_strv (now), NULL);

  skerry_store_put_async (store, RECORD_KIND, scope, record, NULL, NULL);
}

void
skerry_profile_guard_forget (SkerryGuard *guard, SkerryStore *store, const char *profile)
{
  SkerryHostRules *rules = skerry_guard_get_own_rules (guard);
  g_autofree char *scope = dup_scope (profile);

  while (g_list_model_get_n_items (G_LIST_MODEL (rules)) > 0)
    {
      g_autoptr (SkerryHostRule) rule = g_list_model_get_item (G_LIST_MODEL (rules), 0);

      skerry_host_rules_remove (rules, skerry_host_rule_get_pattern (rule));
    }
  skerry_store_put_async (store, RECORD_KIND, scope, NULL, NULL, NULL);
}
