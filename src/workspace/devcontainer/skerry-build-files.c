#include "config.h"

#include "workspace/devcontainer/skerry-build-files.h"

#include <glib/gi18n.h>
#include <sys/stat.h>

#include "base/formats/skerry-formats.h"
#include "base/skerry-error.h"
#include "base/skerry-paths.h"
#include "relay/skerry-sync-kinds.h"
#include "workspace/detect/skerry-project-files.h"
#include "workspace/devcontainer/skerry-build-ignore.h"
#include "workspace/rules/skerry-pattern.h"
#include "workspace/rules/skerry-secret-filter.h"
#include "workspace/rules/skerry-visible-files.h"

#define MAX_CONTEXT_SIZE ((gsize) SKERRY_MAX_BUILD_CONTEXT_MIB << 20)

struct _SkerryBuildFiles
{
  SkerryDisk *disk;
  const char *project;
  SkerryRules *rules;
  SkerryVisibleFiles *by_default;
  SkerryVisibleFiles *by_rules;
  GHashTable *digests;
  gsize size;
};

typedef struct
{
  char *path; /* In the context. */
  GFileType type;
  guint64 size;
} Found;

/* One call of skerry_build_files_gather(). */
typedef struct
{
  SkerryBuildFiles *files;
  char *root;         /* The real path of the context. */
  const char *folder; /* The same, in the project. */
  GPtrArray *sources;
  SkerryBuildIgnore *ignore;
  GPtrArray *entries;
} Walk;

/* How the sources take one path. */
typedef struct
{
  gboolean is_taken;
  gboolean is_named; /* Itself, and not through a folder above it. */
  gboolean leads_on; /* One names something below it. */
  int mode;
} Use;

SkerryBuildFiles *
skerry_build_files_new (SkerryDisk *disk, const char *project, SkerryRules *rules, GHashTable *digests)
{
  SkerryBuildFiles *self = g_new (SkerryBuildFiles, 1);

  *self = (SkerryBuildFiles){
    .disk = disk,
    .project = project,
    .rules = rules,
    .by_default = skerry_visible_files_new (project, disk, NULL),
    .by_rules = skerry_visible_files_new (project, disk, rules),
    .digests = digests,
  };
  return self;
}

void
skerry_build_files_free (SkerryBuildFiles *self)
{
  skerry_visible_files_free (self->by_default);
  skerry_visible_files_free (self->by_rules);
  g_free (self);
}

char *
skerry_build_files_join (const char *folder, const char *path)
{
  g_autofree char *joined = g_strconcat (folder, "/", path, NULL);
  g_auto (GStrv) names = g_strsplit (joined, "/", -1);
  g_autoptr (GPtrArray) kept = g_ptr_array_new_null_terminated (1, NULL, TRUE);

  if (*path == '/')
    return NULL;
  for (char **name = names; *name != NULL; name++)
    if (g_str_equal (*name, "..") && kept->len == 0)
      return NULL;
    else if (g_str_equal (*name, ".."))
      g_ptr_array_remove_index (kept, kept->len - 1);
    else if (**name != '\0' && !g_str_equal (*name, "."))
      g_ptr_array_add (kept, *name);
  return g_strjoinv ("/", (char **) kept->pdata);
}

/* The part of @real below @top, or NULL if it lies elsewhere or in a repository, which may hold credentials. */
static const char *
get_relative (const char *real, const char *top)
{
  if (!skerry_path_is_within (real, top))
    return NULL;

  const char *relative = real + strlen (top) + (real[strlen (top)] == '/');
  g_autofree char *folded = skerry_pattern_fold (relative);

  return skerry_pattern_match_anywhere (".git", folded) < 0 ? relative : NULL;
}

static gboolean
is_hidden_by_user (SkerryBuildFiles *self, const char *path)
{
  g_autoptr (GBytes) substitute =
      self->rules != NULL ? skerry_secret_filter_apply (self->rules, path, NULL, TRUE) : NULL;

  return substitute != NULL;
}

