#include "config.h"

#include "profiles/skerry-file-choices.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "base/skerry-members.h"
#include "base/skerry-values.h"

#define MAX_SUBSTITUTE_KIB 64

static GHashTable *
table_new (void)
{
  return g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
}

SkerryFileChoices *
skerry_file_choices_new (void)
{
  SkerryFileChoices *self = g_new (SkerryFileChoices, 1);

  *self = (SkerryFileChoices){ table_new (), g_new0 (char *, 1), g_new0 (char *, 1), g_new0 (char *, 1),
                               skerry_shared_folders_new () };
  return self;
}

static void
copy_table (GHashTable *to, GHashTable *from)
{
  GHashTableIter iter;
  gpointer path, text;

  for (g_hash_table_iter_init (&iter, from); g_hash_table_iter_next (&iter, &path, &text);)
    g_hash_table_insert (to, g_strdup (path), g_strdup (text));
}

SkerryFileChoices *
skerry_file_choices_copy (const SkerryFileChoices *self)
{
  SkerryFileChoices *copy = g_new (SkerryFileChoices, 1);

  *copy = (SkerryFileChoices){ table_new (), g_strdupv (self->let_in), g_strdupv (self->copied),
                               g_strdupv (self->left_out), skerry_shared_folders_copy (self->shared_folders) };
  copy_table (copy->hidden, self->hidden);
  return copy;
}

void
skerry_file_choices_free (SkerryFileChoices *self)
{
  g_hash_table_unref (self->hidden);
  g_strfreev (self->let_in);
  g_strfreev (self->copied);
  g_strfreev (self->left_out);
  g_ptr_array_unref (self->shared_folders);
  g_free (self);
}

gboolean
skerry_file_choices_is_empty (const SkerryFileChoices *self)
{
  return g_hash_table_size (self->hidden) == 0 && *self->let_in == NULL && *self->copied == NULL &&
         *self->left_out == NULL && self->shared_folders->len == 0;
}

static gboolean
has_path (GStrv list, const char *path)
{
  return g_strv_contains ((const char *const *) list, path);
}

static void
add_path (GStrv *list, const char *path)
{
  guint length = g_strv_length (*list);

  if (has_path (*list, path))
    return;
  *list = g_renew (char *, *list, length + 2);
  (*list)[length] = g_strdup (path);
  (*list)[length + 1] = NULL;
}

static void
remove_path (GStrv list, const char *path)
{
  char **kept = list;

  for (; *list != NULL; list++)
    if (g_str_equal (*list, path))
      g_free (*list);
    else
      *kept++ = *list;
  *kept = NULL;
}

static SkerrySharedFolder *
folder_at (const GPtrArray *folders, guint index)
{
  return folders->pdata[index];
}

/* A folder is either copied, left out or shared. */
static void
forget_folder (SkerryFileChoices *self, const char *path)
{
  remove_path (self->copied, path);
  remove_path (self->left_out, path);
  for (guint i = self->shared_folders->len; i-- > 0;)
    if (g_str_equal (folder_at (self->shared_folders, i)->path, path))
      g_ptr_array_remove_index (self->shared_folders, i);
}

static void
add_folders (SkerryFileChoices *self, GStrv *list, GStrv paths)
{
  for (; *paths != NULL; paths++)
    {
      if (!has_path (*list, *paths))
        forget_folder (self, *paths);
      add_path (list, *paths);
    }
}

void
skerry_file_choices_add (SkerryFileChoices *self, const SkerryFileChoices *other)
{
  g_autoptr (GList) hidden = g_hash_table_get_keys (other->hidden);

  copy_table (self->hidden, other->hidden);
  for (GList *path = hidden; path != NULL; path = path->next)
    remove_path (self->let_in, path->data);
  for (char **path = other->let_in; *path != NULL; path++)
    {
      g_hash_table_remove (self->hidden, *path);
      add_path (&self->let_in, *path);
    }

  add_folders (self, &self->copied, other->copied);
  add_folders (self, &self->left_out, other->left_out);
  for (guint i = 0; i < other->shared_folders->len; i++)
    {
      const SkerrySharedFolder *folder = folder_at (other->shared_folders, i);

      remove_path (self->copied, folder->path);
      remove_path (self->left_out, folder->path);
      skerry_shared_folders_add (self->shared_folders, folder->path, folder->writable);
    }
}

