#include "config.h"

#include "workspace/rules/skerry-shared-folder.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "base/skerry-members.h"
#include "base/skerry-paths.h"
#include "base/skerry-values.h"
#include "workspace/skerry-folder-rules.h"

#define SHARED_PARENT "/shared"

static void
folder_free (gpointer data)
{
  SkerrySharedFolder *folder = data;

  g_free (folder->path);
  g_free (folder);
}

static SkerrySharedFolder *
folder_at (const GPtrArray *folders, guint index)
{
  return folders->pdata[index];
}

static SkerrySharedFolder *
find (const GPtrArray *folders, const char *path)
{
  for (guint i = 0; i < folders->len; i++)
    if (g_str_equal (folder_at (folders, i)->path, path))
      return folder_at (folders, i);
  return NULL;
}

GPtrArray *
skerry_shared_folders_new (void)
{
  return g_ptr_array_new_with_free_func (folder_free);
}

GPtrArray *
skerry_shared_folders_copy (const GPtrArray *folders)
{
  GPtrArray *copy = skerry_shared_folders_new ();

  for (guint i = 0; i < folders->len; i++)
    skerry_shared_folders_add (copy, folder_at (folders, i)->path, folder_at (folders, i)->writable);
  return copy;
}

void
skerry_shared_folders_add (GPtrArray *folders, const char *path, gboolean writable)
{
  SkerrySharedFolder *folder = find (folders, path);

  if (folder == NULL)
    {
      folder = g_new (SkerrySharedFolder, 1);
      folder->path = g_strdup (path);
      g_ptr_array_add (folders, folder);
    }
  folder->writable = !!writable;
}

gboolean
skerry_shared_folders_equal (const GPtrArray *a, const GPtrArray *b)
{
  if (a->len != b->len)
    return FALSE;
  for (guint i = 0; i < a->len; i++)
    if (!g_str_equal (folder_at (a, i)->path, folder_at (b, i)->path) ||
        folder_at (a, i)->writable != folder_at (b, i)->writable)
      return FALSE;
  return TRUE;
}

JsonNode *
skerry_shared_folders_to_json (const GPtrArray *folders)
{
  JsonArray *array = json_array_new ();

  for (guint i = 0; i < folders->len; i++)
    json_array_add_object_element (array,
                                   skerry_json_new ("path", skerry_json_string (folder_at (folders, i)->path),
                                                    "writable", skerry_json_boolean (folder_at (folders, i)->writable),
                                                    NULL));
  return skerry_json_array (array);
}

void
skerry_shared_folders_read (JsonObject *object, const char *member, GPtrArray *folders, GError **first_error)
{
  JsonArray *array = skerry_member_get_array (object, member, first_error);

  /* One more than is allowed is enough for the check to refuse the list. */
  for (guint i = 0; i < skerry_json_length (array) && folders->len <= SKERRY_MAX_LIST_LENGTH; i++)
    {
      JsonObject *entry = skerry_json_object_at (array, i);
      const char *path = skerry_json_as_string (json_array_get_element (array, i))
                             ?: skerry_member_get_string (entry, "path", first_error);

      if (path == NULL)
        {
          skerry_member_complain (first_error, member, _ ("a list of paths, or of objects with a “path”"));
          return;
        }
      skerry_shared_folders_add (folders, path, skerry_member_get_boolean (entry, "writable", FALSE, first_error));
    }
}

gboolean
skerry_shared_folders_check (const GPtrArray *folders, GError **error)
{
  if (folders->len > SKERRY_MAX_LIST_LENGTH)
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("A list has at most %d entries."), SKERRY_MAX_LIST_LENGTH);

  for (guint i = 0; i < folders->len; i++)
    if (!g_regex_match_simple ("^[^[:cntrl:]]{1,4095}$", folder_at (folders, i)->path, G_REGEX_DOLLAR_ENDONLY, 0))
      return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("A shared folder needs a path, on one line."));
  return TRUE;
}

static gboolean
is_relative (const char *path)
{
  return *path != '/' && !g_str_equal (path, "~") && !g_str_has_prefix (path, "~/") &&
         !g_str_has_prefix (path, "file:/");
}

GPtrArray *
skerry_shared_folders_resolve (const GPtrArray *folders, const char *project, SkerryDisk *disk, GError **error)
{
  g_autoptr (GPtrArray) resolved = skerry_shared_folders_new ();

  for (guint i = 0; i < folders->len; i++)
    {
      const char *path = folder_at (folders, i)->path;
      g_autofree char *full = is_relative (path) ? g_build_filename (project, path, NULL) : g_strdup (path);
      g_autofree char *real = skerry_folder_resolve (full, disk, error);

      if (real == NULL)
        {
          g_prefix_error (error, _ ("Cannot share “%s”. "), path);
          return NULL;
        }

      const char *kept = real;

      if (skerry_path_is_within (real, project))
        kept = g_str_equal (real, project) ? "." : real + strlen (project) + 1;
      /* A sandbox may have made the link, to have the next container mount a folder of its choice. */
      else if (is_relative (path) && !g_str_has_prefix (path, ".."))
        {
          skerry_fail (error, SKERRY_ERROR_INVALID, _ ("“%s” leads out of the project. To share %s, name it in full."),
                       path, real);
          return NULL;
        }

      /* A folder in the project that is named "~" must not read as the home folder next time. */
      g_autofree char *plain = g_strconcat (kept == real || is_relative (kept) ? "" : "./", kept, NULL);

      skerry_shared_folders_add (resolved, plain, folder_at (folders, i)->writable);
    }
  return g_steal_pointer (&resolved);
}

char *
skerry_shared_folders_dup_target (const GPtrArray *folders, guint index)
{
  const char *path = folder_at (folders, index)->path;

  if (*path != '/')
    return g_canonicalize_filename (path, SKERRY_WORKSPACE);

  g_autoptr (GHashTable) taken = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  char *target = NULL;

  for (guint i = 0; i <= index; i++)
    {
      const char *other = folder_at (folders, i)->path;

      if (*other != '/')
        continue;
      target = g_strconcat (SHARED_PARENT, strrchr (other, '/'), NULL);
      for (guint number = 2; g_hash_table_contains (taken, target); number++)
        skerry_take_string (&target, g_strdup_printf (SHARED_PARENT "%s-%u", strrchr (other, '/'), number));
      g_hash_table_add (taken, target);
    }
  return g_strdup (target);
}

void
skerry_shared_folders_add_mounts (const GPtrArray *folders, const char *project, GPtrArray *mounts)
{
  for (guint i = 0; i < folders->len; i++)
    {
      g_autofree char *source = g_canonicalize_filename (folder_at (folders, i)->path, project);
      g_autofree char *target = skerry_shared_folders_dup_target (folders, i);

      skerry_mounts_add (mounts, SKERRY_MOUNT_PATH, source, target, !folder_at (folders, i)->writable);
    }
}

gboolean
skerry_shared_folders_have_project (const GPtrArray *folders)
{
  return find (folders, ".") != NULL;
}

void
skerry_shared_folders_leave_out (const GPtrArray *folders, SkerryRules *rules)
{
  for (guint i = 0; i < folders->len; i++)
    {
      const char *path = folder_at (folders, i)->path;

      if (*path != '/')
        skerry_rules_leave_out (rules, g_str_has_prefix (path, "./") ? path + 2 : path);
    }
}