/* By the default rules, so that what is read is the same before and after the user has made their choices. */
char *
skerry_build_files_read_text (SkerryBuildFiles *self, const char *path, GError **error)
{
  g_autoptr (SkerryDiskEntry) entry = skerry_disk_stat (self->disk, self->project, path);
  const char *real_path = get_relative (entry->real, self->project);

  if (entry->type != G_FILE_TYPE_REGULAR || real_path == NULL)
    {
      skerry_fail (error, SKERRY_ERROR_NOT_FOUND, _ ("%s is not a file inside the project."), path);
      return NULL;
    }

  g_autoptr (GBytes) bytes = skerry_disk_read_bytes (self->disk, entry->real, SKERRY_MAX_PROJECT_FILE_SIZE);

  if (bytes == NULL)
    {
      skerry_fail (error, SKERRY_ERROR_INVALID, _ ("%s cannot be read, or is larger than %d MiB."), path,
                   SKERRY_MAX_PROJECT_FILE_SIZE >> 20);
      return NULL;
    }

  char *text = skerry_text_decode (bytes);
  g_autoptr (GBytes) decoded = g_bytes_new_take (text, strlen (text));
  g_autoptr (GBytes) substitute = skerry_visible_files_filter (self->by_default, real_path, decoded);

  if (g_bytes_get_size (substitute ?: decoded) > 0 && is_hidden_by_user (self, real_path))
    {
      skerry_fail (error, SKERRY_ERROR_CONFLICT, _ ("%s is hidden from the agent, so no image is built from it."),
                   path);
      return NULL;
    }
  return substitute != NULL ? skerry_text_decode (substitute) : g_strdup (text);
}

static Use
find_use (const Walk *walk, const char *path)
{
  Use use = { .mode = -1 };

  for (guint i = 0; i < walk->sources->len; i++)
    {
      const SkerryBuildSource *source = walk->sources->pdata[i];
      gssize length = skerry_build_pattern_match (source->pattern, path);

      use.is_taken |= length >= 0;
      use.is_named |= length == (gssize) strlen (path);
      use.leads_on |= skerry_build_pattern_leads_into (source->pattern, path);
      if (length >= 0 && source->mode >= 0)
        use.mode = source->mode;
    }
  return use;
}

static gboolean
is_left_out (SkerryRules *rules, const char *path)
{
  for (char **pattern = rules->left_out; *pattern != NULL; pattern++)
    if (skerry_pattern_match (*pattern, path) >= 0)
      return TRUE;
  return FALSE;
}

static gboolean
is_definition (const char *path)
{
  return skerry_path_is_within (path, ".devcontainer");
}

/* Blocks. Such a folder is large, and made for this computer. */
static gboolean
is_cache_or_dependencies (const Walk *walk, const char *path)
{
  g_autofree char *name = g_path_get_basename (path);
  g_autofree char *folder = g_build_filename (walk->root, path, NULL);

  for (gsize i = 0; i < SKERRY_N_SYNC_KINDS; i++)
    {
      g_autoptr (SkerryDiskEntry) marker = skerry_disk_stat (walk->files->disk, folder, skerry_sync_kinds[i].marker);

      if (g_strv_contains (skerry_sync_kinds[i].names, name) || marker->type != G_FILE_TYPE_UNKNOWN)
        return TRUE;
    }
  return FALSE;
}

static gboolean
fail_for_size (GError **error)
{
  return skerry_fail (error, SKERRY_ERROR_TOO_LARGE,
                      _ ("The build would copy more than %d MiB of the project. Name what it can do without in "
                         ".dockerignore."),
                      SKERRY_MAX_BUILD_CONTEXT_MIB);
}

/* Blocks. @entry is the regular file that @found is or leads to. */
static gboolean
take_file (Walk *walk, const Found *found, const SkerryDiskEntry *entry, const Use *use, GError **error)
{
  SkerryBuildFiles *self = walk->files;
  const char *path = get_relative (entry->real, self->project);
  gboolean is_watched = use->is_named || is_definition (path);
  gboolean is_wanted = self->rules != NULL && !is_left_out (self->rules, path);

  if (!is_watched && !is_wanted)
    return TRUE;
  if (found->size > MAX_CONTEXT_SIZE - self->size)
    return fail_for_size (error);

  g_autoptr (GBytes) content = found->size > 0
                                   ? skerry_disk_read_bytes (self->disk, entry->real, MAX_CONTEXT_SIZE - self->size)
                                   : g_bytes_new_static ("", 0);

  if (content == NULL)
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("%s cannot be read."), path);
  self->size += g_bytes_get_size (content);
  if (is_watched)
    g_hash_table_insert (self->digests, g_utf8_make_valid (path, -1),
                         g_compute_checksum_for_bytes (G_CHECKSUM_SHA256, content));
  if (!is_wanted)
    return TRUE;

  g_autoptr (GBytes) substitute = skerry_visible_files_filter (self->by_rules, path, content);

  /* A step that names a hidden file would fail without it, so that one gets it empty. */
  if (substitute == NULL || g_bytes_get_size (substitute) > 0 || use->is_named)
    skerry_build_entries_add (walk->entries, found->path,
                              S_IFREG | (use->mode >= 0 ? (guint) use->mode : entry->permissions),
                              g_bytes_ref (substitute ?: content));
  return TRUE;
}