static void
write_list (JsonObject *object, const char *member, GStrv list, gboolean with_empty)
{
  if (with_empty || *list != NULL)
    json_object_set_member (object, member, skerry_json_strv ((const char *const *) list));
}

void
skerry_file_choices_write_json (const SkerryFileChoices *self, JsonObject *object, gboolean with_empty)
{
  g_autoptr (GList) paths = g_list_sort (g_hash_table_get_keys (self->hidden), (GCompareFunc) strcmp);
  g_autoptr (JsonObject) hidden = json_object_new ();

  for (GList *path = paths; path != NULL; path = path->next)
    json_object_set_string_member (hidden, path->data, g_hash_table_lookup (self->hidden, path->data));
  if (with_empty || paths != NULL)
    json_object_set_object_member (object, "hiddenFiles", g_steal_pointer (&hidden));
  write_list (object, "letIn", self->let_in, with_empty);
  write_list (object, "copy", self->copied, with_empty);
  write_list (object, "leaveOut", self->left_out, with_empty);
  if (with_empty || self->shared_folders->len > 0)
    json_object_set_member (object, "sharedFolders", skerry_shared_folders_to_json (self->shared_folders));
}

static void
read_list (JsonObject *object, const char *member, GStrv *list, GError **first_error)
{
  if (skerry_json_get (object, member) == NULL)
    return;
  g_strfreev (*list);
  *list = g_new0 (char *, 1);
  skerry_member_append_strings (object, member, list, first_error);
}

void
skerry_file_choices_read_json (SkerryFileChoices *self, JsonObject *object, GError **first_error)
{
  JsonObject *hidden = skerry_member_get_object (object, "hiddenFiles", first_error);
  g_autoptr (GList) paths = hidden != NULL ? json_object_get_members (hidden) : NULL;

  if (skerry_json_get (object, "hiddenFiles") != NULL)
    g_hash_table_remove_all (self->hidden);
  for (GList *path = paths; path != NULL; path = path->next)
    g_hash_table_insert (self->hidden, g_utf8_make_valid (path->data, -1),
                         g_strdup (skerry_member_get_string (hidden, path->data, first_error) ?: ""));
  read_list (object, "letIn", &self->let_in, first_error);
  read_list (object, "copy", &self->copied, first_error);
  read_list (object, "leaveOut", &self->left_out, first_error);
  if (skerry_json_get (object, "sharedFolders") != NULL)
    g_ptr_array_set_size (self->shared_folders, 0);
  skerry_shared_folders_read (object, "sharedFolders", self->shared_folders, first_error);
}

static gboolean
check_length (guint length, GError **error)
{
  return length <= SKERRY_MAX_LIST_LENGTH ||
         skerry_fail (error, SKERRY_ERROR_INVALID, _ ("A list has at most %d entries."), SKERRY_MAX_LIST_LENGTH);
}

static gboolean
tidy_hidden (SkerryFileChoices *self, GError **error)
{
  g_autoptr (GHashTable) tidied = table_new ();
  GHashTableIter iter;
  gpointer typed, text;

  for (g_hash_table_iter_init (&iter, self->hidden); g_hash_table_iter_next (&iter, &typed, &text);)
    {
      g_autofree char *path = g_strdup (typed);

      if (!skerry_rules_tidy_path (path, error))
        return FALSE;
      if (g_str_equal (path, "."))
        return skerry_fail (error, SKERRY_ERROR_INVALID,
                            _ ("That would hide the whole project. Name a file, folder or pattern in it."));
      if (strlen (text) > (gsize) MAX_SUBSTITUTE_KIB * 1024)
        return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("The substitute for “%s” is longer than %d KiB."), path,
                            MAX_SUBSTITUTE_KIB);
      g_hash_table_insert (tidied, g_steal_pointer (&path), g_strdup (text));
    }
  g_hash_table_remove_all (self->hidden);
  copy_table (self->hidden, tidied);
  return check_length (g_hash_table_size (self->hidden), error);
}

