#include "config.h"

#include "ui/network/skerry-host-notifier.h"

#include <glib/gi18n.h>

#include "ui/common/skerry-core.h"
#include "ui/common/skerry-notified.h"
#include "ui/network/skerry-host-answers.h"

#define ACTION_NAME "answer-host"
/* Hosts that are tried in one burst make one notification. */
#define GATHER_MS 300
/* An asker's ID is a sandbox's ID, or this prefix and a profile's ID. */
#define PROFILE_PREFIX "profile:"

struct _SkerryHostNotifier
{
  GObject parent_instance;

  GApplication *application; /* It owns the notifier. */
  SkerrySandboxes *sandboxes;
  GHashTable *shown; /* An asker's ID, to the title of its notification. */
  guint timeout;
};

G_DEFINE_FINAL_TYPE (SkerryHostNotifier, skerry_host_notifier, G_TYPE_OBJECT)

static char *
dup_notification_id (const char *asker_id)
{
  return g_strconcat ("hosts-", asker_id, NULL);
}

typedef void (*AskerFunc) (SkerryHostNotifier *self, const char *id, const char *name, SkerryGuard *guard,
                           gpointer data);

static void
for_each_asker (SkerryHostNotifier *self, AskerFunc function, gpointer data)
{
  GListModel *profiles = G_LIST_MODEL (skerry_get_profiles ());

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
                skerry_command_runner_get_guard (skerry_get_commands (), skerry_profile_get_id (profile)), data);
    }
}

static void
notify (SkerryHostNotifier *self, const char *asker_id, const char *title, SkerryHostVisit *lone_visit)
{
  gboolean of_profile = g_str_has_prefix (asker_id, PROFILE_PREFIX);
  /* GNOME Shell shows only the first three. */
  const char *const buttons[][2] = { { _ ("Allow Once"), "once" },
                                     { of_profile ? _ ("Always for This Profile") : _ ("Always for This Sandbox"),
                                       "here" },
                                     { _ ("Deny"), "deny" },
                                     { _ ("Always for All"), "everywhere" } };
  g_autoptr (GNotification) notification = g_notification_new (title);
  g_autofree char *id = dup_notification_id (asker_id);

  g_notification_set_body (notification, _ ("An allowed host can be sent your code."));
  if (of_profile)
    g_notification_set_default_action (notification, "app.show-page::profiles");
  else
    g_notification_set_default_action_and_target (notification, "app.show-sandbox", "(ss)", asker_id, "network");
  for (gsize i = 0; lone_visit != NULL && i < G_N_ELEMENTS (buttons); i++)
    g_notification_add_button_with_target (notification, buttons[i][0], "app." ACTION_NAME, "(sss)", asker_id,
                                           skerry_host_visit_get_title (lone_visit), buttons[i][1]);
  g_application_send_notification (self->application, id, notification);
}

/* Only a digest is stored, since a host's name may hold a secret. */
static gboolean
is_news (const char *asker_id, const char *title)
{
  g_autofree char *digest = g_compute_checksum_for_string (G_CHECKSUM_SHA256, title, -1);

  return skerry_notified_set (asker_id, "hosts", digest);
}

/* The title holds no count, so a flood does not raise the notification again and again. */
static void
update_asker (SkerryHostNotifier *self, const char *id, const char *name, SkerryGuard *guard, gpointer before)
{
  GListModel *asks = skerry_guard_get_asks (guard);
  guint count = g_list_model_get_n_items (asks);
  g_autoptr (SkerryHostVisit) lone_visit = count == 1 ? g_list_model_get_item (asks, 0) : NULL;
  char *title;

  if (count == 0)
    {
      skerry_notified_set (id, "hosts", NULL);
      return;
    }
  title = lone_visit != NULL
              ? g_strdup_printf (_ ("%s wants to reach %s"), name, skerry_host_visit_get_title (lone_visit))
              : g_strdup_printf (_ ("%s wants to reach several hosts"), name);
  if (is_news (id, title))
    notify (self, id, title, lone_visit);
  g_hash_table_remove (before, id);
  g_hash_table_insert (self->shown, g_strdup (id), title);
}

