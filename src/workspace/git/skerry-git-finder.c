#include "config.h"

#include "workspace/git/skerry-git-finder.h"

#include <glib/gi18n.h>
#include <sys/stat.h>

#include "base/skerry-error.h"
#include "base/skerry-paths.h"
#include "workspace/checkpoints/skerry-files.h"
#include "workspace/git/skerry-git-config.h"

#define MAX_ALTERNATES 32

typedef struct
{
  char *path;
  SkerryEndpoint *end;
  gboolean is_lost; /* Folders may still borrow it. */
} Root;

struct _SkerryGitFinder
{
  const SkerryProject *project;
  const SkerryRules *rules;
  SkerryEndpoint *project_end;
  GCancellable *cancellable;

  GPtrArray *roots;
  gboolean has_climbed;
  char *top; /* Of the repository above the project, or NULL. */
};

void
skerry_git_location_free (SkerryGitLocation *self)
{
  g_clear_pointer (&self->own, skerry_git_folder_free);
  g_clear_pointer (&self->common, skerry_git_folder_free);
  g_clear_pointer (&self->top, skerry_git_folder_free);
  g_ptr_array_unref (self->objects);
  g_free (self->prefix);
  g_free (self);
}

static void
root_free (gpointer data)
{
  Root *root = data;

  skerry_endpoint_free (root->end);
  g_free (root->path);
  g_free (root);
}

SkerryGitFinder *
skerry_git_finder_new (const SkerryProject *project, const SkerryRules *rules, SkerryEndpoint *project_end,
                       GCancellable *cancellable)
{
  SkerryGitFinder *self = g_new (SkerryGitFinder, 1);

  *self = (SkerryGitFinder){ project, rules, project_end, cancellable, g_ptr_array_new_with_free_func (root_free) };
  return self;
}

void
skerry_git_finder_free (SkerryGitFinder *self)
{
  g_ptr_array_unref (self->roots);
  g_free (self->top);
  g_free (self);
}

static gboolean
is_local (SkerryGitFinder *self)
{
  return self->project->open == NULL;
}

static const char *
get_rest (const char *path, const char *folder)
{
  return path + strlen (folder) + (path[strlen (folder)] == '/');
}

SkerryGitFolder *
skerry_git_finder_new_folder (SkerryGitFinder *self, const char *path)
{
  g_autofree char *full = skerry_git_join (self->project->folder, path);

  return skerry_git_folder_new (self->project_end, path, is_local (self) ? full : NULL);
}

/* @path is absolute, and has no link in it. */
static SkerryGitFolder *
open_folder (SkerryGitFinder *self, const char *path, GError **error)
{
  const char *local = is_local (self) ? path : NULL;
  SkerryFileState state;

  if (skerry_path_is_within (path, self->project->folder))
    return skerry_git_finder_new_folder (self, get_rest (path, self->project->folder));
  for (guint i = 0; i < self->roots->len; i++)
    {
      Root *root = self->roots->pdata[i];

      if (root->is_lost || !skerry_path_is_within (path, root->path))
        continue;
      root->is_lost = skerry_endpoint_stat (root->end, "", &state) != 0;
      if (!root->is_lost)
        return skerry_git_folder_new (root->end, get_rest (path, root->path), local);
    }

  g_autoptr (SkerryEndpoint) end = skerry_project_open (self->project, path, self->cancellable, error);
  int status = end != NULL ? skerry_endpoint_stat (end, "", &state) : 0;

  if (status != 0 && skerry_endpoint_check (end, error))
    {
      g_autofree char *label = skerry_path_to_label (path);

      skerry_fail (error, SKERRY_ERROR_NOT_FOUND, _ ("Could not open the folder %s: %s"), label, g_strerror (status));
    }
  if (end == NULL || status != 0)
    return NULL;

  Root root = { g_strdup (path), g_steal_pointer (&end) };

  g_ptr_array_add (self->roots, g_memdup2 (&root, sizeof root));
  return skerry_git_folder_new (root.end, "", local);
}

/* A sandbox can make links in the project, so the only ones followed are outside it or in a .git. */
static char *
resolve (SkerryGitFinder *self, const char *path, const char *folder)
{
  g_autofree char *full = g_canonicalize_filename (path, folder);
  gboolean may_follow = !skerry_path_is_within (full, self->project->folder) || g_str_has_suffix (folder, "/.git");

  return (is_local (self) && may_follow ? realpath (full, NULL) : NULL) ?: g_steal_pointer (&full);
}

