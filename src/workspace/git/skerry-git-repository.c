#include "config.h"

#include "workspace/git/skerry-git-repository.h"

#include <glib/gi18n.h>
#include <malloc.h>
#include <sys/stat.h>

#include "base/skerry-error.h"
#include "base/skerry-paths.h"
#include "base/skerry-values.h"
#include "workspace/checkpoints/skerry-files.h"
#include "workspace/git/skerry-git-commits.h"
#include "workspace/git/skerry-git-follow.h"
#include "workspace/git/skerry-git-lfs.h"
#include "workspace/git/skerry-git-probe.h"
#include "workspace/git/skerry-git-publish.h"
#include "workspace/git/skerry-git-settings.h"
#include "workspace/git/skerry-git-tracked.h"
#include "workspace/git/skerry-git-unpublished.h"

/* It tells the repository that Skerry filled from one that the sandbox has made in its place. */
#define MARK_FILE "skerry/id"

struct _SkerryGitRepository
{
  SkerryGitSetup *setup;
  char *path;

  gboolean in_project; /* These two say whether there is a .git. */
  gboolean in_copy;
  gboolean is_noted;
  gboolean is_due;
  gboolean is_due_at_barrier;
  gboolean is_probed;
  gboolean is_users;
  gboolean has_clear_locks;
  gboolean waits; /* For the end of an operation in the copy. */
  SkerryGitProbe *project_probe;
  SkerryGitProbe *copy_probe;
  SkerryGitId head; /* The copy's, at the last round. */
  GError *error;
  guint n_failures; /* In a row. */

  /* They keep the packs that were fetched from one round to the next. */
  SkerryGitStore *project_objects;
  SkerryGitStore *copy_objects;

  /* These last until it rests. */
  gboolean is_located;
  SkerryGitLocation *location;
  SkerryGitConfig *config;
  SkerryGitTracked *tracked;
};

SkerryGitRepository *
skerry_git_repository_new (SkerryGitSetup *setup, const char *path)
{
  SkerryGitRepository *self = g_new (SkerryGitRepository, 1);

  *self = (SkerryGitRepository){ setup, g_strdup (path), .is_due = TRUE };
  self->project_probe = skerry_git_probe_new ();
  self->copy_probe = skerry_git_probe_new ();
  return self;
}

void
skerry_git_repository_rest (SkerryGitRepository *self)
{
  if (!self->is_located)
    return;
  self->is_located = FALSE;
  g_clear_pointer (&self->tracked, skerry_git_tracked_free);
  g_clear_pointer (&self->config, skerry_git_config_free);
  g_clear_pointer (&self->location, skerry_git_location_free);
  if (self->project_objects != NULL)
    skerry_git_store_rest (self->project_objects);
  /* A sandbox can make many repositories, and each pack that is kept holds mappings and disk space. */
  if (!self->is_users)
    g_clear_pointer (&self->copy_objects, skerry_git_store_free);
  if (self->copy_objects != NULL)
    skerry_git_store_rest (self->copy_objects);
}

void
skerry_git_repository_free (SkerryGitRepository *self)
{
  skerry_git_repository_rest (self);
  g_clear_pointer (&self->project_objects, skerry_git_store_free);
  g_clear_pointer (&self->copy_objects, skerry_git_store_free);
  skerry_git_probe_free (self->project_probe);
  skerry_git_probe_free (self->copy_probe);
  g_clear_error (&self->error);
  g_free (self->path);
  g_free (self);
}

void
skerry_git_repository_note (SkerryGitRepository *self, gboolean in_project, gboolean exists)
{
  gboolean *existed = in_project ? &self->in_project : &self->in_copy;

  self->is_noted = TRUE;
  self->is_due |= in_project && (exists != *existed || !self->is_users);
  self->is_due_at_barrier |= !self->is_users || exists != *existed;
  *existed = exists;
}

void
skerry_git_repository_invalidate (SkerryGitRepository *self)
{
  self->is_due |= self->is_users;
}

