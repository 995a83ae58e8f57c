#include "config.h"

#include "service/inbox/skerry-command-entries.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "service/inbox/skerry-job-facts.h"
#include "service/inbox/skerry-sandbox-entries.h"

#define FACTS_KEY "skerry-job-facts"
#define MAX_READING 8

struct _SkerryCommandEntries
{
  GObject parent_instance;

  SkerryProfiles *profiles;
  SkerryCommandRunner *commands;
  GCancellable *cancellable;
  GHashTable *reading; /* The jobs whose facts are on their way. */

  GPtrArray *journals; /* NULL until they have been listed. */
  gboolean is_listing;
  gboolean is_outdated;
  gulong history_hook;
};

G_DEFINE_FINAL_TYPE (SkerryCommandEntries, skerry_command_entries, G_TYPE_OBJECT)

static guint changed_signal;

static void
emit_changed (SkerryCommandEntries *self)
{
  g_signal_emit (self, changed_signal, 0);
}

static void list_journals (SkerryCommandEntries *self);

static void
journals_listed_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GError) error = NULL;
  GPtrArray *journals = skerry_journals_list_finish (result, &error);
  SkerryCommandEntries *self = user_data;

  if (skerry_is_cancelled (error))
    return;
  if (journals == NULL)
    g_message ("Could not list the journals: %s", error->message);
  g_clear_pointer (&self->journals, g_ptr_array_unref);
  self->journals = journals;
  self->is_listing = FALSE;
  if (self->is_outdated)
    list_journals (self);
  emit_changed (self);
}

static void
list_journals (SkerryCommandEntries *self)
{
  self->is_outdated = self->is_listing;
  if (self->is_listing)
    return;
  self->is_listing = TRUE;
  skerry_journals_list_async (NULL, self->cancellable, journals_listed_cb, self);
}

static const SkerryJournalInfo *
find_journal (SkerryCommandEntries *self, const char *id)
{
  for (guint i = 0; self->journals != NULL && i < self->journals->len; i++)
    if (g_str_equal (((SkerryJournalInfo *) self->journals->pdata[i])->id, id))
      return self->journals->pdata[i];
  return NULL;
}

/* The histories of commands come and go with their sandboxes, so this hears the signal of the whole class. */
static gboolean
history_changed_cb (GSignalInvocationHint *hint, guint n_values, const GValue *values, gpointer data)
{
  SkerryWorkspace *workspace = skerry_history_get_workspace (g_value_get_object (values));
  const SkerryJournalInfo *info = find_journal (data, skerry_workspace_get_id (workspace));
  guint waiting = skerry_workspace_get_waiting (workspace, SKERRY_WAITING_HELD) +
                  skerry_workspace_get_waiting (workspace, SKERRY_WAITING_CONFLICT);

  if (info != NULL ? info->origin == SKERRY_ORIGIN_COMMANDS && info->waiting != waiting : waiting > 0)
    list_journals (data);
  return TRUE;
}

static void
add_waiting_files (SkerryCommandEntries *self, GPtrArray *entries)
{
  for (guint i = 0; self->journals != NULL && i < self->journals->len; i++)
    {
      const SkerryJournalInfo *info = self->journals->pdata[i];
      SkerryInboxEntry *entry = info->origin == SKERRY_ORIGIN_COMMANDS && info->retired == 0
                                    ? skerry_inbox_entries_add_files (entries, info->id, info->waiting)
                                    : NULL;

      if (entry == NULL)
        continue;
      entry->profile_id = g_strdup (info->name);
      entry->place = g_filename_display_basename (info->project);
      entry->text = g_strdup (_ ("A command wrote them, and they stay out of your project until you accept them."));
    }
}

