#include "sandboxes/turns/skerry-turn-files.h"

#include "base/skerry-error.h"
#include "base/skerry-thread.h"

/* A turn that goes on more often than this is counted by its first stretches. */
#define MAX_CHECKPOINTS 200

struct _SkerryTurnFiles
{
  GObject parent_instance;

  SkerryTurnLog *log;
  SkerryHistory *history;
  GCancellable *cancellable;
  GQueue awaiting; /* The records whose checkpoint has been asked for, in the order in which the history answers. */
  guint idle;

  /* The count that is under way. */
  SkerryTurnRecord *record;
  GCancellable *counting;
  guint position; /* Among its checkpoints. */
  GHashTable *paths;
  guint changes_checkpoint;
  gboolean is_shared;
};

G_DEFINE_FINAL_TYPE (SkerryTurnFiles, skerry_turn_files, G_TYPE_OBJECT)

static void count_next_checkpoint (SkerryTurnFiles *self);

gboolean
skerry_change_is_file (const SkerryChange *change)
{
  return change->type != SKERRY_ITEM_DATA && change->type != SKERRY_ITEM_REPOSITORY;
}

static void
stop_counting (SkerryTurnFiles *self)
{
  g_cancellable_cancel (self->counting);
  g_clear_object (&self->counting);
  g_clear_pointer (&self->record, skerry_turn_record_unref);
  g_hash_table_remove_all (self->paths);
  self->position = self->changes_checkpoint = 0;
  self->is_shared = FALSE;
}

static void
start_counting_cb (gpointer data)
{
  SkerryTurnFiles *self = data;
  g_autoptr (GPtrArray) current = skerry_turn_log_dup_current (self->log);

  self->idle = 0;
  if (self->record != NULL || !g_queue_is_empty (&self->awaiting))
    return;
  for (guint i = 0; i < current->len; i++)
    if (((SkerryTurnRecord *) current->pdata[i])->needs_count)
      {
        self->record = skerry_turn_record_ref (current->pdata[i]);
        self->counting = g_cancellable_new ();
        count_next_checkpoint (self);
        return;
      }
}

/* Later, so that the history has been told of the turn's end first. */
static void
queue_count (SkerryTurnFiles *self)
{
  if (self->idle == 0)
    self->idle = skerry_call_soon (start_counting_cb, self);
}

static void
compared_cb (GObject *history, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (SkerryDiff) diff = skerry_history_diff_finish (SKERRY_HISTORY (history), result, &error);
  SkerryTurnFiles *self = user_data;

  if (skerry_is_cancelled (error))
    return;
  if (diff == NULL)
    g_message ("Could not count the files that a turn changed: %s", error->message);
  for (guint i = 0; diff != NULL && i < diff->changes->len; i++)
    {
      const SkerryChange *change = diff->changes->pdata[i];

      if (!skerry_change_is_file (change))
        continue;
      g_hash_table_add (self->paths, g_strdup (change->path));
      self->changes_checkpoint = self->changes_checkpoint ?: diff->checkpoint;
      self->is_shared |= diff->turns > 1;
    }
  count_next_checkpoint (self);
}

static void
count_next_checkpoint (SkerryTurnFiles *self)
{
  SkerryTurnRecord *record = self->record;

  if (self->position < record->checkpoints->len)
    {
      skerry_history_diff_async (self->history, g_array_index (record->checkpoints, guint, self->position++),
                                 SKERRY_SPAN_TURN, SKERRY_DIFF_PLAIN, self->counting, compared_cb, self);
      return;
    }
  record->needs_count = FALSE;
  record->n_files = g_hash_table_size (self->paths);
  record->changes_checkpoint = self->changes_checkpoint;
  record->shares_changes = self->is_shared;
  skerry_turn_log_update (self->log, record);
  stop_counting (self);
  queue_count (self);
}

void
skerry_turn_files_give_way (SkerryTurnFiles *self)
{
  stop_counting (self);
  queue_count (self);
}

static guint
find_open_checkpoint (GPtrArray *checkpoints)
{
  for (guint i = checkpoints->len; i > 0; i--)
    {
      const SkerryCheckpoint *checkpoint = checkpoints->pdata[i - 1];

      if (checkpoint->kind != SKERRY_CHECKPOINT_MANUAL)
        return checkpoint->kind == SKERRY_CHECKPOINT_PROMPT ? checkpoint->id : 0;
    }
  return 0;
}

