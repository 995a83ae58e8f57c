#include "workspace/git/skerry-git-mirror.h"

#include "base/skerry-error.h"
#include "workspace/git/skerry-git-probe.h"
#include "workspace/git/skerry-git-repository.h"

/* A sandbox can make any number of folders called .git, and each takes memory and time here. */
#define MAX_OWN_REPOSITORIES 256
/* When git holds a lock, an update waits for it so many times and so long. */
#define MAX_TRIES 4
#define PAUSE_MICROSECONDS 20000

struct _SkerryGitMirror
{
  SkerryGitSetup setup;
  GHashTable *repositories; /* By their folders. */
  guint n_own;
  gboolean has_started;
  guint rules_digest;
  GHashTable *known_tracked; /* The hidden paths that were found to be tracked. */
  GStrvBuilder *newly_tracked;
};

static SkerryGitRepository *
ensure_repository (SkerryGitMirror *self, const char *path)
{
  if (!g_hash_table_contains (self->repositories, path))
    g_hash_table_insert (self->repositories, g_strdup (path), skerry_git_repository_new (&self->setup, path));
  return g_hash_table_lookup (self->repositories, path);
}

SkerryGitMirror *
skerry_git_mirror_new (const SkerryProject *project, const SkerryRules *rules, SkerryJournal *journal,
                       SkerryEndpoint *project_end, SkerryEndpoint *copy_end, GCancellable *cancellable)
{
  SkerryGitMirror *self = g_new0 (SkerryGitMirror, 1);

  self->setup = (SkerryGitSetup){ rules, journal, skerry_git_finder_new (project, rules, project_end, cancellable),
                                  copy_end, cancellable };
  self->repositories =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) skerry_git_repository_free);
  self->known_tracked = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->newly_tracked = g_strv_builder_new ();
  ensure_repository (self, "");
  return self;
}

void
skerry_git_mirror_free (SkerryGitMirror *self)
{
  g_hash_table_unref (self->repositories);
  g_hash_table_unref (self->known_tracked);
  g_strv_builder_unref (self->newly_tracked);
  skerry_git_finder_free (self->setup.finder);
  g_free (self);
}

/* Makes @path that of the folder above, unless it is "" already. */
static gboolean
go_up (char *path)
{
  gboolean has_parent = *path != '\0';

  *(strrchr (path, '/') ?: path) = '\0';
  return has_parent;
}

void
skerry_git_mirror_note (SkerryGitMirror *self, const char *path, gboolean in_project, gboolean exists)
{
  g_autofree char *folder = g_strdup (path);

  go_up (folder);
  if (g_hash_table_contains (self->repositories, folder) ||
      (exists && (in_project || self->n_own++ < MAX_OWN_REPOSITORIES)))
    skerry_git_repository_note (ensure_repository (self, folder), in_project, exists);
}

gboolean
skerry_git_mirror_is_tracked (SkerryGitMirror *self, const char *path)
{
  g_autofree char *folder = g_strdup (path);

  while (go_up (folder))
    {
      SkerryGitRepository *repository = g_hash_table_lookup (self->repositories, folder);

      if (repository != NULL && skerry_git_repository_is_tracked (repository, skerry_git_strip_folder (path, folder)))
        return TRUE;
    }
  return FALSE;
}

static gboolean
is_nested (SkerryGitMirror *self, const char *path)
{
  g_autofree char *folder = g_strdup (path);

  while (go_up (folder))
    if (g_hash_table_contains (self->repositories, folder) &&
        skerry_git_repository_exists (g_hash_table_lookup (self->repositories, folder)))
      return TRUE;
  return FALSE;
}

static guint64
digest_paths (GHashTable *paths)
{
  GHashTableIter iter;
  gpointer path;
  guint64 digest = 0;

  for (g_hash_table_iter_init (&iter, paths); g_hash_table_iter_next (&iter, &path, NULL);)
    {
      guint64 hash = g_str_hash (path);

      digest += hash * hash + hash;
    }
  return digest;
}

