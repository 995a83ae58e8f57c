#include "workspace/skerry-project-scan.h"

#include "base/skerry-paths.h"
#include "base/skerry-values.h"
#include "environment/skerry-catalog.h"
#include "workspace/skerry-folder-rules.h"

/* A scan answers while the user waits, so it reads the top of a huge project only. */
#define MAX_DEPTH 4
#define MAX_ENTRIES 50000
#define MAX_FINDS 64
#define MAX_POINTER_SIZE 4096

#define SECRET_NAMES                                                                                                 \
  ".env .env.* *.env .envrc .netrc .pypirc .git-credentials *.pem *.key *.p12 *.pfx *.jks *.keystore id_rsa id_dsa " \
  "id_ecdsa id_ed25519 credentials.json service-account*.json"
#define SAMPLE_NAMES "*.example *.sample *.template *.dist example.* sample.*"
#define DEPENDENCY_NAMES "node_modules .venv"
#define SKIPPED_NAMES ".git .hg .svn __pycache__ venv vendor target"

typedef struct
{
  GPtrArray *top_names;
  GPtrArray *secret_files;
  GPtrArray *dependency_folders;
  GPtrArray *next_level;
  guint n_entries;
} Walk;

static gboolean
matches_any (const char *patterns, const char *name)
{
  g_auto (GStrv) list = g_strsplit (patterns ?: "", " ", -1);

  for (char **pattern = list; *pattern != NULL; pattern++)
    if (g_pattern_match_simple (*pattern, name))
      return TRUE;
  return FALSE;
}

static void
add_find (GPtrArray *finds, const char *path)
{
  if (finds->len < MAX_FINDS)
    g_ptr_array_add (finds, g_strdup (path));
}

static void
entry_cb (const char *relative, gboolean is_folder, gpointer user_data)
{
  Walk *walk = user_data;
  const char *name = strrchr (relative, '/') != NULL ? strrchr (relative, '/') + 1 : relative;

  walk->n_entries++;
  if (!g_utf8_validate (name, -1, NULL))
    return;
  if (name == relative)
    g_ptr_array_add (walk->top_names, g_strdup (name));

  if (!is_folder)
    {
      if (matches_any (SECRET_NAMES, name) && !matches_any (SAMPLE_NAMES, name))
        add_find (walk->secret_files, relative);
    }
  else if (matches_any (DEPENDENCY_NAMES, name))
    add_find (walk->dependency_folders, relative);
  else if (!matches_any (SKIPPED_NAMES, name))
    g_ptr_array_add (walk->next_level, g_strdup (relative));
}

/* Level by level, so that what the limits cut off is the deepest. */
static void
walk_project (Walk *walk, SkerryDisk *disk, const char *project)
{
  g_autoptr (GPtrArray) level = g_ptr_array_new_with_free_func (g_free);

  g_ptr_array_add (level, g_strdup (""));
  for (int depth = 0; depth < MAX_DEPTH && walk->n_entries < MAX_ENTRIES; depth++)
    {
      walk->next_level = g_ptr_array_new_with_free_func (g_free);
      skerry_disk_list (disk, project, level, MAX_ENTRIES - walk->n_entries, entry_cb, walk);
      g_ptr_array_unref (level);
      level = g_steal_pointer (&walk->next_level);
    }
}

static GStrv
take_sorted (GPtrArray *paths)
{
  g_ptr_array_sort (paths, skerry_compare_strings);
  g_ptr_array_add (paths, NULL);
  return (GStrv) g_ptr_array_free (paths, FALSE);
}

static GStrv
find_technologies (GStrv names)
{
  g_autoptr (GStrvBuilder) ids = g_strv_builder_new ();
  gsize count;
  const SkerryTechnology *catalog = skerry_catalog_list (&count);

  for (const SkerryTechnology *row = catalog; row < catalog + count; row++)
    for (char **name = names; *name != NULL; name++)
      if (matches_any (row->markers, *name))
        {
          g_strv_builder_add (ids, row->id);
          break;
        }
  return g_strv_builder_end (ids);
}

