#include "config.h"

#include "service/inbox/skerry-inbox.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "sandboxes/setup/skerry-setup.h"
#include "service/inbox/skerry-command-entries.h"
#include "service/inbox/skerry-sandbox-entries.h"
#include "store/skerry-saver.h"

#define RECORD_KIND "inbox"
#define RECORD_ID "marks"
/* Changes that come in a burst make one refresh. */
#define GATHER_MS 150
/* Marks whose entry is gone are kept while the inbox is not complete, but no more than this many. */
#define MAX_MARKS 5000

typedef struct
{
  gint64 first_seen;
  gboolean is_shown;
  gboolean is_dismissed;
  gboolean is_present; /* In the latest refresh. */
} Mark;

struct _SkerryInbox
{
  GObject parent_instance;

  SkerrySandboxes *sandboxes;
  SkerryJobList *jobs;
  SkerryCommandEntries *commands;
  SkerryDiskWatch *disk_watch;
  SkerrySaver *saver;

  GHashTable *marks; /* By the ID of any entry but one that works. */
  gint64 jobs_since; /* Those that ended by then are dismissed, or from before there was an inbox. */
  GPtrArray *entries;
  gboolean is_complete;
  guint timeout;
};

G_DEFINE_FINAL_TYPE (SkerryInbox, skerry_inbox, G_TYPE_OBJECT)

static guint changed_signal;

static JsonObject *
describe_marks (gpointer data)
{
  SkerryInbox *self = data;
  JsonObject *marks = json_object_new ();
  GHashTableIter iter;
  gpointer id;
  Mark *mark;

  for (g_hash_table_iter_init (&iter, self->marks); g_hash_table_iter_next (&iter, &id, (gpointer *) &mark);)
    json_object_set_object_member (marks, id,
                                   skerry_json_new ("firstSeen", skerry_json_int (mark->first_seen), "shown",
                                                    skerry_json_boolean (mark->is_shown), "dismissed",
                                                    skerry_json_boolean (mark->is_dismissed), NULL));
  return skerry_json_new ("jobsSince", skerry_json_int (self->jobs_since), "marks", skerry_json_object (marks), NULL);
}

static void
read_marks (SkerryInbox *self, JsonObject *marks)
{
  g_autoptr (GList) ids = marks != NULL ? json_object_get_members (marks) : NULL;

  for (GList *id = ids; id != NULL; id = id->next)
    {
      JsonObject *stored = skerry_json_get_object (marks, id->data);
      Mark mark = {
        .first_seen = skerry_json_get_int (stored, "firstSeen", g_get_real_time ()),
        .is_shown = skerry_json_get_boolean (stored, "shown", FALSE),
        .is_dismissed = skerry_json_get_boolean (stored, "dismissed", FALSE),
      };

      g_hash_table_insert (self->marks, g_strdup (id->data), g_memdup2 (&mark, sizeof mark));
    }
}

static void
save (SkerryInbox *self)
{
  skerry_saver_queue (self->saver, SKERRY_SAVE_SOON);
}

static void
refresh_cb (gpointer data)
{
  SkerryInbox *self = data;

  self->timeout = 0;
  skerry_inbox_refresh (self);
}

static void
queue_refresh (SkerryInbox *self)
{
  if (self->timeout == 0)
    self->timeout = g_timeout_add_once (GATHER_MS, refresh_cb, self);
}

/* @object may be NULL, or followed already. Each is followed by one signal. */
static void
follow (SkerryInbox *self, gpointer object, const char *signal)
{
  if (object != NULL && g_signal_handler_find (object, G_SIGNAL_MATCH_DATA, 0, 0, NULL, NULL, self) == 0)
    g_signal_connect_object (object, signal, G_CALLBACK (queue_refresh), self, G_CONNECT_SWAPPED);
}

/* A sandbox notifies when it gets an agent or a guard, so a refresh always comes in time to follow those. */
static void
follow_sandbox (SkerryInbox *self, SkerrySandbox *sandbox)
{
  SkerryAgent *agent = skerry_sandbox_get_agent (sandbox);
  SkerryGuard *guard = skerry_sandbox_get_guard (sandbox);

  follow (self, sandbox, "notify");
  follow (self, skerry_sandbox_get_turn_log (sandbox), "changed");
  follow (self, skerry_sandbox_get_budget (sandbox), "changed");
  follow (self, skerry_sandbox_get_workspace (sandbox), "notify");
  follow (self, skerry_setup_get (sandbox), "changed");
  follow (self, guard != NULL ? skerry_guard_get_asks (guard) : NULL, "items-changed");
  follow (self, agent, "notify");
  follow (self, agent != NULL ? skerry_agent_get_state (agent) : NULL, "changed");
}