const GError *
skerry_git_repository_get_error (SkerryGitRepository *self)
{
  return self->error;
}

gboolean
skerry_git_repository_is_users (SkerryGitRepository *self)
{
  return self->is_users;
}

gboolean
skerry_git_repository_exists (SkerryGitRepository *self)
{
  return self->is_users || self->in_project || self->in_copy;
}

/* Reading */

static gboolean
refresh_store (SkerryGitRepository *self, SkerryGitStore **store, gsize id_size, GPtrArray *folders, GError **error)
{
  if (*store != NULL && skerry_git_store_get_id_size (*store) != id_size)
    g_clear_pointer (store, skerry_git_store_free);
  if (*store == NULL)
    *store = skerry_git_store_new (id_size, store == &self->project_objects, self->setup->cancellable);
  return skerry_git_store_refresh (*store, folders, error);
}

static SkerryGitConfig *
read_config (const SkerryGitFolder *folder, GError **error)
{
  g_autofree char *text = NULL;

  if (!skerry_git_folder_read_text (folder, "config", &text, NULL, error))
    return NULL;

  g_autoptr (SkerryGitConfig) config = skerry_git_config_parse (text);

  if (config != NULL && skerry_git_config_get_id_size (config) != 0)
    return g_steal_pointer (&config);
  skerry_git_fail_damaged ("config", error);
  return NULL;
}

static gboolean
locate (SkerryGitRepository *self, GError **error)
{
  g_autoptr (GError) cause = NULL;

  skerry_git_repository_rest (self);
  self->is_located = TRUE;
  if (skerry_git_finder_locate (self->setup->finder, self->path, &self->location, &cause))
    return TRUE;
  /* Sources that were copied from a submodule often keep a .git that leads nowhere. */
  if (*self->path != '\0' && (g_error_matches (cause, SKERRY_ERROR, SKERRY_ERROR_INVALID) ||
                              g_error_matches (cause, SKERRY_ERROR, SKERRY_ERROR_NOT_FOUND)))
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&cause));
  return FALSE;
}

static gboolean
read_tracked (SkerryGitRepository *self, GError **error)
{
  g_autoptr (SkerryGitConfig) config = read_config (self->location->common, error);

  if (config == NULL || !refresh_store (self, &self->project_objects, skerry_git_config_get_id_size (config),
                                        self->location->objects, error))
    return FALSE;
  self->tracked = skerry_git_tracked_read (self->location, self->project_objects, error);
  return self->tracked != NULL;
}

gboolean
skerry_git_repository_is_tracked (SkerryGitRepository *self, const char *path)
{
  if (!self->is_located && locate (self, NULL) && self->location != NULL)
    read_tracked (self, NULL);
  if (self->tracked == NULL)
    return FALSE;

  g_autoptr (SkerryGitFolder) files = skerry_git_finder_new_folder (self->setup->finder, self->path);

  return skerry_git_tracked_contains (self->tracked, files, path);
}

/* The refs are read before the objects, which git writes first. */
static gboolean
read_side (SkerryGitRepository *self, SkerryGitSide *side, SkerryGitStore **store, gsize id_size,
           const SkerryGitFolder *own, const SkerryGitFolder *common, GPtrArray *objects, GError **error)
{
  g_autofree char *shallow = NULL;

  side->shallow = skerry_git_id_set_new ();
  if ((side->refs = skerry_git_refs_read (own, common, id_size, error)) == NULL ||
      !skerry_git_folder_read_text (common, "shallow", &shallow, NULL, error) ||
      !refresh_store (self, store, id_size, objects, error))
    return FALSE;
  side->objects = *store;
  for (char *rest = shallow, *line; (line = strsep (&rest, "\n")) != NULL;)
    {
      SkerryGitId id = skerry_git_id_parse (line, -1);

      if (id.size == id_size)
        skerry_git_id_set_mark (side->shallow, &id, TRUE);
    }
  return TRUE;
}