static void
listed_cb (GObject *history, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GPtrArray) checkpoints = skerry_history_list_finish (SKERRY_HISTORY (history), result, &error);
  SkerryTurnFiles *self = user_data;

  if (skerry_is_cancelled (error))
    return;

  g_autoptr (SkerryTurnRecord) record = g_queue_pop_head (&self->awaiting);
  guint id = checkpoints != NULL ? find_open_checkpoint (checkpoints) : 0;

  if (checkpoints == NULL)
    g_message ("Could not find a turn’s checkpoint: %s", error->message);
  if (id != 0 && !skerry_turn_record_has_checkpoint (record, id) && record->checkpoints->len < MAX_CHECKPOINTS)
    {
      g_array_append_val (record->checkpoints, id);
      skerry_turn_log_update (self->log, record);
    }
  queue_count (self);
}

/* The history has been told that the turn is under way, and will hear of its end only after this request. */
static void
working_cb (SkerryTurnFiles *self, SkerryTurnRecord *record)
{
  stop_counting (self);
  g_queue_push_tail (&self->awaiting, skerry_turn_record_ref (record));
  skerry_history_list_async (self->history, self->cancellable, listed_cb, self);
}

/* Turns that overlap have one checkpoint, so those that ended earlier may now have more changes too. Going back
 * through the sessions, it stops at the first that was idle all along, which keeps old ones from being read. */
static void
recount_overlapping (SkerryTurnFiles *self, const SkerryTurnRecord *ended)
{
  g_auto (GStrv) sessions = skerry_turn_log_dup_sessions (self->log);
  guint first = skerry_turn_record_get_checkpoint (ended);

  for (guint i = first != 0 ? g_strv_length (sessions) : 0; i > 0; i--)
    {
      const GPtrArray *turns = skerry_turn_log_get_turns (self->log, sessions[i - 1]);
      gboolean is_recent = FALSE;

      for (guint j = 0; turns != NULL && j < turns->len; j++)
        {
          SkerryTurnRecord *record = turns->pdata[j];
          guint last = record->checkpoints->len > 0
                           ? g_array_index (record->checkpoints, guint, record->checkpoints->len - 1)
                           : 0;

          is_recent |= last >= first || record->ended >= ended->started;
          if (record->outcome != SKERRY_TURN_OPEN && !record->needs_count &&
              skerry_turn_record_has_checkpoint (ended, last))
            {
              record->needs_count = TRUE;
              skerry_turn_log_update (self->log, record);
            }
        }
      if (!is_recent)
        return;
    }
}

static void
ended_cb (SkerryTurnFiles *self, SkerryTurnRecord *record)
{
  recount_overlapping (self, record);
  skerry_turn_files_give_way (self);
}

static void
skerry_turn_files_finalize (GObject *object)
{
  SkerryTurnFiles *self = SKERRY_TURN_FILES (object);

  stop_counting (self);
  g_cancellable_cancel (self->cancellable);
  g_object_unref (self->cancellable);
  g_clear_handle_id (&self->idle, g_source_remove);
  g_queue_clear_full (&self->awaiting, (GDestroyNotify) skerry_turn_record_unref);
  g_hash_table_unref (self->paths);
  g_object_unref (self->history);
  g_object_unref (self->log);
  G_OBJECT_CLASS (skerry_turn_files_parent_class)->finalize (object);
}

static void
skerry_turn_files_class_init (SkerryTurnFilesClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_turn_files_finalize;
}

static void
skerry_turn_files_init (SkerryTurnFiles *self)
{
  self->cancellable = g_cancellable_new ();
  self->paths = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
}

SkerryTurnFiles *
skerry_turn_files_new (SkerryTurnLog *log, SkerryHistory *history)
{
  SkerryTurnFiles *self = g_object_new (SKERRY_TYPE_TURN_FILES, NULL);

  self->log = g_object_ref (log);
  self->history = g_object_ref (history);
  g_signal_connect_object (log, "working", G_CALLBACK (working_cb), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (log, "ended", G_CALLBACK (ended_cb), self, G_CONNECT_SWAPPED);
  queue_count (self);
  return self;
}
