#include "ui/changes/skerry-journal-watcher.h"

#include "workspace/history/skerry-history.h"

/* Reading the list opens every journal. */
#define PAUSE_MS 500

struct _SkerryJournalWatcher
{
  GObject parent_instance;

  GPtrArray *journals;
  guint followers;
  gboolean busy; /* Reading, or pausing after that. */
  gboolean outdated;
};

G_DEFINE_FINAL_TYPE (SkerryJournalWatcher, skerry_journal_watcher, G_TYPE_OBJECT)

static guint changed_signal;
static guint more_waiting_signal;

static const SkerryJournalInfo *
find (GPtrArray *journals, const char *id)
{
  for (guint i = 0; journals != NULL && i < journals->len; i++)
    if (g_str_equal (((SkerryJournalInfo *) journals->pdata[i])->id, id))
      return journals->pdata[i];
  return NULL;
}

static guint
count_waiting (GPtrArray *journals, const char *id)
{
  const SkerryJournalInfo *info = find (journals, id);

  return info != NULL ? info->waiting : 0;
}

static void
pause_ended_cb (gpointer data)
{
  SkerryJournalWatcher *self = data;

  self->busy = FALSE;
  if (self->outdated)
    skerry_journal_watcher_refresh (self);
}

static void
listed_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  SkerryJournalWatcher *self = user_data;
  g_autoptr (GError) error = NULL;
  GPtrArray *journals = skerry_journals_list_finish (result, &error);

  g_timeout_add_once (PAUSE_MS, pause_ended_cb, self);
  if (journals == NULL)
    {
      g_message ("Could not list the journals: %s", error->message);
      return;
    }

  g_autoptr (GPtrArray) previous = self->journals;

  self->journals = journals;
  g_signal_emit (self, changed_signal, 0);
  for (guint i = 0; previous != NULL && i < journals->len; i++)
    {
      const SkerryJournalInfo *info = journals->pdata[i];

      if (info->waiting > 0 && info->waiting > count_waiting (previous, info->id))
        g_signal_emit (self, more_waiting_signal, 0, info);
    }
}

void
skerry_journal_watcher_refresh (SkerryJournalWatcher *self)
{
  self->outdated = self->busy;
  if (self->busy)
    return;
  self->busy = TRUE;
  skerry_journals_list_async (NULL, NULL, listed_cb, self);
}

static gboolean
history_changed_cb (GSignalInvocationHint *hint, guint n_values, const GValue *values, gpointer data)
{
  SkerryJournalWatcher *self = data;
  SkerryWorkspace *workspace = skerry_history_get_workspace (g_value_get_object (values));
  guint waiting = skerry_workspace_get_waiting (workspace, SKERRY_WAITING_HELD) +
                  skerry_workspace_get_waiting (workspace, SKERRY_WAITING_CONFLICT);
  const SkerryJournalInfo *info = find (self->journals, skerry_workspace_get_id (workspace));

  if (self->followers > 0 || info == NULL || waiting != info->waiting)
    skerry_journal_watcher_refresh (self);
  return TRUE;
}

static void
erased_cb (GObject *source, GAsyncResult *result, gpointer self)
{
  skerry_journal_watcher_refresh (self);
}

void
skerry_journal_watcher_erase (SkerryJournalWatcher *self, const char *id)
{
  g_autoptr (SkerryHistory) history = skerry_history_obtain (id);

  skerry_history_retire_async (history, TRUE, erased_cb, self);
}

static void
skerry_journal_watcher_class_init (SkerryJournalWatcherClass *klass)
{
  GType type = SKERRY_TYPE_JOURNAL_WATCHER;

  changed_signal = g_signal_new ("changed", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  more_waiting_signal =
      g_signal_new ("more-waiting", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1, G_TYPE_POINTER);
}

/* The histories of commands come and go with their sandboxes, so it listens to the signal of the whole class. */
static void
skerry_journal_watcher_init (SkerryJournalWatcher *self)
{
  g_type_class_ref (SKERRY_TYPE_HISTORY);
  g_signal_add_emission_hook (g_signal_lookup ("changed", SKERRY_TYPE_HISTORY), 0, history_changed_cb, self, NULL);
  skerry_journal_watcher_refresh (self);
}

SkerryJournalWatcher *
skerry_journal_watcher_get (void)
{
  static SkerryJournalWatcher *watcher;

  if (watcher == NULL)
    watcher = g_object_new (SKERRY_TYPE_JOURNAL_WATCHER, NULL);
  return watcher;
}

GPtrArray *
skerry_journal_watcher_get_journals (SkerryJournalWatcher *self)
{
  return self->journals;
}

guint
skerry_journal_watcher_count_waiting (SkerryJournalWatcher *self, const char *id)
{
  return count_waiting (self->journals, id);
}

gboolean
skerry_journal_watcher_is_retired (SkerryJournalWatcher *self, const char *id)
{
  const SkerryJournalInfo *info = find (self->journals, id);

  return info != NULL && info->retired != 0;
}

void
skerry_journal_watcher_follow (SkerryJournalWatcher *self, gboolean follow)
{
  self->followers += follow ? 1 : -1;
  if (follow)
    skerry_journal_watcher_refresh (self);
}
