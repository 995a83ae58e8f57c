#include "gateway/guard/skerry-guard-log.h"

#include "base/skerry-json.h"
#include "store/skerry-saver.h"

/* The key of a guard's Log. */
#define LOG_KEY "skerry-guard-log"

typedef struct
{
  GListModel *visits;
  GListModel *asks;
  GHashTable *followed; /* The visits that are connected to, with a reference. */
  SkerrySaver *saver;
} Log;

static void
add_visits (JsonArray *list, GListModel *visits, gboolean asks)
{
  for (guint i = 0; i < g_list_model_get_n_items (visits); i++)
    {
      g_autoptr (SkerryHostVisit) visit = g_list_model_get_item (visits, i);
      /* One that is listed as waiting may not have been judged yet, and so not been searched for secrets. */
      gboolean is_judged = asks || skerry_host_visit_get_verdict (visit) != SKERRY_VERDICT_WAITING;

      if (is_judged && !skerry_host_visit_has_secret (visit))
        json_array_add_object_element (list, skerry_host_visit_to_json (visit));
    }
}

static JsonObject *
describe (gpointer data)
{
  Log *self = data;
  JsonArray *visits = json_array_new ();
  JsonArray *asks = json_array_new ();
  g_autoptr (JsonObject) record =
      skerry_json_new ("visits", skerry_json_array (visits), "asks", skerry_json_array (asks), NULL);

  add_visits (visits, self->visits, FALSE);
  add_visits (asks, self->asks, TRUE);
  return json_array_get_length (visits) + json_array_get_length (asks) > 0 ? g_steal_pointer (&record) : NULL;
}

static void
visit_changed_cb (Log *self, GParamSpec *pspec)
{
  skerry_saver_queue (self->saver, g_str_equal (pspec->name, "verdict") ? SKERRY_SAVE_SOON : SKERRY_SAVE_LATER);
}

static void
let_go (gpointer visit)
{
  g_signal_handlers_disconnect_matched (visit, G_SIGNAL_MATCH_FUNC, 0, 0, NULL, visit_changed_cb, NULL);
  g_object_unref (visit);
}

static void
follow_visits (Log *self)
{
  g_autoptr (GHashTable) before = self->followed;

  self->followed = g_hash_table_new_similar (before);
  for (guint i = 0; i < g_list_model_get_n_items (self->visits); i++)
    {
      g_autoptr (SkerryHostVisit) visit = g_list_model_get_item (self->visits, i);

      if (!g_hash_table_steal (before, visit))
        g_signal_connect_swapped (g_object_ref (visit), "notify", G_CALLBACK (visit_changed_cb), self);
      g_hash_table_add (self->followed, visit);
    }
}

static void
list_changed_cb (Log *self)
{
  follow_visits (self);
  skerry_saver_queue (self->saver, SKERRY_SAVE_SOON);
}

static void
log_free (Log *self)
{
  skerry_saver_free (self->saver);
  g_hash_table_unref (self->followed);
  g_signal_handlers_disconnect_by_data (self->visits, self);
  g_signal_handlers_disconnect_by_data (self->asks, self);
  g_object_unref (self->visits);
  g_object_unref (self->asks);
  g_free (self);
}

static void
restore (SkerryGuard *guard, JsonArray *list, gboolean asks)
{
  for (guint i = 0; i < skerry_json_length (list); i++)
    {
      g_autoptr (SkerryHostVisit) visit = skerry_host_visit_from_json (skerry_json_object_at (list, i));

      if (visit != NULL)
        skerry_guard_restore (guard, visit, asks);
    }
}

void
skerry_guard_log_keep (SkerryGuard *guard, SkerryStore *store, const char *scope, const char *owner_kind)
{
  g_autoptr (JsonObject) record = skerry_store_dup (store, SKERRY_NETWORK_LOG_KIND, scope);
  Log *self = g_new (Log, 1);

  restore (guard, skerry_json_get_array (record, "visits"), FALSE);
  restore (guard, skerry_json_get_array (record, "asks"), TRUE);
  *self = (Log){
    .visits = g_object_ref (skerry_guard_get_visits (guard)),
    .asks = g_object_ref (skerry_guard_get_asks (guard)),
    .followed = g_hash_table_new_full (NULL, NULL, let_go, NULL),
    .saver = skerry_saver_new (store, SKERRY_NETWORK_LOG_KIND, scope, owner_kind, describe, self),
  };
  follow_visits (self);
  g_signal_connect_swapped (self->visits, "items-changed", G_CALLBACK (list_changed_cb), self);
  g_signal_connect_swapped (self->asks, "items-changed", G_CALLBACK (list_changed_cb), self);
  g_object_set_data_full (G_OBJECT (guard), LOG_KEY, self, (GDestroyNotify) log_free);
}

void
skerry_guard_log_erase (SkerryGuard *guard)
{
  Log *self = g_object_get_data (G_OBJECT (guard), LOG_KEY);

  skerry_saver_erase (self->saver);
}
