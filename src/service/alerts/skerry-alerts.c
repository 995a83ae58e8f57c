#include "service/alerts/skerry-alerts.h"

#include "base/skerry-json.h"
#include "store/skerry-sandbox-kinds.h"

struct _SkerryAlerts
{
  GObject parent_instance;

  SkerryStore *store;
  GSimpleActionGroup *actions;
};

G_DEFINE_FINAL_TYPE (SkerryAlerts, skerry_alerts, G_TYPE_OBJECT)

static guint raised_signal;
static guint withdrawn_signal;
static guint failed_signal;

GActionGroup *
skerry_alerts_get_actions (SkerryAlerts *self)
{
  return G_ACTION_GROUP (self->actions);
}

void
skerry_alerts_add_action (SkerryAlerts *self, const char *name, const char *parameter_type, GCallback activated,
                          gpointer source)
{
  g_autoptr (GSimpleAction) action = g_simple_action_new (name, G_VARIANT_TYPE (parameter_type));

  g_signal_connect_object (action, "activate", activated, source, G_CONNECT_SWAPPED);
  g_action_map_add_action (G_ACTION_MAP (self->actions), G_ACTION (action));
}

void
skerry_alerts_raise (SkerryAlerts *self, SkerryAlert *alert)
{
  g_signal_emit (self, raised_signal, 0, alert);
}

void
skerry_alerts_withdraw (SkerryAlerts *self, const char *name)
{
  g_signal_emit (self, withdrawn_signal, 0, name);
}

void
skerry_alerts_report (SkerryAlerts *self, const GError *error)
{
  if (error != NULL)
    g_signal_emit (self, failed_signal, 0, error->message);
}

gboolean
skerry_alerts_remember (SkerryAlerts *self, const char *owner, const char *name, const char *subject)
{
  g_autoptr (JsonObject) record = skerry_store_dup (self->store, SKERRY_NOTIFIED_KIND, owner) ?: json_object_new ();

  if (g_strcmp0 (skerry_json_get_string (record, name), subject) == 0)
    return FALSE;
  if (subject != NULL)
    json_object_set_string_member (record, name, subject);
  else
    json_object_remove_member (record, name);
  skerry_store_put_async (self->store, SKERRY_NOTIFIED_KIND, owner, json_object_get_size (record) > 0 ? record : NULL,
                          NULL, NULL);
  return subject != NULL;
}

static void
skerry_alerts_finalize (GObject *object)
{
  SkerryAlerts *self = SKERRY_ALERTS (object);

  g_object_unref (self->actions);
  g_object_unref (self->store);
  G_OBJECT_CLASS (skerry_alerts_parent_class)->finalize (object);
}

static guint
add_signal (const char *name, GType parameter)
{
  return g_signal_new (name, SKERRY_TYPE_ALERTS, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1, parameter);
}

static void
skerry_alerts_class_init (SkerryAlertsClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_alerts_finalize;
  raised_signal = add_signal ("raised", G_TYPE_POINTER);
  withdrawn_signal = add_signal ("withdrawn", G_TYPE_STRING);
  failed_signal = add_signal ("failed", G_TYPE_STRING);
}

static void
skerry_alerts_init (SkerryAlerts *self)
{
  self->actions = g_simple_action_group_new ();
}

SkerryAlerts *
skerry_alerts_new (SkerryStore *store)
{
  SkerryAlerts *self = g_object_new (SKERRY_TYPE_ALERTS, NULL);

  self->store = g_object_ref (store);
  return self;
}