static gboolean
read_copy (SkerryGitRepository *self, SkerryGitRound *round, gsize id_size, GError **error)
{
  g_autoptr (GPtrArray) objects = g_ptr_array_new_with_free_func ((GDestroyNotify) skerry_git_folder_free);

  g_ptr_array_add (objects, skerry_git_folder_new_child (round->copy_folder, "objects"));
  return read_side (self, &round->copy, &self->copy_objects, id_size, round->copy_folder, round->copy_folder, objects,
                    error);
}

/* git moves a submodule's repository into that of the project above it, and leaves a file that says where. */
static SkerryGitFolder *
find_copy (const SkerryGitFolder *files)
{
  g_autofree char *line = skerry_git_folder_dup_line (files, ".git");

  if (line == NULL || !g_str_has_prefix (line, "gitdir: "))
    return skerry_git_folder_new_child (files, ".git");

  g_autofree char *folder = skerry_git_join (SKERRY_WORKSPACE, files->path);
  g_autofree char *target = g_canonicalize_filename (line + strlen ("gitdir: "), folder);
  const char *path = skerry_git_strip_folder (target, SKERRY_WORKSPACE);
  g_autoptr (SkerryGitFolder) moved =
      path != NULL && strstr (target, "/.git/modules/") != NULL ? skerry_git_folder_new (files->end, path, NULL) : NULL;

  return moved != NULL && skerry_git_folder_stat (moved, "HEAD").mode != 0
             ? g_steal_pointer (&moved)
             : skerry_git_folder_new_child (files, ".git");
}

/* Probes */

static void
add_operation_files (SkerryGitProbe *probe, const SkerryGitFolder *folder)
{
  for (const char *const *name = skerry_git_operation_files; *name != NULL; name++)
    skerry_git_probe_add (probe, folder, *name, FALSE);
}

static void
look_at (SkerryGitProbe *probe)
{
  g_autoptr (GPtrArray) probes = g_ptr_array_new ();

  g_ptr_array_add (probes, probe);
  skerry_git_probes_look (probes);
}

/* Before a round reads anything, so that a change in the middle of it brings another. */
static void
set_probes (SkerryGitRepository *self, const SkerryGitRound *round)
{
  static const char *const common_files[] = { "config", "packed-refs", "info/exclude" };
  const SkerryGitLocation *location = self->location;
  const SkerryGitFolder *copy = round->copy_folder;

  skerry_git_probe_add (self->project_probe, location->own, "HEAD", FALSE);
  skerry_git_probe_add (self->project_probe, location->own, "index", FALSE);
  skerry_git_probe_add (self->project_probe, location->own, "reftable/tables.list", FALSE);
  skerry_git_probe_add (self->project_probe, location->common, "refs", TRUE);
  skerry_git_probe_add (self->project_probe, location->common, "shallow", FALSE);
  if (!g_str_equal (location->own->path, location->common->path))
    skerry_git_probe_add (self->project_probe, location->common, "reftable/tables.list", FALSE);
  skerry_git_probe_add (self->copy_probe, copy, "HEAD", FALSE);
  skerry_git_probe_add (self->copy_probe, copy, "index", FALSE);
  skerry_git_probe_add (self->copy_probe, copy, "refs", TRUE);
  skerry_git_probe_add (self->copy_probe, copy, "objects/pack", TRUE);
  for (gsize i = 0; i < G_N_ELEMENTS (common_files); i++)
    {
      skerry_git_probe_add (self->project_probe, location->common, common_files[i], FALSE);
      skerry_git_probe_add (self->copy_probe, copy, common_files[i], FALSE);
    }
  if (self->waits)
    add_operation_files (self->copy_probe, copy);
  if (self->head.size != 0)
    {
      g_autofree char *loose = skerry_git_dup_loose_name (&self->head);
      g_autofree char *name = skerry_git_join ("objects", loose);

      skerry_git_probe_add (self->copy_probe, copy, name, FALSE);
    }
  look_at (self->project_probe);
  look_at (self->copy_probe);
}

