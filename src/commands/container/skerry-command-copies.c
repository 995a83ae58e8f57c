#include "commands/container/skerry-command-copies.h"

#include "base/skerry-json.h"

/* Longer than its journal is kept, whenever that is next pruned. */
#define KEPT_AFTER_REMOVAL_SECONDS ((gint64) 2 * SKERRY_RETENTION_DAYS * 24 * 60 * 60)

struct _SkerryCommandCopies
{
  GObject parent_instance;

  SkerryStore *store;
  SkerryProfiles *profiles;
  GHashTable *copies; /* By their group's ID. */
};

G_DEFINE_FINAL_TYPE (SkerryCommandCopies, skerry_command_copies, G_TYPE_OBJECT)

SkerryCommandCopy *
skerry_command_copies_obtain (SkerryCommandCopies *self, SkerryGroupKey *key)
{
  SkerryCommandCopy *copy = g_hash_table_lookup (self->copies, key->id);

  if (copy == NULL)
    {
      copy = skerry_command_copy_new (key, self->store, self->profiles);
      g_hash_table_insert (self->copies, g_strdup (key->id), copy);
      if (skerry_command_copy_get_used (copy) == 0)
        skerry_command_copy_follow_choices (copy);
    }
  return copy;
}

GPtrArray *
skerry_command_copies_list (SkerryCommandCopies *self, const char *server)
{
  GPtrArray *found = g_ptr_array_new ();
  GHashTableIter iter;
  gpointer copy;

  for (g_hash_table_iter_init (&iter, self->copies); g_hash_table_iter_next (&iter, NULL, &copy);)
    if (skerry_command_copy_get_used (copy) != 0 && g_str_equal (skerry_command_copy_get_key (copy)->server, server))
      g_ptr_array_add (found, copy);
  return found;
}

/* While the administrator's file cannot be read, a profile may only stand in for theirs, which hides more. */
static void
follow_choices (SkerryCommandCopies *self)
{
  GHashTableIter iter;
  gpointer copy;

  for (g_hash_table_iter_init (&iter, self->copies); g_hash_table_iter_next (&iter, NULL, &copy);)
    if (skerry_command_copy_get_removed (copy) == 0 &&
        (skerry_profiles_get_problem (self->profiles) == NULL || skerry_command_copy_is_marked (copy)))
      skerry_command_copy_follow_choices (copy);
}

static void
load (SkerryCommandCopies *self, const char *id)
{
  g_autoptr (JsonObject) record = skerry_store_dup (self->store, SKERRY_COMMAND_COPY_KIND, id);
  g_autoptr (SkerryGroupKey) key = skerry_group_key_new (SKERRY_GROUP_COMMANDS, id);
  gint64 removed = skerry_json_get_int (record, "removed", 0);

  key->server = g_strdup (skerry_json_get_string (record, "server"));
  key->profile = g_strdup (skerry_json_get_string (record, "profile"));
  key->project = g_strdup (skerry_json_get_string (record, "project"));
  if (removed > 0 && g_get_real_time () / G_USEC_PER_SEC - removed > KEPT_AFTER_REMOVAL_SECONDS)
    skerry_store_put_async (self->store, SKERRY_COMMAND_COPY_KIND, id, NULL, NULL, NULL);
  else if (key->server != NULL && key->profile != NULL && key->project != NULL)
    skerry_command_copies_obtain (self, key);
}

static void
skerry_command_copies_finalize (GObject *object)
{
  SkerryCommandCopies *self = SKERRY_COMMAND_COPIES (object);

  g_hash_table_unref (self->copies);
  g_object_unref (self->profiles);
  g_object_unref (self->store);
  G_OBJECT_CLASS (skerry_command_copies_parent_class)->finalize (object);
}

static void
skerry_command_copies_class_init (SkerryCommandCopiesClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_command_copies_finalize;
}

static void
skerry_command_copies_init (SkerryCommandCopies *self)
{
  self->copies = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_object_unref);
}

SkerryCommandCopies *
skerry_command_copies_new (SkerryStore *store, SkerryProfiles *profiles)
{
  SkerryCommandCopies *self = g_object_new (SKERRY_TYPE_COMMAND_COPIES, NULL);
  g_auto (GStrv) ids = skerry_store_dup_ids (store, SKERRY_COMMAND_COPY_KIND);

  self->store = g_object_ref (store);
  self->profiles = g_object_ref (profiles);
  for (char **id = ids; *id != NULL; id++)
    load (self, *id);
  follow_choices (self);
  g_signal_connect_object (profiles, "changed", G_CALLBACK (follow_choices), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (profiles, "env-changed", G_CALLBACK (follow_choices), self, G_CONNECT_SWAPPED);
  return self;
}
