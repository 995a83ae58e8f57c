#include "sandboxes/skerry-survey.h"

#include <glib/gstdio.h>
#include <stdlib.h>

#include "base/skerry-paths.h"
#include "base/skerry-values.h"
#include "sandboxes/skerry-catalog.h"
#include "sandboxes/skerry-folder-rules.h"
#include "sandboxes/skerry-spec.h"

/* A survey answers while the user waits, so it reads the top of a huge project only. */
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
  const char *project;
  GPtrArray *top_names;
  GPtrArray *secret_files;
  GPtrArray *dependency_folders;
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
read_folder (Walk *walk, const char *folder, GPtrArray *subfolders)
{
  g_autofree char *folder_path = g_build_filename (walk->project, folder, NULL);
  g_autoptr (GDir) entries = g_dir_open (folder_path, 0, NULL);
  const char *name;

  while (entries != NULL && walk->n_entries++ < MAX_ENTRIES && (name = g_dir_read_name (entries)) != NULL)
    {
      g_autofree char *relative = g_build_filename (folder, name, NULL);
      g_autofree char *path = g_build_filename (folder_path, name, NULL);
      GStatBuf status;

      if (!g_utf8_validate (name, -1, NULL) || g_lstat (path, &status) != 0)
        continue;
      if (*folder == '\0')
        g_ptr_array_add (walk->top_names, g_strdup (name));

      if (!S_ISDIR (status.st_mode))
        {
          if (matches_any (SECRET_NAMES, name) && !matches_any (SAMPLE_NAMES, name))
            add_find (walk->secret_files, relative);
        }
      else if (matches_any (DEPENDENCY_NAMES, name))
        add_find (walk->dependency_folders, relative);
      else if (!matches_any (SKIPPED_NAMES, name))
        g_ptr_array_add (subfolders, g_steal_pointer (&relative));
    }
}

/* Level by level, so that what the limits cut off is the deepest. */
static void
walk_project (Walk *walk)
{
  g_autoptr (GPtrArray) level = g_ptr_array_new_with_free_func (g_free);

  g_ptr_array_add (level, g_strdup (""));
  for (int depth = 0; depth < MAX_DEPTH; depth++)
    {
      GPtrArray *next = g_ptr_array_new_with_free_func (g_free);

      for (guint i = 0; i < level->len; i++)
        read_folder (walk, level->pdata[i], next);
      g_ptr_array_unref (level);
      level = next;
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
find_agent_files (GStrv names)
{
  g_autoptr (GStrvBuilder) found = g_strv_builder_new ();
  gsize count;

  for (const char *const *name = skerry_agent_kind_get_project_files (skerry_agent_kind_list (&count)); *name; name++)
    if (g_strv_contains ((const char *const *) names, *name))
      g_strv_builder_add (found, *name);
  return g_strv_builder_end (found);
}

/* The real path that a small file such as .git or commondir names. */
static char *
follow_pointer (const char *folder, const char *name, const char *prefix)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);
  g_autofree char *text = NULL;
  GStatBuf status;

  if (g_lstat (path, &status) != 0 || !S_ISREG (status.st_mode) || status.st_size > MAX_POINTER_SIZE ||
      !g_file_get_contents (path, &text, NULL, NULL) || !g_str_has_prefix (text, prefix))
    return NULL;

  g_autofree char *target = g_canonicalize_filename (g_strstrip (text + strlen (prefix)), folder);

  return realpath (target, NULL);
}

char *
skerry_survey_find_repository (const char *project, char **git_dir)
{
  g_autofree char *own = follow_pointer (project, ".git", "gitdir:");

  if (own == NULL)
    return NULL;

  g_autofree char *repository = follow_pointer (own, "commondir", "") ?: g_strdup (own);
  g_autofree char *objects = g_build_filename (repository, "objects", NULL);
  g_autofree char *head = g_build_filename (repository, "HEAD", NULL);

  if (!g_utf8_validate (own, -1, NULL) || !skerry_path_is_within (own, repository) ||
      skerry_path_is_within (repository, project) || !g_file_test (objects, G_FILE_TEST_IS_DIR) ||
      !g_file_test (head, G_FILE_TEST_EXISTS))
    return NULL;
  if (git_dir != NULL)
    *git_dir = g_steal_pointer (&own);
  return g_steal_pointer (&repository);
}

SkerrySurvey *
skerry_survey_new (const char *typed_path, const char *engine_address, GError **error)
{
  char *project = skerry_folder_resolve (typed_path, engine_address, error);

  if (project == NULL)
    return NULL;

  Walk walk = { project, g_ptr_array_new (), g_ptr_array_new (), g_ptr_array_new () };

  walk_project (&walk);

  g_auto (GStrv) names = take_sorted (walk.top_names);
  g_autofree char *folder_name = g_path_get_basename (project);
  SkerrySurvey *self = g_new (SkerrySurvey, 1);

  *self = (SkerrySurvey){
    .path = project,
    .suggested_name = skerry_name_suggest (folder_name),
    .technologies = find_technologies (names),
    .agent_files = find_agent_files (names),
    .has_git = g_strv_contains ((const char *const *) names, ".git"),
    .linked_repository = skerry_survey_find_repository (project, NULL),
    .secret_files = take_sorted (walk.secret_files),
    .dependency_folders = take_sorted (walk.dependency_folders),
  };
  return self;
}

void
skerry_survey_free (SkerrySurvey *self)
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
