#include "ui/window/skerry-waiting-notifier.h"

#include "ui/changes/skerry-journal-watcher.h"
#include "ui/history/skerry-journal-text.h"
#include "workspace/skerry-workspace.h"

#include <glib/gi18n.h>

#define NAME_PREFIX "waiting-"

struct _SkerryWaitingNotifier
{
  GObject parent_instance;

  SkerryWindow *window;
  GApplication *application;
  GHashTable *shown; /* The names of the notifications. */
};

G_DEFINE_FINAL_TYPE (SkerryWaitingNotifier, skerry_waiting_notifier, G_TYPE_OBJECT)

static const char *
explain (const SkerryJournalInfo *info)
{
  g_autoptr (SkerryWorkspace) workspace = skerry_workspace_obtain (info->id);
  guint conflicts = skerry_workspace_get_waiting (workspace, SKERRY_WAITING_CONFLICT);

  if (conflicts == 0)
    return _ ("What this computer would run by itself stays out of your project until you accept it.");
  if (conflicts >= info->waiting)
    return _ ("Where you and the sandbox changed the same file, your version stays until you choose.");
  return _ ("Some are conflicts with your edits, and some stay out of your project until you accept them.");
}

static void
more_waiting_cb (SkerryWaitingNotifier *self, const SkerryJournalInfo *info)
{
  if (skerry_window_is_showing_journal (self->window, info->id))
    return;

  g_autofree char *place = skerry_journal_info_dup_title (info);
  /* Translators: %s is the name of a sandbox, or a folder. */
  g_autofree char *title =
      g_strdup_printf (ngettext ("%'u file waits for you in %s", "%'u files wait for you in %s", info->waiting),
                       info->waiting, place);
  g_autoptr (GNotification) notification = g_notification_new (title);
  char *name = g_strconcat (NAME_PREFIX, info->id, NULL);

  g_notification_set_body (notification, explain (info));
  g_notification_set_default_action_and_target (notification, "app.show-changes", "s", info->id);
  g_application_send_notification (self->application, name, notification);
  g_hash_table_add (self->shown, name);
}

static gboolean
withdraw (gpointer name, gpointer value, gpointer user_data)
{
  g_application_withdraw_notification (SKERRY_WAITING_NOTIFIER (user_data)->application, name);
  return TRUE;
}

static gboolean
withdraw_if_settled (gpointer name, gpointer value, gpointer self)
{
  const char *id = (char *) name + strlen (NAME_PREFIX);

  return skerry_journal_watcher_count_waiting (skerry_journal_watcher_get (), id) == 0 && withdraw (name, value, self);
}

static void
journals_changed_cb (SkerryWaitingNotifier *self)
{
  g_hash_table_foreach_remove (self->shown, withdraw_if_settled, self);
}

static void
skerry_waiting_notifier_finalize (GObject *object)
{
  SkerryWaitingNotifier *self = SKERRY_WAITING_NOTIFIER (object);

  g_hash_table_foreach_remove (self->shown, withdraw, self);
  g_hash_table_unref (self->shown);
  G_OBJECT_CLASS (skerry_waiting_notifier_parent_class)->finalize (object);
}

static void
skerry_waiting_notifier_class_init (SkerryWaitingNotifierClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_waiting_notifier_finalize;
}

static void
skerry_waiting_notifier_init (SkerryWaitingNotifier *self)
{
  SkerryJournalWatcher *watcher = skerry_journal_watcher_get ();

  self->shown = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_signal_connect_object (watcher, "more-waiting", G_CALLBACK (more_waiting_cb), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (watcher, "changed", G_CALLBACK (journals_changed_cb), self, G_CONNECT_SWAPPED);
}

SkerryWaitingNotifier *
skerry_waiting_notifier_new (SkerryWindow *window)
{
  SkerryWaitingNotifier *self = g_object_new (SKERRY_TYPE_WAITING_NOTIFIER, NULL);

  self->window = window;
  self->application = G_APPLICATION (gtk_window_get_application (GTK_WINDOW (window)));
  return self;
}