static void
add_hosts (SkerryCommandEntries *self, GPtrArray *entries)
{
  for (guint i = 0; i < g_list_model_get_n_items (G_LIST_MODEL (self->profiles)); i++)
    {
      g_autoptr (SkerryProfile) profile = g_list_model_get_item (G_LIST_MODEL (self->profiles), i);
      const char *id = skerry_profile_get_id (profile);
      SkerryGuard *guard = skerry_command_runner_get_guard (self->commands, id);
      g_autofree char *owner = g_strconcat ("profile:", id, NULL);

      if (guard != NULL &&
          g_signal_handler_find (skerry_guard_get_asks (guard), G_SIGNAL_MATCH_DATA, 0, 0, NULL, NULL, self) == 0)
        g_signal_connect_object (skerry_guard_get_asks (guard), "items-changed", G_CALLBACK (emit_changed), self,
                                 G_CONNECT_SWAPPED);
      for (guint j = skerry_inbox_entries_add_hosts (entries, owner, guard); j < entries->len; j++)
        {
          SkerryInboxEntry *entry = entries->pdata[j];

          entry->profile_id = g_strdup (id);
          entry->place = g_strdup (skerry_profile_get_name (profile));
          entry->topic = g_strdup (_ ("Commands"));
        }
    }
}

static char *
dup_trouble (SkerryJob *job)
{
  const SkerryTurnReport *report = skerry_job_get_changes (job);

  if (skerry_job_get_status (job) == SKERRY_JOB_LOST)
    return g_strdup (_ ("Its sandbox went away before it ended"));
  if (skerry_job_get_status (job) == SKERRY_JOB_FAILED && report->problem == NULL)
    return g_strdup_printf (_ ("Exit code %d"), skerry_job_get_exit_status (job));
  return g_strdup (report->problem);
}

static void
add_job (SkerryJob *job, GPtrArray *entries)
{
  SkerryJobStatus status = skerry_job_get_status (job);
  SkerryInboxSection ended = status == SKERRY_JOB_SUCCEEDED ? SKERRY_INBOX_FINISHED : SKERRY_INBOX_FAILED;
  SkerryInboxEntry *entry =
      skerry_inbox_entries_add (entries, status == SKERRY_JOB_RUNNING ? SKERRY_INBOX_WORKING : ended, SKERRY_INBOX_JOB,
                                skerry_job_get_id (job), NULL);
  const char *project = skerry_job_get_project (job);

  entry->subject = g_strdup (skerry_job_get_id (job));
  entry->profile_id = g_strdup (skerry_job_get_profile (job));
  entry->place = *project != '\0' ? g_filename_display_basename (project) : g_strdup (entry->profile_id);
  entry->topic = g_strdup (skerry_job_get_title (job));
  entry->title = g_strdup (skerry_job_status_get_label (status));
  entry->text = dup_trouble (job);
  entry->time = skerry_job_get_ended (job) ?: skerry_job_get_started (job);
  entry->duration = MAX ((skerry_job_get_ended (job) ?: g_get_real_time ()) - skerry_job_get_started (job), 0);
}

static guint
hash_command (gconstpointer job)
{
  return g_str_hash (skerry_job_get_title ((SkerryJob *) job));
}

static gboolean
is_same_command (gconstpointer a, gconstpointer b)
{
  SkerryJob *first = (SkerryJob *) a;
  SkerryJob *second = (SkerryJob *) b;

  return g_str_equal (skerry_job_get_command (first), skerry_job_get_command (second)) &&
         g_str_equal (skerry_job_get_project (first), skerry_job_get_project (second)) &&
         g_str_equal (skerry_job_get_profile (first), skerry_job_get_profile (second));
}

void
skerry_command_entries_add (SkerryCommandEntries *self, gint64 since, GPtrArray *entries)
{
  GListModel *running = skerry_job_list_get_running (skerry_command_runner_get_jobs (self->commands));
  GListModel *finished = skerry_job_list_get_finished (skerry_command_runner_get_jobs (self->commands));
  g_autoptr (GHashTable) listed = g_hash_table_new (hash_command, is_same_command);

  add_hosts (self, entries);
  add_waiting_files (self, entries);
  for (guint i = 0; i < g_list_model_get_n_items (running); i++)
    {
      g_autoptr (SkerryJob) job = g_list_model_get_item (running, i);

      add_job (job, entries);
    }
  for (guint i = 0; i < g_list_model_get_n_items (finished); i++)
    {
      g_autoptr (SkerryJob) job = g_list_model_get_item (finished, i);

      if (skerry_job_get_ended (job) <= since)
        break;
      if (skerry_job_get_status (job) != SKERRY_JOB_CANCELLED && g_hash_table_add (listed, job))
        add_job (job, entries);
    }
}