static GStrv
find_present (const char *const *wanted, GStrv names)
{
  g_autoptr (GStrvBuilder) found = g_strv_builder_new ();

  for (; wanted != NULL && *wanted != NULL; wanted++)
    if (g_strv_contains ((const char *const *) names, *wanted))
      g_strv_builder_add (found, *wanted);
  return g_strv_builder_end (found);
}

/* The real path that a small file such as .git or commondir names. */
static char *
follow_pointer (SkerryDisk *disk, const char *folder, const char *name, const char *prefix)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);
  g_autofree char *text = skerry_disk_read (disk, path, MAX_POINTER_SIZE);

  if (text == NULL || !g_str_has_prefix (text, prefix))
    return NULL;

  g_autofree char *target = g_canonicalize_filename (g_strstrip (text + strlen (prefix)), folder);
  g_autoptr (SkerryDiskEntry) entry = skerry_disk_stat (disk, target, NULL);

  return entry->type != G_FILE_TYPE_UNKNOWN ? g_steal_pointer (&entry->real) : NULL;
}

char *
skerry_project_scan_find_repository (SkerryDisk *disk, const char *project, char **git_dir)
{
  g_autofree char *own = follow_pointer (disk, project, ".git", "gitdir:");

  if (own == NULL)
    return NULL;

  g_autofree char *repository = follow_pointer (disk, own, "commondir", "") ?: g_strdup (own);
  g_autoptr (SkerryDiskEntry) objects = skerry_disk_stat (disk, repository, "objects");
  g_autoptr (SkerryDiskEntry) head = skerry_disk_stat (disk, repository, "HEAD");

  if (!g_utf8_validate (own, -1, NULL) || !skerry_path_is_within (own, repository) ||
      skerry_path_is_within (repository, project) || objects->type != G_FILE_TYPE_DIRECTORY ||
      head->type == G_FILE_TYPE_UNKNOWN)
    return NULL;
  if (git_dir != NULL)
    *git_dir = g_steal_pointer (&own);
  return g_steal_pointer (&repository);
}

SkerryProjectScan *
skerry_project_scan_new (const char *typed_path, const char *const *agent_files, SkerryDisk *disk, GError **error)
{
  char *project = skerry_folder_resolve (typed_path, disk, error);

  if (project == NULL)
    return NULL;

  Walk walk = { g_ptr_array_new (), g_ptr_array_new (), g_ptr_array_new () };

  walk_project (&walk, disk, project);

  g_auto (GStrv) names = take_sorted (walk.top_names);
  g_autofree char *folder_name = g_path_get_basename (project);
  g_autoptr (SkerryProjectScan) self = g_new (SkerryProjectScan, 1);

  *self = (SkerryProjectScan){
    .path = project,
    .suggested_name = skerry_name_suggest (folder_name),
    .technologies = find_technologies (names),
    .agent_files = find_present (agent_files, names),
    .has_git = g_strv_contains ((const char *const *) names, ".git"),
    .linked_repository = skerry_project_scan_find_repository (disk, project, NULL),
    .secret_files = take_sorted (walk.secret_files),
    .dependency_folders = take_sorted (walk.dependency_folders),
  };
  return skerry_disk_check (disk, error) ? g_steal_pointer (&self) : NULL;
}

void
skerry_project_scan_free (SkerryProjectScan *self)
{
  g_free (self->path);
  g_free (self->suggested_name);
  g_strfreev (self->technologies);
  g_strfreev (self->agent_files);
  g_free (self->linked_repository);
  g_strfreev (self->secret_files);
  g_strfreev (self->dependency_folders);
  g_free (self);
}

void
skerry_project_scan_take_suggested_name (SkerryProjectScan *self, char *name)
{
  skerry_take_string (&self->suggested_name, name);
}