/* Returns whether that is all that they have. */
static gboolean
add_sandboxes (SkerryInbox *self, GPtrArray *entries)
{
  gboolean is_complete = skerry_sandboxes_get_loaded (self->sandboxes);

  for (guint i = 0; i < g_list_model_get_n_items (G_LIST_MODEL (self->sandboxes)); i++)
    {
      g_autoptr (SkerrySandbox) sandbox = g_list_model_get_item (G_LIST_MODEL (self->sandboxes), i);

      follow_sandbox (self, sandbox);
      skerry_sandbox_add_entries (sandbox,
                                  skerry_disk_watch_find (self->disk_watch, skerry_sandbox_get_id (sandbox)) != NULL,
                                  entries);
      is_complete &= skerry_sandbox_knows_entries (sandbox);
    }
  return is_complete;
}

static void
add_disk_pauses (SkerryInbox *self, GPtrArray *entries)
{
  GListModel *pauses = skerry_disk_watch_get_pauses (self->disk_watch);

  for (guint i = 0; i < g_list_model_get_n_items (pauses); i++)
    {
      g_autoptr (SkerryDiskPause) pause = g_list_model_get_item (pauses, i);
      const SkerryGroupKey *key = skerry_disk_pause_get_key (pause);
      SkerrySandbox *sandbox =
          key->kind == SKERRY_GROUP_AGENT ? skerry_sandboxes_find (self->sandboxes, key->id) : NULL;
      gboolean is_stopped = skerry_disk_pause_get_stopped (pause);

      if (key->kind == SKERRY_GROUP_AGENT && sandbox == NULL)
        continue;

      SkerryInboxEntry *entry =
          skerry_inbox_entries_add (entries, SKERRY_INBOX_NEEDS_YOU, SKERRY_INBOX_DISK, key->id, NULL);

      entry->subject = g_strdup (key->id);
      entry->sandbox_id = sandbox != NULL ? g_strdup (key->id) : NULL;
      entry->profile_id = g_strdup (key->profile);
      entry->place =
          sandbox != NULL ? g_strdup (skerry_sandbox_get_name (sandbox)) : g_filename_display_basename (key->project);
      entry->topic = sandbox != NULL ? NULL : g_strdup (_ ("Commands"));
      entry->title = g_strdup (is_stopped ? _ ("Stopped for filling a disk") : _ ("Paused for filling a disk"));
      entry->text = skerry_disk_pause_dup_text (pause, FALSE);
      entry->offer = is_stopped ? NULL : g_strdup (_ ("Resume"));
      entry->is_asked = !is_stopped;
    }
}

static void
clear_presence (gpointer id, gpointer mark, gpointer unused)
{
  ((Mark *) mark)->is_present = FALSE;
}

static gboolean
is_absent (gpointer id, gpointer mark, gpointer unused)
{
  return !((Mark *) mark)->is_present;
}

/* Gives the entries that have no time the one at which they were first seen, and drops those that are dismissed. */
static void
apply_marks (SkerryInbox *self, GPtrArray *entries)
{
  g_hash_table_foreach (self->marks, clear_presence, NULL);
  for (guint i = entries->len; i > 0; i--)
    {
      SkerryInboxEntry *entry = entries->pdata[i - 1];
      Mark *mark = g_hash_table_lookup (self->marks, entry->id);

      if (entry->section == SKERRY_INBOX_WORKING)
        continue;
      if (mark == NULL)
        {
          mark = g_memdup2 (&(Mark){ .first_seen = g_get_real_time () }, sizeof *mark);
          g_hash_table_insert (self->marks, g_strdup (entry->id), mark);
          save (self);
        }
      entry->time = entry->time ?: mark->first_seen;
      /* An agent's problem may be worded like its sandbox's. */
      if (mark->is_dismissed || mark->is_present)
        g_ptr_array_remove_index (entries, i - 1);
      mark->is_present = TRUE;
    }
}

/* Once all jobs are dismissed, one time stands for their marks. A job that runs may yet turn out to have ended while
 * Skerry was away. */
static void
forget_dismissed_jobs (SkerryInbox *self)
{
  g_autoptr (SkerryJob) last = g_list_model_get_item (skerry_job_list_get_finished (self->jobs), 0);

  if (last == NULL || skerry_job_get_ended (last) <= self->jobs_since)
    return;
  for (guint i = 0; i < self->entries->len; i++)
    if (((SkerryInboxEntry *) self->entries->pdata[i])->kind == SKERRY_INBOX_JOB)
      return;
  self->jobs_since = MIN (skerry_job_get_ended (last), g_get_real_time ());
  save (self);
}

