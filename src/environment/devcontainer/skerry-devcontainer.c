#include "config.h"

#include "environment/devcontainer/skerry-devcontainer.h"

#include <glib/gi18n.h>

#include "base/skerry-json.h"
#include "base/skerry-members.h"
#include "base/skerry-values.h"

static void
entry_free (gpointer data)
{
  SkerryDevcontainerEntry *entry = data;

  g_free (entry->name);
  g_free (entry->text);
  g_free (entry);
}

SkerryDevcontainer *
skerry_devcontainer_new (const char *path)
{
  SkerryDevcontainer *self = g_new (SkerryDevcontainer, 1);

  *self = (SkerryDevcontainer){
    .path = g_strdup (path),
    .digest = g_strdup (""),
    .snapshot = g_strdup (""),
    .files = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free),
    .used = g_ptr_array_new_with_free_func (entry_free),
    .ignored = g_ptr_array_new_with_free_func (entry_free),
    .setup = g_strdup (""),
    .start = g_strdup (""),
    .ports = g_array_new (FALSE, FALSE, sizeof (guint)),
  };
  return self;
}

void
skerry_devcontainer_free (SkerryDevcontainer *self)
{
  if (self == NULL)
    return;
  g_free (self->path);
  g_free (self->digest);
  g_free (self->snapshot);
  g_hash_table_unref (self->files);
  g_ptr_array_unref (self->used);
  g_ptr_array_unref (self->ignored);
  g_free (self->setup);
  g_free (self->start);
  g_array_unref (self->ports);
  g_free (self);
}

static void
add_entry (GPtrArray *entries, const char *name, const char *text)
{
  /* A file with more is refused, and must not take long to get there. */
  for (guint i = 0; i < MIN (entries->len, SKERRY_MAX_LIST_LENGTH); i++)
    {
      const SkerryDevcontainerEntry *other = entries->pdata[i];

      if (g_str_equal (other->name, name) && g_str_equal (other->text, text))
        return;
    }

  SkerryDevcontainerEntry entry = { g_utf8_make_valid (name, -1), g_utf8_make_valid (text, -1) };

  g_ptr_array_add (entries, g_memdup2 (&entry, sizeof entry));
}

void
skerry_devcontainer_use (SkerryDevcontainer *self, const char *name, const char *value)
{
  add_entry (self->used, name, value);
}

void
skerry_devcontainer_ignore (SkerryDevcontainer *self, const char *name, const char *reason)
{
  add_entry (self->ignored, name, reason);
}

static void
add_differences (GHashTable *files, GHashTable *others, GPtrArray *paths)
{
  GHashTableIter iter;
  gpointer path, digest;

  for (g_hash_table_iter_init (&iter, files); g_hash_table_iter_next (&iter, &path, &digest);)
    if (g_strcmp0 (digest, g_hash_table_lookup (others, path)) != 0 &&
        !g_ptr_array_find_with_equal_func (paths, path, g_str_equal, NULL))
      g_ptr_array_add (paths, g_strdup (path));
}

GStrv
skerry_devcontainer_compare (const SkerryDevcontainer *self, const SkerryDevcontainer *other)
{
  GPtrArray *paths = g_ptr_array_new_null_terminated (1, g_free, TRUE);

  add_differences (self->files, other->files, paths);
  add_differences (other->files, self->files, paths);
  g_ptr_array_sort (paths, skerry_compare_strings);
  return (GStrv) g_ptr_array_free (paths, FALSE);
}

char *
skerry_devcontainer_dup_image_name (const SkerryDevcontainer *self, const char *base_image)
{
  g_autofree char *key =
      g_strjoin (" ", *self->snapshot != '\0' ? self->snapshot : self->digest, self->has_image ? "" : base_image, NULL);
  g_autofree char *digest = g_compute_checksum_for_string (G_CHECKSUM_SHA256, key, -1);

  return g_strdup_printf ("skerry-devcontainer:%.16s", digest);
}

static JsonArray *
entries_to_json (GPtrArray *entries, const char *text_member)
{
  JsonArray *array = json_array_new ();

  for (guint i = 0; i < entries->len; i++)
    {
      const SkerryDevcontainerEntry *entry = entries->pdata[i];

      json_array_add_object_element (array, skerry_json_new ("name", skerry_json_string (entry->name), text_member,
                                                             skerry_json_string (entry->text), NULL));
    }
  return array;
}