void
skerry_git_repository_add_probes (SkerryGitRepository *self, GPtrArray *probes)
{
  self->is_probed = !self->is_due && (self->is_noted || self->setup->at_barrier);
  if (!self->is_probed)
    return;
  g_ptr_array_add (probes, self->project_probe);
  g_ptr_array_add (probes, self->copy_probe);
}

/* A round */

static gboolean
has_mark (const SkerryGitRound *round)
{
  g_autofree char *expected = skerry_git_round_dup_note (round, "id");
  g_autofree char *found = expected != NULL ? skerry_git_folder_dup_line (round->copy_folder, MARK_FILE) : NULL;

  return found != NULL && g_str_equal (found, expected);
}

static void
forget (SkerryGitRound *round)
{
  skerry_git_memory_clear (round->setup->journal, round->path, SKERRY_GIT_MEMORY_NOTE);
  g_hash_table_remove_all (round->agreed);
}

static gboolean
set_mark (SkerryGitRound *round, GError **error)
{
  g_autofree char *id = g_uuid_string_random ();

  skerry_git_round_set_note (round, "id", id);
  return skerry_git_folder_write_text (round->copy_folder, MARK_FILE, SKERRY_STAMP_ANY, id, error);
}

static const char *const needed_folders[] = { "objects", "refs" };
static const char *const needed_files[] = { "HEAD", "config", "index", "packed-refs" };

static gboolean
is_complete (const SkerryGitFolder *folder)
{
  for (gsize i = 0; i < G_N_ELEMENTS (needed_folders); i++)
    if ((skerry_git_folder_stat (folder, needed_folders[i]).mode & (S_IFMT | S_IRWXU)) != (S_IFDIR | S_IRWXU))
      return FALSE;
  for (gsize i = 0; i < G_N_ELEMENTS (needed_files); i++)
    if (!S_ISREG (skerry_git_folder_stat (folder, needed_files[i]).mode))
      return FALSE;
  return TRUE;
}

/* Makes the folders, and clears the way for the files that the steps write. */
static gboolean
prepare_copy (const SkerryGitFolder *folder, GError **error)
{
  if (!skerry_git_folder_make (folder, "", error))
    return FALSE;
  for (gsize i = 0; i < G_N_ELEMENTS (needed_folders); i++)
    if (!skerry_git_folder_make (folder, needed_folders[i], error))
      return FALSE;
  for (gsize i = 0; i < G_N_ELEMENTS (needed_files); i++)
    {
      guint32 mode = skerry_git_folder_stat (folder, needed_files[i]).mode;

      if (mode != 0 && (!S_ISREG (mode) || (mode & S_IRUSR) == 0))
        skerry_git_folder_remove_tree (folder, needed_files[i]);
    }
  return skerry_git_folder_make (folder, "refs/heads", error) && skerry_git_folder_make (folder, "hooks", error);
}

static void
explain (SkerryGitRepository *self, gboolean is_outward, GError **error)
{
  g_autofree char *path = skerry_git_join (self->path, ".git");
  g_autofree char *label = skerry_path_to_label (path);

  if (is_outward)
    g_prefix_error (error, _ ("The sandbox’s commits cannot come out to “%s”. "), label);
  else
    g_prefix_error (error, _ ("The sandbox’s repository cannot follow “%s”. "), label);
}