static void
add_link (Walk *walk, const char *path, const char *target)
{
  GString *relative = g_string_new (NULL);

  for (const char *slash = strchr (path, '/'); slash != NULL; slash = strchr (slash + 1, '/'))
    g_string_append (relative, "../");
  g_string_append (relative, *target != '\0' ? target : ".");
  g_string_append_c (relative, '\0');
  skerry_build_entries_add (walk->entries, path, S_IFLNK | 0777, g_string_free_to_bytes (relative));
}

/* Blocks. As Docker does, it follows a link that a step names, and keeps one that lies in a folder. */
static gboolean
take_file_or_link (Walk *walk, const Found *found, const Use *use, GError **error)
{
  g_autoptr (SkerryDiskEntry) entry = skerry_disk_stat (walk->files->disk, walk->root, found->path);
  const char *target = get_relative (entry->real, walk->root);

  if (target == NULL)
    return TRUE;
  if (entry->type == G_FILE_TYPE_REGULAR && (!entry->is_link || use->is_named))
    return skerry_build_ignore_excludes (walk->ignore, target) || take_file (walk, found, entry, use, error);
  if (entry->is_link && walk->files->rules != NULL)
    add_link (walk, found->path, target);
  return TRUE;
}

/* Blocks. Adds a folder that has to be listed to @next. */
static gboolean
visit (Walk *walk, const Found *found, GPtrArray *next, GError **error)
{
  SkerryRules *rules = walk->files->rules;
  g_autofree char *in_project = g_build_filename (walk->folder, found->path, NULL);
  g_autofree char *name = g_path_get_basename (found->path);
  Use use = find_use (walk, found->path);

  /* A look takes only the digests, so it passes over what has none. */
  if (rules == NULL && !is_definition (in_project))
    use.is_taken = use.is_named && found->type != G_FILE_TYPE_DIRECTORY;
  if ((!use.is_taken && !use.leads_on) || g_ascii_strcasecmp (name, ".git") == 0)
    return TRUE;
  /* What is left out may be huge, and its folders and links stay out too. It is entered only for a digest. */
  if (rules != NULL && !use.is_named && !use.leads_on && !is_definition (in_project) && is_left_out (rules, in_project))
    return TRUE;

  gboolean is_excluded = skerry_build_ignore_excludes (walk->ignore, found->path);

  if (found->type != G_FILE_TYPE_DIRECTORY)
    return is_excluded || !use.is_taken || take_file_or_link (walk, found, &use, error);
  if (is_excluded && !skerry_build_ignore_may_except (walk->ignore, found->path))
    return TRUE;
  if (!use.leads_on && !use.is_named && is_cache_or_dependencies (walk, found->path))
    return TRUE;
  if (rules != NULL && !is_excluded)
    skerry_build_entries_add (walk->entries, found->path, S_IFDIR | 0755, NULL);
  g_ptr_array_add (next, g_strdup (found->path));
  return TRUE;
}

static void
found_cb (const char *path, GFileType type, guint64 size, gpointer level)
{
  Found found = { g_strdup (path), type, size };

  g_array_append_val ((GArray *) level, found);
}

static void
found_clear (gpointer data)
{
  g_free (((Found *) data)->path);
}

static int
compare_found (gconstpointer a, gconstpointer b)
{
  return strcmp (((const Found *) a)->path, ((const Found *) b)->path);
}

/* Blocks. Level by level, since each question to a server takes a round trip. */
static gboolean
walk_context (Walk *walk, GError **error)
{
  g_autoptr (GPtrArray) folders = g_ptr_array_new_with_free_func (g_free);

  g_ptr_array_add (folders, g_strdup (""));
  while (folders->len > 0)
    {
      g_autoptr (GArray) level = g_array_new (FALSE, FALSE, sizeof (Found));

      g_array_set_clear_func (level, found_clear);
      skerry_disk_list (walk->files->disk, walk->root, folders, found_cb, level, NULL);
      g_array_sort (level, compare_found);
      g_ptr_array_set_size (folders, 0);
      for (guint i = 0; i < level->len; i++)
        if (!visit (walk, &g_array_index (level, Found, i), folders, error))
          return FALSE;
    }
  return TRUE;
}

gboolean
skerry_build_files_gather (SkerryBuildFiles *self, const char *context, GPtrArray *sources, const char *ignore,
                           GPtrArray *entries, GError **error)
{
  g_autoptr (SkerryDiskEntry) root = skerry_disk_stat (self->disk, self->project, *context != '\0' ? context : NULL);
  g_autoptr (SkerryBuildIgnore) patterns = skerry_build_ignore_new (ignore);
  Walk walk = { self, root->real, get_relative (root->real, self->project), sources, patterns, entries };

  if (root->type != G_FILE_TYPE_DIRECTORY || walk.folder == NULL)
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("%s is not a folder inside the project."), context);
  return walk_context (&walk, error);
}