/* `git checkout` writes the files before the index, so one can be hidden just before it is tracked. */
static void
find_newly_tracked (SkerryGitMirror *self)
{
  GHashTableIter iter;
  gpointer path;

  for (g_hash_table_iter_init (&iter, self->setup.hidden); g_hash_table_iter_next (&iter, &path, NULL);)
    if (!skerry_git_mirror_is_tracked (self, path))
      g_hash_table_remove (self->known_tracked, path);
    else if (g_hash_table_add (self->known_tracked, g_strdup (path)))
      g_strv_builder_add (self->newly_tracked, path);
}

static gboolean
is_busy (SkerryGitRepository *repository)
{
  return g_error_matches (skerry_git_repository_get_error (repository), SKERRY_ERROR, SKERRY_ERROR_CONFLICT);
}

/* Returns whether it took a round. */
static gboolean
update_repository (SkerryGitMirror *self, const char *path)
{
  SkerryGitRepository *repository = g_hash_table_lookup (self->repositories, path);
  gboolean was_busy = is_busy (repository);

  if (!skerry_git_repository_update (repository, is_nested (self, path)))
    return FALSE;
  /* A lock that outlasted one update was probably left behind. */
  for (guint tries = 1; tries < MAX_TRIES && is_busy (repository) && !was_busy; tries++)
    {
      g_usleep (PAUSE_MICROSECONDS);
      skerry_git_repository_invalidate (repository);
      skerry_git_repository_update (repository, is_nested (self, path));
    }
  return TRUE;
}

static void
prepare (SkerryGitMirror *self)
{
  g_autofree char *fingerprint = self->has_started ? NULL : skerry_rules_dup_fingerprint (self->setup.rules);
  g_auto (GStrv) remembered = self->has_started ? NULL : skerry_git_memory_list_repositories (self->setup.journal);
  g_autoptr (GPtrArray) probes = g_ptr_array_new ();
  GHashTableIter iter;
  gpointer repository;

  /* What went while nobody watched has to be forgotten. */
  for (char **path = remembered; path != NULL && *path != NULL; path++)
    ensure_repository (self, *path);
  if (!self->has_started)
    self->rules_digest = g_str_hash (fingerprint);
  self->has_started = TRUE;

  guint64 digest = digest_paths (self->setup.hidden) + self->rules_digest;

  for (g_hash_table_iter_init (&iter, self->repositories); g_hash_table_iter_next (&iter, NULL, &repository);)
    {
      if (digest != self->setup.hidden_digest)
        skerry_git_repository_invalidate (repository);
      skerry_git_repository_add_probes (repository, probes);
    }
  self->setup.hidden_digest = digest;
  skerry_git_probes_look (probes);
}

gboolean
skerry_git_mirror_update (SkerryGitMirror *self, gboolean at_barrier, GHashTable *hidden, GHashTable *project_opaque,
                          GHashTable *copy_opaque, GError **error)
{
  const GError *failure = NULL;
  gboolean has_news = FALSE;

  self->setup.at_barrier = at_barrier;
  self->setup.hidden = hidden;
  self->setup.project_opaque = project_opaque;
  self->setup.copy_opaque = copy_opaque;
  prepare (self);

  /* In order, so that each comes after those above it. */
  g_autoptr (GPtrArray) paths = skerry_git_list_keys (self->repositories);

  for (guint i = 0; i < paths->len; i++)
    has_news |= update_repository (self, paths->pdata[i]);
  if (has_news)
    find_newly_tracked (self);

  self->n_own = 0;
  for (guint i = 0; i < paths->len; i++)
    {
      const char *path = paths->pdata[i];
      SkerryGitRepository *repository = g_hash_table_lookup (self->repositories, path);

      skerry_git_repository_rest (repository);
      self->n_own += !skerry_git_repository_is_users (repository);
      if (*path != '\0' && at_barrier && !skerry_git_repository_exists (repository))
        g_hash_table_remove (self->repositories, path);
      else if (failure == NULL && (at_barrier || !is_busy (repository)))
        failure = skerry_git_repository_get_error (repository);
    }
  if (failure != NULL)
    g_propagate_error (error, g_error_copy (failure));
  return failure == NULL;
}

GStrv
skerry_git_mirror_take_tracked (SkerryGitMirror *self)
{
  return g_strv_builder_end (self->newly_tracked);
}

gboolean
skerry_git_mirror_take_changed (SkerryGitMirror *self)
{
  gboolean has_changed = self->setup.has_changed;

  self->setup.has_changed = FALSE;
  return has_changed;
}
