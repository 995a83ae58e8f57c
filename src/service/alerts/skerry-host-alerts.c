#include "config.h"

#include "service/alerts/skerry-host-alerts.h"

#include <glib/gi18n.h>

#include "gateway/guard/skerry-host-answers.h"

#define ACTION_NAME "answer-host"
/* Hosts that are tried in one burst make one notification. */
#define GATHER_MS 300
/* An asker's ID is a sandbox's ID, or this prefix and a profile's ID. */
#define PROFILE_PREFIX "profile:"

struct _SkerryHostAlerts
{
  GObject parent_instance;

  SkerryAlerts *alerts;
  SkerrySandboxes *sandboxes;
  SkerryProfiles *profiles;
  SkerryCommandRunner *commands;
  GHashTable *shown; /* The IDs of the askers that may have an alert. */
  guint timeout;
};

G_DEFINE_FINAL_TYPE (SkerryHostAlerts, skerry_host_alerts, G_TYPE_OBJECT)

static char *
dup_alert_name (const char *asker_id)
{
  return g_strconcat ("hosts-", asker_id, NULL);
}

typedef void (*AskerFunc) (SkerryHostAlerts *self, const char *id, const char *name, SkerryGuard *guard, gpointer data);

static void
for_each_asker (SkerryHostAlerts *self, AskerFunc function, gpointer data)
{
  GListModel *profiles = G_LIST_MODEL (self->profiles);

  for (guint i = 0; i < g_list_model_get_n_items (G_LIST_MODEL (self->sandboxes)); i++)
    {
      g_autoptr (SkerrySandbox) sandbox = g_list_model_get_item (G_LIST_MODEL (self->sandboxes), i);

      if (skerry_sandbox_get_guard (sandbox) != NULL)
        function (self, skerry_sandbox_get_id (sandbox), skerry_sandbox_get_name (sandbox),
                  skerry_sandbox_get_guard (sandbox), data);
    }
  for (guint i = 0; i < g_list_model_get_n_items (profiles); i++)
    {
      g_autoptr (SkerryProfile) profile = g_list_model_get_item (profiles, i);
      g_autofree char *id = g_strconcat (PROFILE_PREFIX, skerry_profile_get_id (profile), NULL);

      function (self, id, skerry_profile_get_name (profile),
                skerry_command_runner_get_guard (self->commands, skerry_profile_get_id (profile)), data);
    }
}

static void
notify (SkerryHostAlerts *self, const char *asker_id, const char *title, SkerryHostVisit *lone_visit)
{
  gboolean of_profile = g_str_has_prefix (asker_id, PROFILE_PREFIX);
  /* GNOME Shell shows only the first three. */
  const char *const buttons[][2] = { { _ ("Allow Once"), "once" },
                                     { of_profile ? _ ("Always for This Profile") : _ ("Always for This Sandbox"),
                                       "here" },
                                     { _ ("Deny"), "deny" },
                                     { _ ("Always for All"), "everywhere" } };
  g_autofree char *name = dup_alert_name (asker_id);
  g_autoptr (SkerryAlert) alert = skerry_alert_new (name, title, _ ("An allowed host can be sent your code."));

  if (of_profile)
    skerry_alert_set_opener (alert, "show-page", g_variant_new_string ("profiles"));
  else
    skerry_alert_set_opener (alert, "show-sandbox", g_variant_new ("(ss)", asker_id, "network"));
  for (gsize i = 0; lone_visit != NULL && i < G_N_ELEMENTS (buttons); i++)
    skerry_alert_add_button (alert, buttons[i][0], ACTION_NAME,
                             g_variant_new ("(sss)", asker_id, skerry_host_visit_get_title (lone_visit),
                                            buttons[i][1]));
  skerry_alerts_raise (self->alerts, alert);
}

/* Only a digest is stored, since a host's name may hold a secret. */
static gboolean
is_news (SkerryHostAlerts *self, const char *asker_id, const char *title)
{
  g_autofree char *digest = g_compute_checksum_for_string (G_CHECKSUM_SHA256, title, -1);

  return skerry_alerts_remember (self->alerts, asker_id, "hosts", digest);
}

/* The title holds no count, so a flood does not raise the notification again and again. */
static void
update_asker (SkerryHostAlerts *self, const char *id, const char *name, SkerryGuard *guard, gpointer before)
{
  GListModel *asks = skerry_guard_get_asks (guard);
  guint count = g_list_model_get_n_items (asks);
  g_autoptr (SkerryHostVisit) lone_visit = count == 1 ? g_list_model_get_item (asks, 0) : NULL;
  g_autofree char *title = NULL;

  if (count == 0)
    {
      skerry_alerts_remember (self->alerts, id, "hosts", NULL);
      return;
    }
  title = lone_visit != NULL
              ? g_strdup_printf (_ ("%s wants to reach %s"), name, skerry_host_visit_get_title (lone_visit))
              : g_strdup_printf (_ ("%s wants to reach several hosts"), name);
  if (is_news (self, id, title))
    notify (self, id, title, lone_visit);
  g_hash_table_remove (before, id);
  g_hash_table_add (self->shown, g_strdup (id));
}