static gboolean
bring_in_step (SkerryGitRepository *self, SkerryGitRound *round, gboolean publishes, GError **error)
{
  const SkerryGitLocation *location = self->location;
  gsize id_size = skerry_git_config_get_id_size (self->config);

  if (!read_side (self, &round->project, &self->project_objects, id_size, location->own, location->common,
                  location->objects, error) ||
      !read_copy (self, round, id_size, error) || !skerry_git_follow_history (round, error))
    return FALSE;
  /* A subfolder's sandbox must get nowhere by naming a commit of the whole repository. */
  if (location->top == NULL)
    skerry_git_store_prefer (round->copy.objects, round->project.objects);
  /* The copy follows the project even if its own commits are refused. */
  if (publishes && !skerry_git_publish (round, &self->error))
    explain (self, TRUE, &self->error);
  if (!skerry_git_settings_update (round, error) || !skerry_git_follow_refs (round, error) ||
      !skerry_git_lfs_bring_in (round, error))
    return FALSE;
  skerry_git_list_unpublished (round);
  self->head = skerry_git_ref_resolve (skerry_git_refs_get_values (round->copy.refs), "HEAD");
  if (round->waits && !self->waits)
    add_operation_files (self->copy_probe, round->copy_folder);
  self->waits = round->waits;
  return TRUE;
}

static gboolean
clear_locks (SkerryGitRepository *self, const SkerryGitRound *round)
{
  gboolean are_clear = skerry_git_folder_clear_locks (round->copy_folder, FALSE);

  are_clear &= skerry_git_folder_clear_locks (self->location->own, FALSE);
  return skerry_git_folder_clear_locks (self->location->common, FALSE) && are_clear;
}

/* Writing to a repository that the sandbox has made in another format would only break it. */
static gboolean
check_format (SkerryGitRepository *self, const SkerryGitRound *round, GError **error)
{
  g_autoptr (SkerryGitConfig) config = read_config (round->copy_folder, NULL);

  if (config == NULL || skerry_git_config_get (config, "core.repositoryformatversion") == NULL ||
      (skerry_git_config_get_id_size (config) == skerry_git_config_get_id_size (self->config) &&
       g_strcmp0 (skerry_git_config_get (config, "extensions.refstorage"), "reftable") != 0))
    return TRUE;
  return skerry_fail (error, SKERRY_ERROR_INVALID,
                      _ ("The sandbox has made one of another format. Remove its .git there."));
}

static gboolean
follow (SkerryGitRepository *self, SkerryGitRound *round, gboolean publishes, GError **error)
{
  g_autofree char *id = skerry_git_round_dup_note (round, "id");
  gboolean is_marked = has_mark (round);
  gboolean is_whole = is_marked && is_complete (round->copy_folder);
  /* The sandbox may be in the middle of removing it, or of making another. */
  gboolean is_too_soon = (id != NULL || self->in_copy) && !self->setup->at_barrier;

  /* The project keeps a folder for its repository's sake when the sandbox removes it. */
  if (!is_whole && (is_too_soon || !S_ISDIR (skerry_git_folder_stat (round->copy_files, "").mode)))
    {
      self->is_due_at_barrier = TRUE;
      return TRUE;
    }
  if ((round->config = self->config = read_config (self->location->common, error)) == NULL)
    return FALSE;
  if (!is_marked && !check_format (self, round, error))
    return FALSE;
  if (!is_marked)
    forget (round);
  if ((!is_whole && !prepare_copy (round->copy_folder, error)) || (!is_marked && !set_mark (round, error)))
    return FALSE;
  /* A git that was killed with its command or its sandbox leaves a lock where the user cannot see it. */
  if (self->n_failures > 0)
    skerry_git_folder_clear_locks (round->copy_folder, TRUE);
  if (!self->has_clear_locks)
    self->has_clear_locks = clear_locks (self, round);
  self->is_due_at_barrier |= !self->has_clear_locks;
  self->in_copy = TRUE;
  return bring_in_step (self, round, publishes, error);
}

static gboolean
has_own_work (SkerryGitRound *round)
{
  GHashTable *own = skerry_git_refs_get_values (round->copy.refs);
  GHashTableIter iter;
  gpointer name;
  gpointer value;

  for (g_hash_table_iter_init (&iter, own); g_hash_table_iter_next (&iter, &name, &value);)
    if (g_strcmp0 (value, g_hash_table_lookup (round->agreed, name)) != 0)
      return TRUE;
  return skerry_git_folder_stat (round->copy_folder, "logs/refs/stash").mode != 0 ||
         skerry_git_folder_stat (round->copy_folder, "refs/skerry").mode != 0;
}