static void
withdraw (gpointer asker_id, gpointer title, gpointer application)
{
  g_autofree char *id = dup_notification_id (asker_id);

  g_application_withdraw_notification (application, id);
}

static void
update_cb (gpointer data)
{
  SkerryHostNotifier *self = data;
  g_autoptr (GHashTable) before = self->shown;

  self->timeout = 0;
  self->shown = g_hash_table_new_similar (before);
  for_each_asker (self, update_asker, before);
  g_hash_table_foreach (before, withdraw, self->application);
}

static void
queue_update (SkerryHostNotifier *self)
{
  if (self->timeout == 0)
    self->timeout = g_timeout_add_once (GATHER_MS, update_cb, self);
}

static void
watch_asker (SkerryHostNotifier *self, const char *id, const char *name, SkerryGuard *guard, gpointer data)
{
  GListModel *asks = skerry_guard_get_asks (guard);

  if (g_signal_handler_find (asks, G_SIGNAL_MATCH_DATA, 0, 0, NULL, NULL, self) == 0)
    g_signal_connect_object (asks, "items-changed", G_CALLBACK (queue_update), self, G_CONNECT_SWAPPED);
}

static void
watch_askers (SkerryHostNotifier *self)
{
  for_each_asker (self, watch_asker, NULL);
  queue_update (self);
}

/* A notification can outlive its question, and then answers nothing. */
static void
answer_asker (SkerryHostNotifier *self, const char *id, const char *name, SkerryGuard *guard, gpointer parameter)
{
  GListModel *asks = skerry_guard_get_asks (guard);
  const char *asker_id, *title, *answer;

  g_variant_get (parameter, "(&s&s&s)", &asker_id, &title, &answer);
  for (guint i = 0; g_str_equal (id, asker_id) && i < g_list_model_get_n_items (asks); i++)
    {
      g_autoptr (SkerryHostVisit) visit = g_list_model_get_item (asks, i);

      if (g_str_equal (skerry_host_visit_get_title (visit), title))
        {
          skerry_guard_answer (guard, visit, skerry_host_answer_from_string (answer));
          return;
        }
    }
}

static void
answer_activated (SkerryHostNotifier *self, GVariant *parameter)
{
  for_each_asker (self, answer_asker, parameter);
}

static void
shutdown_cb (SkerryHostNotifier *self)
{
  g_hash_table_foreach (self->shown, withdraw, self->application);
}

static void
skerry_host_notifier_finalize (GObject *object)
{
  SkerryHostNotifier *self = SKERRY_HOST_NOTIFIER (object);

  g_clear_handle_id (&self->timeout, g_source_remove);
  g_clear_object (&self->sandboxes);
  g_hash_table_unref (self->shown);

  G_OBJECT_CLASS (skerry_host_notifier_parent_class)->finalize (object);
}

static void
skerry_host_notifier_class_init (SkerryHostNotifierClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_host_notifier_finalize;
}

static void
skerry_host_notifier_init (SkerryHostNotifier *self)
{
  self->shown = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
}

SkerryHostNotifier *
skerry_host_notifier_new (GApplication *application, SkerrySandboxes *sandboxes)
{
  SkerryHostNotifier *self = g_object_new (SKERRY_TYPE_HOST_NOTIFIER, NULL);
  g_autoptr (GSimpleAction) action = g_simple_action_new (ACTION_NAME, G_VARIANT_TYPE ("(sss)"));

  self->application = application;
  self->sandboxes = g_object_ref (sandboxes);
  g_signal_connect_object (action, "activate", G_CALLBACK (answer_activated), self, G_CONNECT_SWAPPED);
  g_action_map_add_action (G_ACTION_MAP (application), G_ACTION (action));
  g_signal_connect_object (application, "shutdown", G_CALLBACK (shutdown_cb), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (sandboxes, "items-changed", G_CALLBACK (watch_askers), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (skerry_get_profiles (), "items-changed", G_CALLBACK (watch_askers), self, G_CONNECT_SWAPPED);
  watch_askers (self);
  return self;
}
