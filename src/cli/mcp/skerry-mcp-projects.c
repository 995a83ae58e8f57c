#include "config.h"

#include "cli/mcp/skerry-mcp-projects.h"

#include <limits.h>
#include <stdlib.h>

#include "base/skerry-json.h"
#include "base/skerry-paths.h"
#include "cli/mcp/skerry-mcp-core.h"

struct _SkerryMcpProjects
{
  GStrv paths;
  char *subfolder;
  char *refusal;
};

/* Blocks. The real path of @folder, unless the core refuses it. If the core cannot be asked, the folder stays: every
 * command checks its project again. */
static char *
resolve (SkerryMcpProjects *self, const char *folder, gboolean find_project)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (JsonObject) reply =
      skerry_mcp_core_ask ("GET", "/project",
                           skerry_json_new ("project", skerry_json_string (folder), "findProject",
                                            skerry_json_boolean (find_project), NULL),
                           NULL, NULL, NULL, &error);

  if (find_project)
    self->subfolder = g_strdup (skerry_json_get_string (reply, "subfolder"));
  if (reply != NULL)
    return g_strdup (skerry_json_get_string (reply, "project"));
  if (!g_error_matches (error, SKERRY_API_ERROR, SKERRY_API_INVALID))
    {
      g_debug ("Could not check %s: %s", folder, error->message);
      return realpath (folder, NULL);
    }
  if (self->refusal == NULL)
    self->refusal = g_strdup_printf ("%s: %s", folder, error->message);
  return NULL;
}

static gboolean
is_below (const char *path, const char *folder)
{
  return skerry_path_is_within (path, folder) && !g_str_equal (path, folder);
}

/* A command could replace a folder inside its project with a link, so such a folder is never a project itself. */
static const char *
find_outermost (const char *const *folders, GPtrArray *real_paths, guint index)
{
  const char *given = folders[index];
  const char *outermost = real_paths->pdata[index];

  if (outermost == NULL)
    return NULL;
  for (guint i = 0; folders[i] != NULL; i++)
    {
      const char *real = real_paths->pdata[i];

      if (real != NULL && (is_below (outermost, real) || is_below (given, real) || is_below (given, folders[i])))
        {
          given = folders[i];
          outermost = real;
        }
    }
  return outermost;
}

SkerryMcpProjects *
skerry_mcp_projects_new (const char *const *folders)
{
  SkerryMcpProjects *self = g_atomic_rc_box_new0 (SkerryMcpProjects);
  g_autoptr (GPtrArray) real_paths = g_ptr_array_new_with_free_func (g_free);
  GPtrArray *paths = g_ptr_array_new ();

  for (const char *const *folder = folders; *folder != NULL; folder++)
    g_ptr_array_add (real_paths, resolve (self, *folder, FALSE));
  for (guint i = 0; folders[i] != NULL; i++)
    {
      const char *path = find_outermost (folders, real_paths, i);

      if (path != NULL && !g_ptr_array_find_with_equal_func (paths, path, g_str_equal, NULL))
        g_ptr_array_add (paths, g_strdup (path));
    }
  g_ptr_array_add (paths, NULL);
  self->paths = (GStrv) g_ptr_array_free (paths, FALSE);
  return self;
}

SkerryMcpProjects *
skerry_mcp_projects_new_around (const char *working_folder)
{
  SkerryMcpProjects *self = g_atomic_rc_box_new0 (SkerryMcpProjects);

  self->paths = g_new0 (char *, 2);
  self->paths[0] = resolve (self, working_folder, TRUE);
  return self;
}