JsonObject *
skerry_devcontainer_to_json (const SkerryDevcontainer *self)
{
  JsonObject *object = json_object_new ();
  JsonArray *ports = json_array_new ();

  for (guint i = 0; i < self->ports->len; i++)
    json_array_add_int_element (ports, g_array_index (self->ports, guint, i));

  json_object_set_string_member (object, "path", self->path);
  json_object_set_string_member (object, "digest", self->digest);
  if (*self->snapshot != '\0')
    json_object_set_string_member (object, "snapshot", self->snapshot);
  json_object_set_member (object, "files", skerry_json_table (self->files));
  json_object_set_array_member (object, "used", entries_to_json (self->used, "value"));
  json_object_set_array_member (object, "ignored", entries_to_json (self->ignored, "reason"));
  json_object_set_boolean_member (object, "hasImage", self->has_image);
  json_object_set_boolean_member (object, "buildsOnline", self->builds_online);
  json_object_set_string_member (object, "setup", self->setup);
  json_object_set_string_member (object, "start", self->start);
  json_object_set_array_member (object, "ports", ports);
  return object;
}

static void
read_entries (JsonArray *array, const char *text_member, GPtrArray *entries)
{
  for (guint i = 0; i < skerry_json_length (array); i++)
    add_entry (entries, skerry_json_get_string (skerry_json_object_at (array, i), "name") ?: "",
               skerry_json_get_string (skerry_json_object_at (array, i), text_member) ?: "");
}

static SkerryDevcontainer *
from_json (JsonObject *object, GError **first_error)
{
  SkerryDevcontainer *self = skerry_devcontainer_new ("");
  JsonArray *ports = skerry_member_get_array (object, "ports", first_error);

  skerry_member_read_string (object, "path", &self->path, first_error);
  skerry_member_read_string (object, "digest", &self->digest, first_error);
  skerry_member_read_string (object, "snapshot", &self->snapshot, first_error);
  skerry_member_read_table (object, "files", self->files, first_error);
  read_entries (skerry_member_get_array (object, "used", first_error), "value", self->used);
  read_entries (skerry_member_get_array (object, "ignored", first_error), "reason", self->ignored);
  self->has_image = skerry_member_get_boolean (object, "hasImage", FALSE, first_error);
  self->builds_online = skerry_member_get_boolean (object, "buildsOnline", FALSE, first_error);
  skerry_member_read_string (object, "setup", &self->setup, first_error);
  skerry_member_read_string (object, "start", &self->start, first_error);
  for (guint i = 0; i < skerry_json_length (ports); i++)
    {
      JsonNode *node = json_array_get_element (ports, i);
      guint port = JSON_NODE_HOLDS_VALUE (node) ? (guint) json_node_get_int (node) : 0;

      g_array_append_val (self->ports, port);
    }
  return self;
}

SkerryDevcontainer *
skerry_devcontainer_copy (const SkerryDevcontainer *self)
{
  g_autoptr (JsonObject) object = self != NULL ? skerry_devcontainer_to_json (self) : NULL;
  g_autoptr (GError) never_set = NULL;

  return object != NULL ? from_json (object, &never_set) : NULL;
}

void
skerry_devcontainer_read (JsonObject *object, SkerryDevcontainer **target, GError **first_error)
{
  JsonNode *node = skerry_json_get (object, "devcontainer");

  if (node == NULL || JSON_NODE_HOLDS_NULL (node))
    return;

  g_clear_pointer (target, skerry_devcontainer_free);
  if (JSON_NODE_HOLDS_OBJECT (node))
    *target = from_json (json_node_get_object (node), first_error);
  else if (skerry_json_as_string (node) != NULL)
    *target = skerry_devcontainer_new (skerry_json_as_string (node));
  else if (json_node_get_value_type (node) != G_TYPE_BOOLEAN)
    skerry_member_complain (first_error, "devcontainer",
                            _ ("true, false, a path, or the object that GET /survey gives"));
  else if (json_node_get_boolean (node))
    *target = skerry_devcontainer_new ("");
}