/* Leaves each path once. */
static gboolean
tidy_list (GStrv *list, GError **error)
{
  if (!check_length (g_strv_length (*list), error))
    return FALSE;
  for (char **path = *list; *path != NULL; path++)
    if (!skerry_rules_tidy_path (*path, error))
      return FALSE;

  g_auto (GStrv) paths = *list;

  *list = g_new0 (char *, 1);
  for (char **path = paths; *path != NULL; path++)
    add_path (list, *path);
  return TRUE;
}

gboolean
skerry_file_choices_check (SkerryFileChoices *self, GError **error)
{
  if (!tidy_hidden (self, error) || !tidy_list (&self->let_in, error) || !tidy_list (&self->copied, error) ||
      !tidy_list (&self->left_out, error))
    return FALSE;

  for (char **path = self->let_in; *path != NULL; path++)
    if (g_hash_table_contains (self->hidden, *path))
      return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("“%s” cannot be both hidden and let in."), *path);
  if (has_path (self->left_out, "."))
    return skerry_fail (error, SKERRY_ERROR_INVALID,
                        _ ("That would leave out the whole project. Name a file or folder in it."));
  for (char **path = self->left_out; *path != NULL; path++)
    if (has_path (self->copied, *path))
      return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("“%s” cannot be both copied and left out."), *path);
  return skerry_shared_folders_check (self->shared_folders, error);
}

/* Blocks. */
static gboolean
check_no_link (const char *path, const char *project, SkerryDisk *disk, GError **error)
{
  gboolean is_in_home = g_str_equal (path, "~") || g_str_has_prefix (path, "~/");
  g_autoptr (SkerryDiskEntry) home = is_in_home ? skerry_disk_stat (disk, skerry_disk_get_home (disk), NULL) : NULL;
  g_autofree char *expanded = is_in_home ? g_strconcat (home->real, path + 1, NULL) : g_strdup (path);
  g_autofree char *full = g_canonicalize_filename (expanded, project);
  g_autoptr (SkerryDiskEntry) entry = skerry_disk_stat (disk, full, NULL);

  return entry->type == G_FILE_TYPE_UNKNOWN || g_str_equal (entry->real, full) ||
         skerry_fail (error, SKERRY_ERROR_INVALID,
                      _ ("The shared folder “%s” is reached through a link. To share %s, name that folder."), path,
                      entry->real);
}

gboolean
skerry_file_choices_resolve (SkerryFileChoices *self, const char *project, SkerryDisk *disk, gboolean just_typed,
                             GError **error)
{
  GPtrArray *resolved = skerry_shared_folders_resolve (self->shared_folders, project, disk, error);

  if (resolved == NULL)
    return FALSE;

  g_autoptr (GPtrArray) given = self->shared_folders;

  self->shared_folders = resolved;
  for (guint i = 0; !just_typed && i < given->len; i++)
    if (!check_no_link (folder_at (given, i)->path, project, disk, error))
      return FALSE;
  return TRUE;
}

SkerryRules *
skerry_file_choices_dup_rules (const SkerryFileChoices *self)
{
  SkerryRules *rules = skerry_rules_new ();

  rules->for_commands = TRUE;
  copy_table (rules->hidden, self->hidden);
  for (char **path = self->let_in; *path != NULL; path++)
    add_path (&rules->let_in, *path);
  for (char **path = self->copied; *path != NULL; path++)
    add_path (&rules->carried, *path);
  for (char **path = self->left_out; *path != NULL; path++)
    skerry_rules_leave_out (rules, *path);
  skerry_shared_folders_leave_out (self->shared_folders, rules);
  return rules;
}