SkerryMcpProjects *
skerry_mcp_projects_new_led_by (SkerryMcpProjects *other, const char *first, const char *subfolder)
{
  SkerryMcpProjects *self = g_atomic_rc_box_new0 (SkerryMcpProjects);
  g_autoptr (GStrvBuilder) paths = g_strv_builder_new ();

  if (first != NULL && g_strv_contains (skerry_mcp_projects_get_paths (other), first))
    g_strv_builder_add (paths, first);
  for (char **path = other->paths; *path != NULL; path++)
    if (g_strcmp0 (*path, first) != 0)
      g_strv_builder_add (paths, *path);
  self->paths = g_strv_builder_end (paths);
  self->subfolder = g_strcmp0 (first, self->paths[0]) == 0 ? g_strdup (subfolder) : NULL;
  self->refusal = g_strdup (other->refusal);
  return self;
}

SkerryMcpProjects *
skerry_mcp_projects_ref (SkerryMcpProjects *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
projects_clear (gpointer data)
{
  SkerryMcpProjects *self = data;

  g_strfreev (self->paths);
  g_free (self->subfolder);
  g_free (self->refusal);
}

void
skerry_mcp_projects_unref (SkerryMcpProjects *self)
{
  g_atomic_rc_box_release_full (self, projects_clear);
}

const char *const *
skerry_mcp_projects_get_paths (SkerryMcpProjects *self)
{
  return (const char *const *) self->paths;
}

const char *
skerry_mcp_projects_get_subfolder (SkerryMcpProjects *self)
{
  return self->subfolder;
}

const char *
skerry_mcp_projects_get_refusal (SkerryMcpProjects *self)
{
  return self->refusal;
}

/* Whether the relative @path ever climbs above the folder that it starts at. */
static gboolean
climbs_out (const char *path)
{
  g_auto (GStrv) names = g_strsplit (path, "/", -1);
  int depth = 0;

  for (char **name = names; *name != NULL && depth >= 0; name++)
    if (g_str_equal (*name, ".."))
      depth--;
    else if (**name != '\0' && !g_str_equal (*name, "."))
      depth++;
  return depth < 0;
}

/* Blocks. A project may itself lie in /workspace on this computer. If it has a folder that makes the same path valid in
 * the sandbox, that reading wins. */
static gboolean
is_ambiguous (const char *project)
{
  if (!skerry_path_is_within (project, SKERRY_WORKSPACE))
    return FALSE;

  g_autofree char *namesake = g_strconcat (project, project + strlen (SKERRY_WORKSPACE), NULL);

  return g_file_test (namesake, G_FILE_TEST_EXISTS);
}

char *
skerry_mcp_projects_translate (SkerryMcpProjects *self, const char *path, const char **project)
{
  if (!g_path_is_absolute (path) || strlen (path) >= PATH_MAX)
    return NULL;

  /* The shortest start of the path that leads into a project is resolved here, and the rest in the sandbox. */
  for (const char *rest = path; *rest != '\0';)
    {
      rest += 1 + strcspn (rest + 1, "/");

      g_autofree char *start = g_strndup (path, rest - path);
      g_autofree char *real = realpath (start, NULL);

      if (real == NULL || !g_utf8_validate (real, -1, NULL))
        return NULL;
      for (char **candidate = self->paths; *candidate != NULL; candidate++)
        {
          if (!skerry_path_is_within (real, *candidate))
            continue;

          g_autofree char *inside = g_strconcat (real + strlen (*candidate), rest, NULL);

          if (climbs_out (inside) || (skerry_path_is_within (path, SKERRY_WORKSPACE) && is_ambiguous (*candidate)))
            continue;
          *project = *candidate;
          return g_strconcat (SKERRY_WORKSPACE, inside, NULL);
        }
    }
  return NULL;
}

static gboolean
continues_name (char c)
{
  return g_ascii_isalnum (c) || c == '-' || c == '_' || c == '.';
}

const char *
skerry_mcp_projects_find_mention (SkerryMcpProjects *self, const char *command)
{
  for (char **project = self->paths; *project != NULL; project++)
    {
      if (g_str_equal (*project, SKERRY_WORKSPACE))
        continue;
      for (const char *found = strstr (command, *project); found != NULL; found = strstr (found + 1, *project))
        if ((found == command || !continues_name (found[-1])) && !continues_name (found[strlen (*project)]))
          return *project;
    }
  return NULL;
}