/* A clone has a remote from its start, but a commit only at its end. */
static gboolean
may_come_out (SkerryGitRepository *self, SkerryGitRound *round, SkerryGitConfig *config, const SkerryGitFolder *files)
{
  GHashTable *own = skerry_git_refs_get_values (round->copy.refs);
  const SkerryRules *rules = self->setup->rules;

  return (rules->commits_come_out || rules->for_commands) && !self->in_project && self->location == NULL &&
         g_hash_table_contains (own, "HEAD") && !skerry_git_refs_is_table (round->copy.refs) &&
         !skerry_git_config_is_partial (config) && S_ISDIR (skerry_git_folder_stat (files, "").mode) &&
         (skerry_git_ref_resolve (own, "HEAD").size != 0 || skerry_git_config_get (config, "remote.*.url") == NULL);
}

static void
clear_commits (SkerryGitRepository *self)
{
  g_autoptr (GPtrArray) none = skerry_git_commits_new ();

  self->setup->has_changed |= skerry_git_commits_store (self->setup->journal, self->path, none);
}

/* For a repository that the project does not have, or no longer has. @came_out says whether it now does. */
static gboolean
look_after_own (SkerryGitRepository *self, SkerryGitRound *round, gboolean is_nested, gboolean *came_out,
                GError **error)
{
  g_autoptr (SkerryGitFolder) files = skerry_git_finder_new_folder (self->setup->finder, self->path);
  gboolean was_users = has_mark (round);

  if (!self->setup->at_barrier && self->in_copy)
    {
      self->is_due_at_barrier = TRUE;
      return TRUE;
    }

  g_autoptr (SkerryGitConfig) config = self->in_copy ? read_config (round->copy_folder, NULL) : NULL;

  if (config == NULL || !read_copy (self, round, skerry_git_config_get_id_size (config), NULL))
    {
      clear_commits (self);
      if (!self->in_copy)
        forget (round);
      return TRUE;
    }
  if (was_users && !self->in_project && !has_own_work (round))
    {
      skerry_git_folder_remove_tree (round->copy_files, ".git");
      /* The folder may have stayed only for its sake. */
      if (*self->path != '\0' && skerry_git_folder_stat (files, "").mode == 0)
        skerry_git_folder_write (round->copy_files, "", SKERRY_STAMP_ANY, NULL, NULL);
      self->in_copy = FALSE;
      clear_commits (self);
      forget (round);
      return TRUE;
    }
  if (!was_users)
    forget (round);
  skerry_git_list_unpublished (round);
  if (was_users || is_nested || !may_come_out (self, round, config, files))
    return TRUE;
  *came_out = skerry_git_publish_repository (round, files, error) && set_mark (round, error);
  return *came_out;
}

static void
side_clear (SkerryGitSide *side)
{
  g_clear_pointer (&side->refs, skerry_git_refs_free);
  g_clear_pointer (&side->shallow, skerry_git_id_set_free);
}

/* A repository above the project that has none of its files is not the project's. */
static gboolean
is_unrelated (SkerryGitRepository *self, const SkerryGitRound *round)
{
  g_autofree char *id = self->location->top != NULL ? skerry_git_round_dup_note (round, "id") : NULL;

  return self->location->top != NULL && id == NULL &&
         !(read_tracked (self, NULL) && skerry_git_tracked_has_any (self->tracked));
}