static void
withdraw (gpointer asker_id, gpointer unused, gpointer alerts)
{
  g_autofree char *name = dup_alert_name (asker_id);

  skerry_alerts_withdraw (alerts, name);
}

static void
update_cb (gpointer data)
{
  SkerryHostAlerts *self = data;
  g_autoptr (GHashTable) before = self->shown;

  self->timeout = 0;
  self->shown = g_hash_table_new_similar (before);
  for_each_asker (self, update_asker, before);
  g_hash_table_foreach (before, withdraw, self->alerts);
}

static void
queue_update (SkerryHostAlerts *self)
{
  if (self->timeout == 0)
    self->timeout = g_timeout_add_once (GATHER_MS, update_cb, self);
}

static void
watch_asker (SkerryHostAlerts *self, const char *id, const char *name, SkerryGuard *guard, gpointer data)
{
  GListModel *asks = skerry_guard_get_asks (guard);

  if (g_signal_handler_find (asks, G_SIGNAL_MATCH_DATA, 0, 0, NULL, NULL, self) == 0)
    g_signal_connect_object (asks, "items-changed", G_CALLBACK (queue_update), self, G_CONNECT_SWAPPED);
}

static void
watch_askers (SkerryHostAlerts *self)
{
  for_each_asker (self, watch_asker, NULL);
  queue_update (self);
}

/* A sandbox that another program made gets its guard when it is edited. */
static void
sandboxes_changed_cb (SkerryHostAlerts *self, guint position, guint removed, guint added)
{
  for (guint i = position; i < position + added; i++)
    {
      g_autoptr (SkerrySandbox) sandbox = g_list_model_get_item (G_LIST_MODEL (self->sandboxes), i);

      if (skerry_sandbox_get_foreign (sandbox))
        g_signal_connect_object (sandbox, "notify::spec", G_CALLBACK (watch_askers), self, G_CONNECT_SWAPPED);
    }
  watch_askers (self);
}

static void
answer_asker (SkerryHostAlerts *self, const char *id, const char *name, SkerryGuard *guard, gpointer parameter)
{
  const char *asker_id, *title, *answer;

  g_variant_get (parameter, "(&s&s&s)", &asker_id, &title, &answer);

  g_autoptr (SkerryHostVisit) visit = g_str_equal (id, asker_id) ? skerry_guard_dup_ask (guard, title) : NULL;

  if (visit != NULL)
    skerry_guard_answer (guard, visit, skerry_host_answer_from_string (answer));
}

static void
answer_activated (SkerryHostAlerts *self, GVariant *parameter)
{
  for_each_asker (self, answer_asker, parameter);
}

static void
skerry_host_alerts_finalize (GObject *object)
{
  SkerryHostAlerts *self = SKERRY_HOST_ALERTS (object);

  g_clear_handle_id (&self->timeout, g_source_remove);
  g_hash_table_foreach (self->shown, withdraw, self->alerts);
  g_object_unref (self->alerts);
  g_object_unref (self->sandboxes);
  g_object_unref (self->profiles);
  g_object_unref (self->commands);
  g_hash_table_unref (self->shown);

  G_OBJECT_CLASS (skerry_host_alerts_parent_class)->finalize (object);
}

static void
skerry_host_alerts_class_init (SkerryHostAlertsClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_host_alerts_finalize;
}

static void
skerry_host_alerts_init (SkerryHostAlerts *self)
{
  self->shown = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
}

SkerryHostAlerts *
skerry_host_alerts_new (SkerryAlerts *alerts, SkerryService *service)
{
  SkerryHostAlerts *self = g_object_new (SKERRY_TYPE_HOST_ALERTS, NULL);

  self->alerts = g_object_ref (alerts);
  self->sandboxes = g_object_ref (skerry_service_get_sandboxes (service));
  self->profiles = g_object_ref (skerry_service_get_profiles (service));
  self->commands = g_object_ref (skerry_service_get_commands (service));
  skerry_alerts_add_action (alerts, ACTION_NAME, "(sss)", G_CALLBACK (answer_activated), self);
  g_signal_connect_object (self->sandboxes, "items-changed", G_CALLBACK (sandboxes_changed_cb), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (self->profiles, "items-changed", G_CALLBACK (watch_askers), self, G_CONNECT_SWAPPED);
  sandboxes_changed_cb (self, 0, 0, g_list_model_get_n_items (G_LIST_MODEL (self->sandboxes)));
  return self;
}