static gboolean
can_sandbox_write (SkerryGitFinder *self, const char *path)
{
  if (!skerry_path_is_within (path, self->project->folder))
    return FALSE;

  const char *rest = path + strlen (self->project->folder);

  return strstr (rest, "/.git/") == NULL && !g_str_has_suffix (rest, "/.git");
}

static gboolean
add_objects (SkerryGitFinder *self, SkerryGitLocation *location, const char *path, GHashTable *added, GError **error)
{
  if (g_hash_table_size (added) > MAX_ALTERNATES || !g_hash_table_add (added, g_strdup (path)))
    return TRUE;

  SkerryGitFolder *folder = open_folder (self, path, error);
  g_autofree char *alternates = NULL;

  if (folder == NULL)
    return FALSE;
  g_ptr_array_add (location->objects, folder);
  if (!skerry_git_folder_read_text (folder, "info/alternates", &alternates, NULL, error))
    return FALSE;
  for (char *rest = alternates, *line; (line = strsep (&rest, "\n")) != NULL;)
    {
      g_autofree char *other = *line != '\0' && *line != '#' ? resolve (self, line, path) : NULL;

      /* git goes on without one that is gone. */
      if (other != NULL && !can_sandbox_write (self, other))
        add_objects (self, location, other, added, NULL);
    }
  return TRUE;
}

/* Whether the repository in @own_path was made for the files in @worktree. */
static gboolean
links_back (SkerryGitFinder *self, const SkerryGitFolder *own, const char *own_path, const char *worktree)
{
  g_autofree char *pointer = skerry_git_folder_dup_line (own, "gitdir");
  g_autofree char *text = NULL;

  skerry_git_folder_read_text (own, "config", &text, NULL, NULL);

  g_autoptr (SkerryGitConfig) config = skerry_git_config_parse (text);
  const char *named = pointer ?: config != NULL ? skerry_git_config_get (config, "core.worktree") : NULL;
  g_autofree char *found = named != NULL ? resolve (self, named, own_path) : NULL;
  g_autofree char *expected = skerry_git_join (worktree, pointer != NULL ? ".git" : "");

  return g_strcmp0 (found, expected) == 0;
}

/* A linked worktree has a folder in `worktrees` in its repository. */
static char *
dup_common_path (const char *own_path)
{
  g_autofree char *parent = g_path_get_dirname (own_path);

  return g_str_has_suffix (parent, "/worktrees") ? g_path_get_dirname (parent) : g_strdup (own_path);
}

static gboolean
fail_untrusted (const char *own_path, GError **error)
{
  g_autofree char *label = skerry_path_to_label (own_path);

  return skerry_fail (error, SKERRY_ERROR_INVALID,
                      _ ("Its .git leads to %s, which is not known to belong to this folder. If the folder was moved, "
                         "run “git worktree repair” in it."),
                      label);
}

/* Leaves the location without objects if there is no repository. */
static gboolean
open_repository (SkerryGitFinder *self, SkerryGitLocation *location, const char *worktree, const char *pointer,
                 GError **error)
{
  g_autofree char *own_path = pointer != NULL ? resolve (self, pointer, worktree) : skerry_git_join (worktree, ".git");
  g_autofree char *common_path = dup_common_path (own_path);
  gboolean is_named = *self->rules->repository != '\0' && skerry_path_is_within (own_path, self->rules->repository);
  gboolean may_link_back = !g_str_equal (own_path, common_path) || strstr (own_path, "/modules/") != NULL;

  if (pointer != NULL && (can_sandbox_write (self, common_path) || (!is_named && !may_link_back) ||
                          skerry_path_is_within (self->project->folder, own_path)))
    return fail_untrusted (own_path, error);
  if ((location->common = open_folder (self, common_path, error)) == NULL)
    return FALSE;
  location->own = skerry_git_folder_new_child (location->common, get_rest (own_path, common_path));
  location->is_in_project = location->common->end == self->project_end;

  g_autofree char *head = NULL;

  if (!skerry_git_folder_read_text (location->own, "HEAD", &head, NULL, error))
    return FALSE;
  if (pointer != NULL && (head == NULL || (!is_named && !links_back (self, location->own, own_path, worktree))))
    return fail_untrusted (own_path, error);

  g_autoptr (GHashTable) added = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autofree char *objects = resolve (self, "objects", common_path);

  return head == NULL || add_objects (self, location, objects, added, error);
}