void
skerry_inbox_refresh (SkerryInbox *self)
{
  g_autoptr (GPtrArray) previous = self->entries;

  g_clear_handle_id (&self->timeout, g_source_remove);
  self->entries = g_ptr_array_new_with_free_func ((GDestroyNotify) skerry_inbox_entry_free);
  self->is_complete = add_sandboxes (self, self->entries);
  add_disk_pauses (self, self->entries);
  skerry_command_entries_add (self->commands, self->jobs_since, self->entries);
  apply_marks (self, self->entries);
  g_ptr_array_sort (self->entries, skerry_inbox_entry_compare);
  self->is_complete &= skerry_command_entries_complete (self->commands, self->entries);

  forget_dismissed_jobs (self);
  if ((self->is_complete || g_hash_table_size (self->marks) > MAX_MARKS) &&
      g_hash_table_foreach_remove (self->marks, is_absent, NULL) > 0)
    save (self);
  g_signal_emit (self, changed_signal, 0);
}

const GPtrArray *
skerry_inbox_get_entries (SkerryInbox *self)
{
  return self->entries;
}

const SkerryInboxEntry *
skerry_inbox_find (SkerryInbox *self, const char *id)
{
  for (guint i = 0; i < self->entries->len; i++)
    if (g_strcmp0 (((SkerryInboxEntry *) self->entries->pdata[i])->id, id) == 0)
      return self->entries->pdata[i];
  return NULL;
}

guint
skerry_inbox_count (SkerryInbox *self, SkerryInboxSection section)
{
  guint count = 0;

  for (guint i = 0; i < self->entries->len; i++)
    count += ((SkerryInboxEntry *) self->entries->pdata[i])->section == section;
  return count;
}

gboolean
skerry_inbox_is_complete (SkerryInbox *self)
{
  return self->is_complete;
}

static SkerryUsage
sum_yesterday (SkerryLedger *ledger)
{
  g_autoptr (GDateTime) now = g_date_time_new_now_local ();
  g_autoptr (GDateTime) then = g_date_time_add_days (now, -1);
  g_autofree char *day = g_date_time_format (then, "%F");
  g_autoptr (GPtrArray) rows = skerry_ledger_dup_rows (ledger, NULL, day);
  SkerryUsage sum = { 0 };

  for (guint i = 0; i < rows->len; i++)
    if (g_str_equal (((SkerryUsageRow *) rows->pdata[i])->day, day))
      skerry_usage_add (&sum, &((SkerryUsageRow *) rows->pdata[i])->usage);
  return sum;
}

SkerryInboxCost
skerry_inbox_get_cost (SkerryInbox *self)
{
  SkerryLedger *ledger = skerry_sandboxes_get_ledger (self->sandboxes);
  SkerryInboxCost cost = { .today = skerry_ledger_get_today (ledger, NULL), .yesterday = sum_yesterday (ledger) };

  /* From the logs and not the entries, since a turn with two requests has two of those. */
  for (guint i = 0; i < g_list_model_get_n_items (G_LIST_MODEL (self->sandboxes)); i++)
    {
      g_autoptr (SkerrySandbox) sandbox = g_list_model_get_item (G_LIST_MODEL (self->sandboxes), i);
      g_autoptr (GPtrArray) current = skerry_turn_log_dup_current (skerry_sandbox_get_turn_log (sandbox));

      for (guint j = 0; j < current->len; j++)
        {
          const SkerryTurnRecord *record = current->pdata[j];

          if (record->unread || record->outcome == SKERRY_TURN_OPEN)
            skerry_usage_add (&cost.listed, &record->usage);
        }
    }
  return cost;
}

char *
skerry_inbox_cost_describe (const SkerryInboxCost *self)
{
  const SkerryUsage *usages[] = { &self->listed, &self->today, &self->yesterday };
  const char *names[] = { _ ("These turns"), _ ("Today"), _ ("Yesterday") };
  GString *line = g_string_new (NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (usages); i++)
    {
      g_autofree char *cost = skerry_describe_cost (usages[i]);

      if (cost != NULL)
        g_string_append_printf (line, "%s%s: %s", line->len > 0 ? " · " : "", names[i], cost);
    }
  return g_string_free (line, line->len == 0);
}

gboolean
skerry_inbox_has_news (SkerryInbox *self)
{
  GHashTableIter iter;
  Mark *mark;

  /* A mark whose entry is missing stands for a request that the agent has not told this Skerry of yet. */
  skerry_inbox_refresh (self);
  for (g_hash_table_iter_init (&iter, self->marks); g_hash_table_iter_next (&iter, NULL, (gpointer *) &mark);)
    if (!mark->is_shown && !mark->is_dismissed)
      return TRUE;
  return FALSE;
}

void
skerry_inbox_mark_shown (SkerryInbox *self)
{
  GHashTableIter iter;
  Mark *mark;

  for (g_hash_table_iter_init (&iter, self->marks); g_hash_table_iter_next (&iter, NULL, (gpointer *) &mark);)
    if (mark->is_present && !mark->is_shown)
      {
        mark->is_shown = TRUE;
        save (self);
      }
}