static gboolean
take_steps (SkerryGitRepository *self, SkerryGitRound *round, gboolean is_nested, GError **error)
{
  gboolean came_out = FALSE;

  if (!locate (self, error))
    return FALSE;
  if (self->location != NULL)
    set_probes (self, round);
  if (self->location != NULL && is_unrelated (self, round))
    g_clear_pointer (&self->location, skerry_git_location_free);
  if (self->location == NULL && !look_after_own (self, round, is_nested, &came_out, &self->error))
    explain (self, TRUE, &self->error);
  if (came_out)
    {
      side_clear (&round->copy);
      self->in_project = self->is_due = TRUE;
      if (!locate (self, error))
        return FALSE;
    }
  round->location = self->location;
  self->is_users = self->location != NULL;
  return !self->is_users || follow (self, round, came_out || self->setup->rules->commits_come_out, error);
}

/* What was refused would be refused again until one side changes, and finding that out can take long. An object may
 * seem to be missing while git packs it. */
static gboolean
is_worth_retrying (SkerryGitRepository *self)
{
  if (!self->is_users || self->error->domain != SKERRY_ERROR)
    return TRUE;
  if (self->error->code == SKERRY_ERROR_NOT_FOUND)
    return self->n_failures < 3;
  return self->error->code != SKERRY_ERROR_INVALID && self->error->code != SKERRY_ERROR_TOO_LARGE;
}

static void
take_round (SkerryGitRepository *self, gboolean is_nested)
{
  g_autoptr (SkerryGitFolder) files = skerry_git_folder_new (self->setup->copy_end, self->path, NULL);
  g_autoptr (SkerryGitFolder) folder = find_copy (files);
  g_autoptr (GHashTable) offered = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  g_autoptr (GHashTable) agreed = skerry_git_memory_list (self->setup->journal, self->path, SKERRY_GIT_MEMORY_REF);
  SkerryGitRound round = { self->setup,           self->path,         .copy_files = files,
                           .copy_folder = folder, .offered = offered, .agreed = agreed };
  GError *error = NULL;

  g_clear_error (&self->error);
  skerry_git_probe_clear (self->project_probe);
  skerry_git_probe_clear (self->copy_probe);
  self->is_due = self->is_due_at_barrier = FALSE;
  if (!take_steps (self, &round, is_nested, &error))
    {
      explain (self, FALSE, &error);
      g_clear_error (&self->error);
      self->error = error;
    }
  side_clear (&round.project);
  side_clear (&round.copy);
  skerry_git_repository_rest (self);
  /* A walk of all history leaves many small pieces of memory behind. */
  if (round.is_repair)
    malloc_trim (0);
  self->n_failures = self->error != NULL ? self->n_failures + 1 : 0;
  if (self->error == NULL)
    {
      /* The round's own writes cannot be told from another's. Comparing with the earlier look next time would not do,
       * since a repository that was just made can be removed again by then. */
      look_at (self->project_probe);
      look_at (self->copy_probe);
      self->is_due |=
          skerry_git_probe_has_changed (self->project_probe) || skerry_git_probe_has_changed (self->copy_probe);
      return;
    }

  g_debug ("%s", self->error->message);
  if (!is_worth_retrying (self))
    return;
  self->is_due_at_barrier = TRUE;
  /* The traces of a round that failed must not bring one round after another. */
  look_at (self->project_probe);
  look_at (self->copy_probe);
}

gboolean
skerry_git_repository_update (SkerryGitRepository *self, gboolean is_nested)
{
  gboolean project_has_changed = self->is_probed && skerry_git_probe_has_changed (self->project_probe);
  gboolean copy_has_changed = self->is_probed && skerry_git_probe_has_changed (self->copy_probe);
  gboolean has_failed = self->error != NULL && !g_error_matches (self->error, SKERRY_ERROR, SKERRY_ERROR_CONFLICT);

  self->is_noted = self->is_probed = FALSE;
  self->is_due_at_barrier |= copy_has_changed;
  if (!self->is_due && !project_has_changed && !(copy_has_changed && !has_failed) &&
      !(self->is_due_at_barrier && self->setup->at_barrier))
    return FALSE;
  take_round (self, is_nested);
  return TRUE;
}
