#include "config.h"

#include "sandboxes/turns/skerry-turn-record.h"

#include <glib/gi18n.h>

#include "base/skerry-amounts.h"
#include "base/skerry-json.h"

static const char *const outcomes[] = { "open", "finished", "failed", "aborted" };

SkerryTurnRecord *
skerry_turn_record_new (const char *session_id, const char *session_title)
{
  SkerryTurnRecord *self = g_rc_box_new0 (SkerryTurnRecord);

  self->session_id = g_strdup (session_id);
  self->session_title = g_strdup (session_title);
  self->prompt_ids = g_ptr_array_new_null_terminated (1, g_free, TRUE);
  self->started = self->ended = g_get_real_time ();
  self->checkpoints = g_array_new (FALSE, FALSE, sizeof (guint));
  self->undos = g_array_new (FALSE, FALSE, sizeof (SkerryUndoMark));
  return self;
}

SkerryTurnRecord *
skerry_turn_record_ref (SkerryTurnRecord *self)
{
  return g_rc_box_acquire (self);
}

static void
record_clear (gpointer data)
{
  SkerryTurnRecord *self = data;

  g_free (self->session_id);
  g_free (self->session_title);
  g_ptr_array_unref (self->prompt_ids);
  g_free (self->last_message_id);
  g_free (self->reason);
  g_free (self->words);
  g_array_unref (self->checkpoints);
  g_array_unref (self->undos);
}

void
skerry_turn_record_unref (SkerryTurnRecord *self)
{
  g_rc_box_release_full (self, record_clear);
}

gint64
skerry_turn_record_get_duration (const SkerryTurnRecord *self)
{
  return MAX ((self->outcome == SKERRY_TURN_OPEN ? g_get_real_time () : self->ended) - self->started, 0);
}

guint
skerry_turn_record_get_checkpoint (const SkerryTurnRecord *self)
{
  return self->checkpoints->len > 0 ? g_array_index (self->checkpoints, guint, 0) : 0;
}

gboolean
skerry_turn_record_has_checkpoint (const SkerryTurnRecord *self, guint checkpoint)
{
  for (guint i = 0; i < self->checkpoints->len; i++)
    if (g_array_index (self->checkpoints, guint, i) == checkpoint)
      return TRUE;
  return FALSE;
}

gboolean
skerry_turn_record_has_prompt (const SkerryTurnRecord *self, const char *message_id)
{
  return g_ptr_array_find_with_equal_func (self->prompt_ids, message_id, g_str_equal, NULL);
}

guint
skerry_turn_record_count_undone (const SkerryTurnRecord *self)
{
  guint count = 0;

  for (guint i = 0; i < self->undos->len; i++)
    if (g_array_index (self->undos, SkerryUndoMark, i).hits && !g_array_index (self->undos, SkerryUndoMark, i).undone)
      count += g_array_index (self->undos, SkerryUndoMark, i).n_files;
  return self->undone ? self->n_files : MIN (count, self->n_files);
}

const char *
skerry_turn_outcome_to_string (SkerryTurnOutcome outcome)
{
  return outcomes[outcome];
}

/* There are many records, so what is false or zero is left out. */
static JsonNode *
write_flag (gboolean value)
{
  return value ? skerry_json_boolean (TRUE) : NULL;
}

static JsonNode *
write_number (gint64 value)
{
  return value != 0 ? skerry_json_int (value) : NULL;
}

static JsonNode *
write_checkpoints (GArray *checkpoints)
{
  JsonArray *list = json_array_new ();

  for (guint i = 0; i < checkpoints->len; i++)
    json_array_add_object_element (list,
                                   skerry_json_new ("id", write_number (g_array_index (checkpoints, guint, i)), NULL));
  return skerry_json_array (list);
}

static JsonNode *
write_undos (GArray *undos)
{
  JsonArray *list = undos->len > 0 ? json_array_new () : NULL;

  for (guint i = 0; i < undos->len; i++)
    {
      const SkerryUndoMark *mark = &g_array_index (undos, SkerryUndoMark, i);

      json_array_add_object_element (list, skerry_json_new ("time", write_number (mark->time), "checkpoint",
                                                            write_number (mark->checkpoint), "files",
                                                            write_number (mark->n_files), "redo",
                                                            write_flag (mark->is_redo), "follows",
                                                            write_flag (mark->follows), "hits", write_flag (mark->hits),
                                                            "undone", write_flag (mark->undone), NULL));
    }
  return skerry_json_array (list);
}

JsonObject *
skerry_turn_record_to_json (const SkerryTurnRecord *self)
{
  /* clang-format off */
  JsonObject *object = skerry_json_new (
      "prompts", skerry_json_strv ((const char *const *) self->prompt_ids->pdata),
      "lastMessage", skerry_json_string (self->last_message_id),
      "firstCreated", write_number (self->first_created),
      "lastCreated", write_number (self->last_created),
      "started", write_number (self->started),
      "ended", write_number (self->ended),
      "outcome", skerry_json_string (outcomes[self->outcome]),
      "reason", skerry_json_string (self->reason),
      "words", skerry_json_string (self->words),
      "unread", write_flag (self->unread),
      "checkpoints", write_checkpoints (self->checkpoints),
      "needsCount", write_flag (self->needs_count),
      "files", write_number (self->n_files),
      "changesCheckpoint", write_number (self->changes_checkpoint),
      "sharesChanges", write_flag (self->shares_changes),
      "undone", write_flag (self->undone),
      "undos", write_undos (self->undos),
      NULL);
  /* clang-format on */

  skerry_usage_write_json (&self->usage, object);
  return object;
}

