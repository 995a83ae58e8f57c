#include "gateway/guard/skerry-host-rules.h"

#include "base/skerry-json.h"
#include "base/skerry-list-model.h"

struct _SkerryHostRules
{
  GObject parent_instance;

  SkerryStore *store;
  char *scope;
  GPtrArray *rules;
};

SKERRY_DEFINE_ARRAY_MODEL (SkerryHostRules, SKERRY_TYPE_HOST_RULE, rules)
G_DEFINE_FINAL_TYPE_WITH_CODE (SkerryHostRules, skerry_host_rules, G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (G_TYPE_LIST_MODEL, list_model_init))

static void
skerry_host_rules_finalize (GObject *object)
{
  SkerryHostRules *self = SKERRY_HOST_RULES (object);

  g_clear_object (&self->store);
  g_free (self->scope);
  g_ptr_array_unref (self->rules);
  G_OBJECT_CLASS (skerry_host_rules_parent_class)->finalize (object);
}

static void
skerry_host_rules_class_init (SkerryHostRulesClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_host_rules_finalize;
}

static void
skerry_host_rules_init (SkerryHostRules *self)
{
  self->rules = g_ptr_array_new_with_free_func (g_object_unref);
}

static GStrv
dup_patterns (SkerryHostRules *self, gboolean allow)
{
  g_autoptr (GStrvBuilder) patterns = g_strv_builder_new ();

  for (guint i = 0; i < self->rules->len; i++)
    if (skerry_host_rule_get_allow (self->rules->pdata[i]) == allow)
      g_strv_builder_add (patterns, skerry_host_rule_get_pattern (self->rules->pdata[i]));
  return g_strv_builder_end (patterns);
}

static JsonObject *
to_json (SkerryHostRules *self)
{
  g_auto (GStrv) allowed = dup_patterns (self, TRUE);
  g_auto (GStrv) denied = dup_patterns (self, FALSE);

  return skerry_json_new ("allowed", skerry_json_strv ((const char *const *) allowed), "denied",
                          skerry_json_strv ((const char *const *) denied), NULL);
}

static void
save (SkerryHostRules *self)
{
  if (self->store == NULL)
    return;

  g_autoptr (JsonObject) record = to_json (self);

  skerry_store_put_async (self->store, SKERRY_HOST_RULES_KIND, self->scope, record, NULL, NULL);
}

/* Where the rule for @pattern is or belongs; whether it is there. */
static gboolean
find (SkerryHostRules *self, const char *pattern, guint *position)
{
  for (*position = 0; *position < self->rules->len; (*position)++)
    {
      int order = strcmp (skerry_host_rule_get_pattern (self->rules->pdata[*position]), pattern);

      if (order >= 0)
        return order == 0;
    }
  return FALSE;
}

void
skerry_host_rules_set (SkerryHostRules *self, const char *pattern, gboolean allow)
{
  guint position;
  gboolean replaces = find (self, pattern, &position);

  allow = allow != FALSE;
  if (replaces && skerry_host_rule_get_allow (self->rules->pdata[position]) == allow)
    return;
  g_ptr_array_insert (self->rules, (int) position, skerry_host_rule_new (pattern, allow));
  if (replaces)
    g_ptr_array_remove_index (self->rules, position + 1);
  save (self);
  g_list_model_items_changed (G_LIST_MODEL (self), position, replaces, 1);
}

void
skerry_host_rules_remove (SkerryHostRules *self, const char *pattern)
{
  guint position;

  if (!find (self, pattern, &position))
    return;
  g_ptr_array_remove_index (self->rules, position);
  save (self);
  g_list_model_items_changed (G_LIST_MODEL (self), position, 1, 0);
}

void
skerry_host_rules_load (SkerryHostRules *self, const char *const *patterns, gboolean allow)
{
  for (; patterns != NULL && *patterns != NULL; patterns++)
    {
      g_autofree char *pattern = skerry_host_pattern_parse (*patterns, NULL);

      if (pattern != NULL)
        skerry_host_rules_set (self, pattern, allow);
    }
}

static void
apply_edit (SkerryHostRules *self, const char *const *before, const char *const *after)
{
  for (const char *const *pattern = before; pattern != NULL && *pattern != NULL; pattern++)
    if (!g_strv_contains (after, *pattern))
      skerry_host_rules_remove (self, *pattern);
  for (const char *const *pattern = after; *pattern != NULL; pattern++)
    if (before == NULL || !g_strv_contains (before, *pattern))
      skerry_host_rules_set (self, *pattern, TRUE);
}

void
skerry_host_rules_edit (SkerryHostRules *self, const char *const *before, const char *const *after)
{
  /* Save all the changes in one write, so that a crash cannot leave half of them. */
  SkerryStore *store = g_steal_pointer (&self->store);

  apply_edit (self, before, after);
  self->store = store;
  save (self);
}

JsonObject *
skerry_host_rules_dup_edited (SkerryStore *store, const char *scope, const char *const *before,
                              const char *const *after)
{
  g_autoptr (SkerryHostRules) self = skerry_host_rules_new (store, scope, before);

  g_clear_object (&self->store);
  apply_edit (self, before, after);
  return to_json (self);
}

SkerryHostRules *
skerry_host_rules_new (SkerryStore *store, const char *scope, const char *const *initial)
{
  SkerryHostRules *self = g_object_new (SKERRY_TYPE_HOST_RULES, NULL);
  g_autoptr (JsonObject) record = store != NULL ? skerry_store_dup (store, SKERRY_HOST_RULES_KIND, scope) : NULL;
  g_auto (GStrv) allowed = skerry_json_dup_strv (record, "allowed");
  g_auto (GStrv) denied = skerry_json_dup_strv (record, "denied");

  skerry_host_rules_load (self, record != NULL ? (const char *const *) allowed : initial, TRUE);
  skerry_host_rules_load (self, (const char *const *) denied, FALSE);
  g_set_object (&self->store, store);
  self->scope = g_strdup (scope);
  return self;
}

GStrv
skerry_host_rules_dup_allowed (SkerryHostRules *self)
{
  return dup_patterns (self, TRUE);
}

SkerryHostRule *
skerry_host_rules_match (SkerryHostRules *self, const char *host, guint16 port)
{
  SkerryHostRule *best = NULL;
  guint best_score = 0;

  for (guint i = 0; i < self->rules->len; i++)
    {
      guint score = skerry_host_pattern_match (skerry_host_rule_get_pattern (self->rules->pdata[i]), host, port);

      if (score > best_score)
        {
          best = self->rules->pdata[i];
          best_score = score;
        }
    }
  return best;
}