static void
facts_read_cb (GObject *job, GAsyncResult *result, gpointer user_data)
{
  SkerryJobFacts *facts = skerry_job_facts_read_finish (SKERRY_JOB (job), result, NULL);
  SkerryCommandEntries *self = user_data;

  if (facts == NULL)
    return;
  g_object_set_data_full (job, FACTS_KEY, facts, (GDestroyNotify) skerry_job_facts_free);
  g_hash_table_remove (self->reading, job);
  emit_changed (self);
}

gboolean
skerry_command_entries_complete (SkerryCommandEntries *self, GPtrArray *entries)
{
  for (guint i = 0; i < entries->len; i++)
    {
      SkerryInboxEntry *entry = entries->pdata[i];

      if (entry->kind != SKERRY_INBOX_JOB || entry->section == SKERRY_INBOX_WORKING)
        continue;

      SkerryJob *job = skerry_job_list_find (skerry_command_runner_get_jobs (self->commands), entry->subject);
      const SkerryJobFacts *facts = g_object_get_data (G_OBJECT (job), FACTS_KEY);

      if (facts != NULL)
        {
          entry->words = g_strdup (facts->last_line);
          entry->n_files = facts->n_files;
        }
      else if (g_hash_table_size (self->reading) < MAX_READING && g_hash_table_add (self->reading, job))
        skerry_job_facts_read_async (self->commands, job, self->cancellable, facts_read_cb, self);
    }
  return g_hash_table_size (self->reading) == 0 && !self->is_listing;
}

static void
skerry_command_entries_finalize (GObject *object)
{
  SkerryCommandEntries *self = SKERRY_COMMAND_ENTRIES (object);

  g_signal_remove_emission_hook (g_signal_lookup ("changed", SKERRY_TYPE_HISTORY), self->history_hook);
  g_cancellable_cancel (self->cancellable);
  g_object_unref (self->cancellable);
  g_hash_table_unref (self->reading);
  g_clear_pointer (&self->journals, g_ptr_array_unref);
  g_object_unref (self->commands);
  g_object_unref (self->profiles);
  G_OBJECT_CLASS (skerry_command_entries_parent_class)->finalize (object);
}

static void
skerry_command_entries_class_init (SkerryCommandEntriesClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_command_entries_finalize;
  changed_signal =
      g_signal_new ("changed", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  g_type_class_ref (SKERRY_TYPE_HISTORY);
}

static void
skerry_command_entries_init (SkerryCommandEntries *self)
{
  self->cancellable = g_cancellable_new ();
  self->reading = g_hash_table_new (NULL, NULL);
  self->history_hook =
      g_signal_add_emission_hook (g_signal_lookup ("changed", SKERRY_TYPE_HISTORY), 0, history_changed_cb, self, NULL);
}

SkerryCommandEntries *
skerry_command_entries_new (SkerryProfiles *profiles, SkerryCommandRunner *commands)
{
  SkerryCommandEntries *self = g_object_new (SKERRY_TYPE_COMMAND_ENTRIES, NULL);
  SkerryJobList *jobs = skerry_command_runner_get_jobs (commands);

  self->profiles = g_object_ref (profiles);
  self->commands = g_object_ref (commands);
  g_signal_connect_object (profiles, "items-changed", G_CALLBACK (emit_changed), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (commands, "guard-added", G_CALLBACK (emit_changed), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (skerry_job_list_get_running (jobs), "items-changed", G_CALLBACK (emit_changed), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (skerry_job_list_get_finished (jobs), "items-changed", G_CALLBACK (emit_changed), self,
                           G_CONNECT_SWAPPED);
  list_journals (self);
  return self;
}
