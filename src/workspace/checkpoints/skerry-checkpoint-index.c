#include "config.h"

#include "workspace/checkpoints/skerry-checkpoint-index.h"

#include "base/skerry-error.h"
#include "base/skerry-json.h"

#include <glib/gi18n.h>

#define FORMAT 1

static SkerryCheckpointIndexEntry *
append_entry (SkerryCheckpointIndex *self, guint id, SkerryCheckpointKind kind, gint64 time, const char *prompt)
{
  SkerryCheckpointIndexEntry *entry = g_new0 (SkerryCheckpointIndexEntry, 1);

  entry->checkpoint = (SkerryCheckpoint){ id, kind, time, skerry_checkpoint_shorten_prompt (prompt) };
  g_ptr_array_add (self->entries, entry);
  self->next_id = MAX (self->next_id, id + 1);
  return entry;
}

static gboolean
read_oid (JsonObject *object, const char *member, git_oid *oid)
{
  const char *hex = skerry_json_get_string (object, member);

  return hex != NULL && git_oid_fromstrp (oid, hex) == 0;
}

static gboolean
read_entry (SkerryCheckpointIndex *self, JsonObject *object)
{
  for (SkerryCheckpointKind kind = 0; kind <= SKERRY_CHECKPOINT_MANUAL; kind++)
    if (g_strcmp0 (skerry_json_get_string (object, "kind"), skerry_checkpoint_kind_to_string (kind)) == 0)
      {
        SkerryCheckpointIndexEntry *entry =
            append_entry (self, skerry_json_get_int (object, "id", 0), kind, skerry_json_get_int (object, "time", 0),
                          skerry_json_get_string (object, "prompt"));

        return read_oid (object, "tree", &entry->tree);
      }
  return FALSE;
}

static gboolean
read_index (SkerryCheckpointIndex *self, const char *text, gsize length)
{
  g_autoptr (JsonObject) object = skerry_json_parse_object (text, length, NULL);
  JsonArray *entries = skerry_json_get_array (object, "checkpoints");

  self->project = g_strdup (skerry_json_get_string (object, "project"));
  self->next_id = skerry_json_get_int (object, "nextId", 1);
  self->holds_data = skerry_json_get_boolean (object, "holdsData", TRUE);
  self->project_size = skerry_json_get_int (object, "projectSize", 0);
  self->store_size = skerry_json_get_int (object, "storeSize", 0);
  for (guint i = 0; i < skerry_json_length (entries); i++)
    if (!read_entry (self, skerry_json_object_at (entries, i)))
      return FALSE;
  return skerry_json_get_int (object, "format", 0) == FORMAT && read_oid (object, "rules", &self->rules);
}

SkerryCheckpointIndex *
skerry_checkpoint_index_load (const char *file, GError **error)
{
  SkerryCheckpointIndex *self = g_new0 (SkerryCheckpointIndex, 1);
  g_autoptr (GError) failure = NULL;
  g_autofree char *text = NULL;
  gsize length;

  self->entries = g_ptr_array_new_with_free_func ((GDestroyNotify) skerry_checkpoint_free);
  self->next_id = 1;
  self->holds_data = TRUE;
  if (g_file_get_contents (file, &text, &length, &failure)
          ? read_index (self, text, length)
          : g_error_matches (failure, G_FILE_ERROR, G_FILE_ERROR_NOENT))
    return self;

  if (failure != NULL)
    g_propagate_error (error, g_steal_pointer (&failure));
  else
    skerry_fail (
        error, SKERRY_ERROR_FAILED,
        _ ("The list of checkpoints in %s is damaged, or is from a newer Skerry. Move it away to start afresh."), file);
  skerry_checkpoint_index_free (self);
  return NULL;
}

gboolean
skerry_checkpoint_index_save (SkerryCheckpointIndex *self, const char *file, GError **error)
{
  JsonArray *entries = json_array_new ();

  for (guint i = 0; i < self->entries->len; i++)
    {
      SkerryCheckpointIndexEntry *entry = self->entries->pdata[i];
      JsonObject *object = json_object_new ();

      json_object_set_int_member (object, "id", entry->checkpoint.id);
      json_object_set_string_member (object, "kind", skerry_checkpoint_kind_to_string (entry->checkpoint.kind));
      json_object_set_int_member (object, "time", entry->checkpoint.time);
      json_object_set_string_member (object, "prompt", entry->checkpoint.prompt);
      json_object_set_string_member (object, "tree", git_oid_tostr_s (&entry->tree));
      json_array_add_object_element (entries, object);
    }

  g_autoptr (JsonObject) object = json_object_new ();

  json_object_set_int_member (object, "format", FORMAT);
  json_object_set_string_member (object, "project", self->project);
  json_object_set_int_member (object, "nextId", self->next_id);
  json_object_set_boolean_member (object, "holdsData", self->holds_data);
  json_object_set_string_member (object, "rules", git_oid_tostr_s (&self->rules));
  json_object_set_int_member (object, "projectSize", self->project_size);
  json_object_set_int_member (object, "storeSize", self->store_size);
  json_object_set_array_member (object, "checkpoints", entries);

  g_autofree char *text = skerry_json_print (object);

  return g_file_set_contents_full (file, text, -1, G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE, 0600,
                                   error);
}

void
skerry_checkpoint_index_free (SkerryCheckpointIndex *self)
{
  g_free (self->project);
  g_ptr_array_unref (self->entries);
  g_free (self);
}

SkerryCheckpointIndexEntry *
skerry_checkpoint_index_add (SkerryCheckpointIndex *self, SkerryCheckpointKind kind, const char *prompt,
                             const git_oid *tree)
{
  SkerryCheckpointIndexEntry *entry =
      append_entry (self, self->next_id, kind, g_get_real_time () / G_USEC_PER_SEC, prompt);

  entry->tree = *tree;
  return entry;
}

SkerryCheckpointIndexEntry *
skerry_checkpoint_index_find (SkerryCheckpointIndex *self, guint id, GError **error)
{
  for (guint i = self->entries->len; i-- > 0;)
    {
      SkerryCheckpointIndexEntry *entry = self->entries->pdata[i];

      if (id == SKERRY_LAST_PROMPT ? entry->checkpoint.kind == SKERRY_CHECKPOINT_PROMPT : entry->checkpoint.id == id)
        return entry;
    }

  if (id == SKERRY_LAST_PROMPT)
    skerry_fail (error, SKERRY_ERROR_NOT_FOUND, _ ("The agent has had no prompt yet."));
  else
    skerry_fail (error, SKERRY_ERROR_NOT_FOUND, _ ("There is no checkpoint %u."), id);
  return NULL;
}

SkerryCheckpointIndexEntry *
skerry_checkpoint_index_find_end (SkerryCheckpointIndex *self, SkerryCheckpointIndexEntry *start)
{
  for (guint i = 0; i < self->entries->len; i++)
    {
      SkerryCheckpointIndexEntry *entry = self->entries->pdata[i];

      if (entry->checkpoint.id > start->checkpoint.id && entry->checkpoint.kind != SKERRY_CHECKPOINT_MANUAL)
        return entry;
    }
  return NULL;
}