static void
dismiss (SkerryInbox *self, const SkerryInboxEntry *entry)
{
  SkerrySandbox *sandbox =
      entry->kind == SKERRY_INBOX_TURN ? skerry_sandboxes_find (self->sandboxes, entry->sandbox_id) : NULL;
  Mark *mark = g_hash_table_lookup (self->marks, entry->id);

  if (sandbox != NULL)
    skerry_turn_log_mark_read (skerry_sandbox_get_turn_log (sandbox), entry->session_id);
  mark->is_dismissed = TRUE;
  save (self);
}

gboolean
skerry_inbox_dismiss (SkerryInbox *self, const char *id, GError **error)
{
  /* An entry's ID changes with each turn that ends, so none is dismissed unseen. */
  skerry_inbox_refresh (self);

  const SkerryInboxEntry *entry = skerry_inbox_find (self, id);

  if (entry == NULL)
    return skerry_fail (error, SKERRY_ERROR_NOT_FOUND, _ ("The inbox has no entry “%s”."), id);
  if (!skerry_inbox_entry_can_dismiss (entry))
    return skerry_fail (error, SKERRY_ERROR_CONFLICT, _ ("That entry stays until it is answered, or its work ends."));
  dismiss (self, entry);
  skerry_inbox_refresh (self);
  return TRUE;
}

void
skerry_inbox_dismiss_section (SkerryInbox *self, SkerryInboxSection section)
{
  for (guint i = 0; i < self->entries->len; i++)
    {
      const SkerryInboxEntry *entry = self->entries->pdata[i];

      if (entry->section == section && skerry_inbox_entry_can_dismiss (entry))
        dismiss (self, entry);
    }
  skerry_inbox_refresh (self);
}

void
skerry_inbox_dismiss_job (SkerryInbox *self, SkerryJob *job)
{
  skerry_inbox_refresh (self);
  for (guint i = 0; i < self->entries->len; i++)
    {
      const SkerryInboxEntry *entry = self->entries->pdata[i];

      if (entry->kind == SKERRY_INBOX_JOB && g_str_equal (entry->subject, skerry_job_get_id (job)) &&
          skerry_inbox_entry_can_dismiss (entry))
        {
          dismiss (self, entry);
          skerry_inbox_refresh (self);
          return;
        }
    }
}

static void
skerry_inbox_finalize (GObject *object)
{
  SkerryInbox *self = SKERRY_INBOX (object);

  g_clear_handle_id (&self->timeout, g_source_remove);
  skerry_saver_free (self->saver);
  g_ptr_array_unref (self->entries);
  g_hash_table_unref (self->marks);
  g_object_unref (self->disk_watch);
  g_object_unref (self->commands);
  g_object_unref (self->jobs);
  g_object_unref (self->sandboxes);
  G_OBJECT_CLASS (skerry_inbox_parent_class)->finalize (object);
}

static void
skerry_inbox_class_init (SkerryInboxClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_inbox_finalize;
  changed_signal =
      g_signal_new ("changed", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
skerry_inbox_init (SkerryInbox *self)
{
  self->marks = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
}

SkerryInbox *
skerry_inbox_new (SkerryStore *store, SkerryProfiles *profiles, SkerrySandboxes *sandboxes,
                  SkerryCommandRunner *commands, SkerryDiskWatch *disk_watch)
{
  SkerryInbox *self = g_object_new (SKERRY_TYPE_INBOX, NULL);
  g_autoptr (JsonObject) stored = skerry_store_dup (store, RECORD_KIND, RECORD_ID);

  self->sandboxes = g_object_ref (sandboxes);
  self->jobs = g_object_ref (skerry_command_runner_get_jobs (commands));
  self->commands = skerry_command_entries_new (profiles, commands);
  self->disk_watch = g_object_ref (disk_watch);
  self->saver = skerry_saver_new (store, RECORD_KIND, RECORD_ID, NULL, describe_marks, self);
  read_marks (self, skerry_json_get_object (stored, "marks"));

  g_autoptr (SkerryJob) last = g_list_model_get_item (skerry_job_list_get_finished (self->jobs), 0);

  self->jobs_since = skerry_json_get_int (stored, "jobsSince", last != NULL ? skerry_job_get_ended (last) : 0);

  g_signal_connect_object (sandboxes, "items-changed", G_CALLBACK (queue_refresh), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (sandboxes, "notify::loaded", G_CALLBACK (queue_refresh), self, G_CONNECT_SWAPPED);
  follow (self, self->commands, "changed");
  follow (self, skerry_disk_watch_get_pauses (disk_watch), "items-changed");
  follow (self, skerry_sandboxes_get_ledger (sandboxes), "changed");
  skerry_inbox_refresh (self);
  return self;
}
