#include "config.h"

#include "workspace/rules/skerry-visible-files.h"

#include <glib/gi18n.h>
#include <sys/stat.h>

#include "base/skerry-error.h"
#include "base/skerry-paths.h"
#include "workspace/rules/skerry-secret-filter.h"
#include "workspace/rules/skerry-tracked-files.h"

/* The filter judges a larger file by its name alone. */
#define MAX_SEARCHED_SIZE ((gsize) 4 << 20)

struct _SkerryVisibleFiles
{
  const char *project;
  SkerryDisk *disk;
  SkerryRules *rules;
  SkerryTrackedFiles *tracked; /* Read when a file first looks secret. */
};

void
skerry_visible_file_free (SkerryVisibleFile *self)
{
  g_free (self->path);
  g_bytes_unref (self->content);
  g_free (self);
}

SkerryVisibleFiles *
skerry_visible_files_new (const char *project, SkerryDisk *disk, SkerryRules *rules)
{
  SkerryVisibleFiles *self = g_new (SkerryVisibleFiles, 1);

  *self = (SkerryVisibleFiles){ project, disk, rules != NULL ? skerry_rules_ref (rules) : skerry_rules_new () };
  return self;
}

void
skerry_visible_files_free (SkerryVisibleFiles *self)
{
  skerry_rules_unref (self->rules);
  g_clear_pointer (&self->tracked, skerry_tracked_files_free);
  g_free (self);
}

static const char *
get_relative_path (SkerryVisibleFiles *self, const SkerryDiskEntry *entry)
{
  const char *rest = entry->real + strlen (self->project);

  return rest + (*rest == '/');
}

/* A repository's own files never enter a sandbox, since its configuration can have tokens. */
static gboolean
may_enter (SkerryVisibleFiles *self, const SkerryDiskEntry *entry)
{
  if (entry->type == G_FILE_TYPE_UNKNOWN || !skerry_path_is_within (entry->real, self->project) ||
      !g_utf8_validate (entry->real, -1, NULL))
    return FALSE;
  for (char **left_out = self->rules->left_out; *left_out != NULL; left_out++)
    {
      g_autofree char *path = g_canonicalize_filename (*left_out, self->project);

      if (skerry_path_is_within (entry->real, path))
        return FALSE;
    }
  return !g_regex_match_simple ("(^|/)\\.git(/|$)", get_relative_path (self, entry), G_REGEX_CASELESS, 0);
}

GFileType
skerry_visible_files_get_type (SkerryVisibleFiles *self, const char *path)
{
  g_autoptr (SkerryDiskEntry) entry = skerry_disk_stat (self->disk, self->project, path);

  return may_enter (self, entry) ? entry->type : G_FILE_TYPE_UNKNOWN;
}

GBytes *
skerry_visible_files_filter (SkerryVisibleFiles *self, const char *path, GBytes *content)
{
  GBytes *searched = g_bytes_get_size (content) <= MAX_SEARCHED_SIZE ? content : NULL;
  g_autoptr (GBytes) if_untracked = skerry_secret_filter_apply (self->rules, path, searched, FALSE);

  if (if_untracked == NULL)
    return NULL;
  if (self->tracked == NULL)
    self->tracked = skerry_tracked_files_new (self->project, self->disk);
  return skerry_secret_filter_apply (self->rules, path, searched, skerry_tracked_files_contains (self->tracked, path));
}

SkerryVisibleFile *
skerry_visible_files_read (SkerryVisibleFiles *self, const char *path, gsize limit, GError **error)
{
  g_autoptr (SkerryDiskEntry) entry = skerry_disk_stat (self->disk, self->project, path);

  if (!may_enter (self, entry) || entry->type != G_FILE_TYPE_REGULAR)
    {
      skerry_fail (error, SKERRY_ERROR_NOT_FOUND, _ ("“%s” is not a file of the project."), path);
      return NULL;
    }

  g_autoptr (GBytes) content = skerry_disk_read_bytes (self->disk, entry->real, limit);

  if (content == NULL)
    {
      g_autofree char *size = g_format_size_full (limit, G_FORMAT_SIZE_IEC_UNITS);

      skerry_fail (error, SKERRY_ERROR_TOO_LARGE, _ ("“%s” cannot be read, or is larger than %s."), path, size);
      return NULL;
    }

  GBytes *substitute = skerry_visible_files_filter (self, get_relative_path (self, entry), content);
  SkerryVisibleFile *file = g_new (SkerryVisibleFile, 1);

  *file = (SkerryVisibleFile){
    .path = g_strdup (path),
    .content = substitute ?: g_bytes_ref (content),
    .is_filtered = substitute != NULL,
    .is_executable = (entry->permissions & S_IXUSR) != 0,
  };
  return file;
}

static void
entry_cb (const char *relative_path, GFileType type, guint64 size, gpointer names)
{
  if (g_utf8_validate (relative_path, -1, NULL))
    g_ptr_array_add (names, g_strdup (relative_path));
}

/* Blocks. Adds the paths of the entries of @folder to @paths. */
static void
list_folder (SkerryVisibleFiles *self, const char *folder, GPtrArray *paths)
{
  g_autoptr (SkerryDiskEntry) entry = skerry_disk_stat (self->disk, self->project, folder);
  g_autoptr (GPtrArray) top = g_ptr_array_new ();
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);

  g_ptr_array_add (top, (char *) "");
  skerry_disk_list (self->disk, entry->real, top, entry_cb, names, NULL);
  for (guint i = 0; i < names->len; i++)
    g_ptr_array_add (paths, g_build_filename (folder, names->pdata[i], NULL));
}

GPtrArray *
skerry_visible_files_read_all (SkerryVisibleFiles *self, const char *path, guint max_files, gsize limit, GError **error)
{
  g_autoptr (GPtrArray) files = g_ptr_array_new_with_free_func ((GDestroyNotify) skerry_visible_file_free);
  g_autoptr (GPtrArray) paths = g_ptr_array_new_with_free_func (g_free);
  gsize size = 0;

  g_ptr_array_add (paths, g_strdup (path));
  for (guint i = 0; i < paths->len; i++)
    {
      GFileType type = skerry_visible_files_get_type (self, paths->pdata[i]);

      if (type == G_FILE_TYPE_DIRECTORY)
        list_folder (self, paths->pdata[i], paths);
      else if (type == G_FILE_TYPE_REGULAR || i == 0)
        {
          SkerryVisibleFile *file = skerry_visible_files_read (self, paths->pdata[i], limit, error);

          if (file == NULL)
            return NULL;
          size += g_bytes_get_size (file->content);
          g_ptr_array_add (files, file);
        }
      if (paths->len > max_files || size > limit)
        {
          g_autofree char *most = g_format_size_full (limit, G_FORMAT_SIZE_IEC_UNITS);

          skerry_fail (error, SKERRY_ERROR_TOO_LARGE, _ ("“%s” has more than %u files or %s."), path, max_files, most);
          return NULL;
        }
    }
  return g_steal_pointer (&files);
}