static guint
read_count (JsonObject *object, const char *member)
{
  gint64 count = skerry_json_get_int (object, member, 0);

  return CLAMP (count, 0, G_MAXINT);
}

static gint64
read_time (JsonObject *object, const char *member)
{
  gint64 time = skerry_json_get_int (object, member, 0);

  return CLAMP (time, 0, G_MAXINT64 / 4);
}

static void
read_lists (SkerryTurnRecord *self, JsonObject *object)
{
  g_auto (GStrv) prompts = skerry_json_dup_strv (object, "prompts");
  JsonArray *checkpoints = skerry_json_get_array (object, "checkpoints");
  JsonArray *undos = skerry_json_get_array (object, "undos");

  for (char **id = prompts; *id != NULL; id++)
    g_ptr_array_add (self->prompt_ids, g_strdup (*id));
  for (guint i = 0; i < skerry_json_length (checkpoints); i++)
    {
      guint id = read_count (skerry_json_object_at (checkpoints, i), "id");

      if (id != 0)
        g_array_append_val (self->checkpoints, id);
    }
  for (guint i = 0; i < skerry_json_length (undos); i++)
    {
      JsonObject *undo = skerry_json_object_at (undos, i);
      SkerryUndoMark mark = {
        .time = read_time (undo, "time"),
        .checkpoint = read_count (undo, "checkpoint"),
        .n_files = read_count (undo, "files"),
        .is_redo = skerry_json_get_boolean (undo, "redo", FALSE),
        .follows = skerry_json_get_boolean (undo, "follows", FALSE),
        .hits = skerry_json_get_boolean (undo, "hits", FALSE),
        .undone = skerry_json_get_boolean (undo, "undone", FALSE),
      };

      g_array_append_val (self->undos, mark);
    }
}

SkerryTurnRecord *
skerry_turn_record_from_json (JsonObject *object, const char *session_id, const char *session_title)
{
  SkerryTurnOutcome outcome = 0;

  while (outcome < G_N_ELEMENTS (outcomes) &&
         g_strcmp0 (outcomes[outcome], skerry_json_get_string (object, "outcome")) != 0)
    outcome++;
  if (outcome == G_N_ELEMENTS (outcomes))
    return NULL;

  SkerryTurnRecord *self = skerry_turn_record_new (session_id, session_title);

  self->last_message_id = g_strdup (skerry_json_get_string (object, "lastMessage"));
  self->first_created = skerry_json_get_int (object, "firstCreated", 0);
  self->last_created = skerry_json_get_int (object, "lastCreated", 0);
  self->started = read_time (object, "started");
  self->ended = read_time (object, "ended");
  self->outcome = outcome;
  self->reason = g_strdup (skerry_json_get_string (object, "reason"));
  self->words = g_strdup (skerry_json_get_string (object, "words"));
  self->usage = skerry_usage_from_json (object);
  self->unread = skerry_json_get_boolean (object, "unread", FALSE);
  self->needs_count = skerry_json_get_boolean (object, "needsCount", FALSE);
  self->n_files = read_count (object, "files");
  self->changes_checkpoint = read_count (object, "changesCheckpoint");
  self->shares_changes = skerry_json_get_boolean (object, "sharesChanges", FALSE);
  self->undone = skerry_json_get_boolean (object, "undone", FALSE);
  read_lists (self, object);
  return self;
}

char *
skerry_undo_mark_describe (const SkerryUndoMark *self)
{
  if (self->n_files == 0)
    return g_strdup (self->is_redo ? _ ("You took back an undo") : _ ("You undid changes to data or branches"));
  return g_strdup_printf (self->is_redo ? ngettext ("You took back the undo of %u file",
                                                    "You took back the undo of %u files", self->n_files)
                                        : ngettext ("You undid changes to %u file", "You undid changes to %u files",
                                                    self->n_files),
                          self->n_files);
}

char *
skerry_describe_changed_files (guint count)
{
  return g_strdup_printf (ngettext ("%u file changed", "%u files changed", count), count);
}

char *
skerry_describe_cost (const SkerryUsage *usage)
{
  if (usage->requests == 0)
    return NULL;
  if (usage->dollars > 0 || usage->unpriced_tokens == 0)
    return skerry_format_cost (usage->dollars, (double) usage->unpriced_tokens);

  g_autofree char *tokens =
      skerry_format_amount ((double) skerry_token_counts_sum (&usage->tokens), SKERRY_UNIT_TOKENS);

  /* Translators: %s is such as "1,200 tokens". */
  return g_strdup_printf (_ ("%s, cost unknown"), tokens);
}