/* Whether there is a .git. @pointer becomes the path that it names, unless it is a folder. */
static gboolean
read_dot_git (const SkerryGitFolder *worktree, char **pointer)
{
  g_autofree char *path = skerry_git_join (worktree->path, ".git");
  SkerryFileState state;
  int status;
  /* Asking for its state instead would make the project's watch report it as changed. */
  g_autoptr (GBytes) content = skerry_endpoint_read (worktree->end, path, PATH_MAX, &state, &status);

  if (content == NULL)
    return status != ENOENT && status != ENOTDIR;

  g_autofree char *text = g_strndup (g_bytes_get_data (content, NULL) ?: "", g_bytes_get_size (content));

  *pointer = g_strdup (g_strstrip (g_str_has_prefix (text, "gitdir:") ? text + strlen ("gitdir:") : text));
  return TRUE;
}

/* Where a server keeps its users' homes is not known here, so the usual places and files stand in for that. */
static gboolean
may_hold_repository (SkerryGitFinder *self, const char *path)
{
  g_autofree char *parent = g_path_get_dirname (path);
  g_autofree char *home = is_local (self) ? resolve (self, g_get_home_dir (), "/") : NULL;

  return !g_str_equal (parent, "/") && !g_str_has_suffix (parent, "/home") && !g_str_has_suffix (path, "/var/home") &&
         !g_str_equal (path, "/var/tmp") && (home == NULL || !skerry_path_is_within (home, path));
}

static gboolean
looks_like_home (const SkerryGitFolder *folder)
{
  return skerry_git_folder_stat (folder, ".ssh/authorized_keys").mode != 0 ||
         skerry_git_folder_stat (folder, ".bash_history").mode != 0;
}

static char *
climb (SkerryGitFinder *self)
{
  g_autoptr (GPtrArray) above = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (SkerryGitFolder) highest = NULL;
  guint n_roots = self->roots->len;

  for (const char *path = self->project->folder; above->len == 0 || may_hold_repository (self, path);
       path = above->pdata[above->len - 1])
    g_ptr_array_add (above, g_path_get_dirname (path));
  /* On a server each endpoint is a container, so one serves them all. */
  while (highest == NULL && above->len > 1)
    {
      g_ptr_array_set_size (above, (int) above->len - 1);
      highest = open_folder (self, above->pdata[above->len - 1], NULL);
    }
  for (guint i = 0; highest != NULL && i < above->len; i++)
    {
      g_autoptr (SkerryGitFolder) folder =
          skerry_git_folder_new_child (highest, get_rest (above->pdata[i], above->pdata[above->len - 1]));

      if (looks_like_home (folder))
        break;
      if (skerry_git_folder_stat (folder, ".git").mode != 0)
        return g_strdup (above->pdata[i]);
    }
  g_ptr_array_set_size (self->roots, (int) n_roots);
  return NULL;
}

gboolean
skerry_git_finder_locate (SkerryGitFinder *self, const char *path, SkerryGitLocation **result, GError **error)
{
  g_autoptr (SkerryGitLocation) location = g_new0 (SkerryGitLocation, 1);
  g_autoptr (SkerryGitFolder) folder = skerry_git_finder_new_folder (self, path);
  g_autofree char *worktree = skerry_git_join (self->project->folder, path);
  g_autofree char *pointer = NULL;
  gboolean is_found = read_dot_git (folder, &pointer);
  gboolean climbs = !is_found && *path == '\0';

  *result = NULL;
  location->objects = g_ptr_array_new_with_free_func ((GDestroyNotify) skerry_git_folder_free);
  if (climbs && !self->has_climbed)
    {
      self->top = climb (self);
      self->has_climbed = TRUE;
    }
  if (climbs && self->top != NULL)
    {
      if ((location->top = open_folder (self, self->top, error)) == NULL)
        return FALSE;
      is_found = read_dot_git (location->top, &pointer);
    }
  location->prefix = g_strdup (location->top != NULL ? get_rest (worktree, self->top) : "");
  if (is_found && !open_repository (self, location, location->top != NULL ? self->top : worktree, pointer, error))
    return FALSE;
  if (location->objects->len > 0)
    *result = g_steal_pointer (&location);
  return skerry_endpoint_check (self->project_end, error);
}
