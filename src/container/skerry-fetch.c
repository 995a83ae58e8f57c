#include "config.h"

#include "container/skerry-fetch.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/skerry-error.h"
#include "base/skerry-paths.h"
#include "base/skerry-thread.h"
#include "workspace/sync/skerry-decision.h"
#include "workspace/sync/skerry-endpoint.h"

/* The listing is kept in memory, and the container decides how long it is. */
#define MAX_LISTING_SIZE ((gsize) 256 * 1024 * 1024)

typedef struct
{
  char *path; /* Relative to the container's root. */
  SkerryFileState state;
} Entry;

typedef struct
{
  char *container;
  char *source; /* Absolute and canonical. */
  char *destination;
  gboolean overwrite;

  /* Only the worker uses these. */
  SkerryEndpoint *inside;
  SkerryEndpoint *outside;
  char *name; /* Of the copy, in the folder that "outside" serves. */
  GArray *entries;
  gsize listing_size;
  SkerryFetchResult *result;
} Fetch;

void
skerry_fetch_result_free (SkerryFetchResult *self)
{
  g_free (self->destination);
  g_ptr_array_unref (self->left_out);
  g_free (self);
}

static void
entry_clear (gpointer entry)
{
  g_free (((Entry *) entry)->path);
}

static void
fetch_free (Fetch *self)
{
  g_free (self->container);
  g_free (self->source);
  g_free (self->destination);
  g_free (self->name);
  g_array_unref (self->entries);
  g_clear_pointer (&self->result, skerry_fetch_result_free);
  g_free (self);
}

static void
entry_cb (const char *path, const SkerryFileState *state, gpointer user_data)
{
  Fetch *self = user_data;
  g_autofree char *full = g_strconcat ("/", path, NULL);

  self->listing_size += strlen (path) + sizeof (Entry);
  if (self->listing_size > MAX_LISTING_SIZE || !skerry_path_is_within (full, self->source))
    return;

  Entry entry = { g_strdup (path), *state };

  g_array_append_val (self->entries, entry);
}

static gboolean
fail_to_copy (Fetch *self, const char *path, int status, GError **error)
{
  g_autofree char *shown = g_filename_display_name (path);

  if (!skerry_endpoint_check (self->inside, error) || (self->outside && !skerry_endpoint_check (self->outside, error)))
    return FALSE;
  return skerry_fail (error, SKERRY_ERROR_FAILED, _ ("Could not copy /%s: %s"), shown,
                      status == ESTALE ? _ ("It changed meanwhile, or something else is in its place here")
                                       : g_strerror (status));
}

/* Blocks. */
static gboolean
list_source (Fetch *self, GError **error)
{
  SkerryFileState state;
  int status = skerry_endpoint_stat (self->inside, self->source + 1, &state);

  if (status == 0 && state.mode == 0)
    return skerry_fail (error, SKERRY_ERROR_NOT_FOUND, _ ("The sandbox has no %s. Links are not followed."),
                        self->source);
  if (status == 0 && !S_ISREG (state.mode) && !S_ISDIR (state.mode))
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("%s is not a file or folder. Links are not followed."),
                        self->source);
  entry_cb (self->source + 1, &state, self);
  if (status == 0 && S_ISDIR (state.mode))
    status = skerry_endpoint_list (self->inside, self->source + 1, entry_cb, self);
  if (status != 0)
    return fail_to_copy (self, self->source + 1, status, error);
  return self->listing_size <= MAX_LISTING_SIZE ||
         skerry_fail (error, SKERRY_ERROR_TOO_LARGE, _ ("%s has too many files. Copy it in parts."), self->source);
}

/* Blocks. The user named the folders above the copy, so only those may be links. */
static gboolean
open_destination (Fetch *self, GCancellable *cancellable, GError **error)
{
  struct stat status;
  gboolean is_folder = lstat (self->destination, &status) == 0 && S_ISDIR (status.st_mode);
  g_autofree char *named = is_folder ? g_strdup (self->destination) : g_path_get_dirname (self->destination);
  g_autofree char *folder = realpath (named, NULL);

  if (folder == NULL)
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("Could not open the folder %s: %s"), named, g_strerror (errno));
  self->name = g_path_get_basename (is_folder ? self->source : self->destination);
  self->result->destination = g_build_filename (folder, self->name, NULL);
  if (!self->overwrite && lstat (self->result->destination, &status) == 0)
    return skerry_fail (error, SKERRY_ERROR_CONFLICT, _ ("%s exists already. To replace it, use --force."),
                        self->result->destination);
  self->outside = skerry_endpoint_new_local (folder, cancellable, error);
  return self->outside != NULL;
}

/* Blocks. */
static gboolean
check_room (Fetch *self, GError **error)
{
  SkerryFileState root;
  int status = skerry_endpoint_stat (self->outside, "", &root);

  for (guint i = 0; status == 0 && i < self->entries->len; i++)
    {
      guint64 size = g_array_index (self->entries, Entry, i).state.size;

      status = size > root.size ? ENOSPC : 0;
      root.size -= size;
    }
  return status == 0 || fail_to_copy (self, self->source + 1, status, error);
}

/* ".." counts only at the start, since after another name it could climb out through a link of that name. */
static gboolean
stays_inside (const char *below, GBytes *content)
{
  gsize size;
  const char *data = g_bytes_get_data (content, &size);
  g_autofree char *whole = g_strndup (size > 0 ? data : "", size);
  const char *target = whole;

  for (const char *slash = strchr (below + 1, '/'); slash != NULL && g_str_has_prefix (target, "../");
       slash = strchr (slash + 1, '/'))
    target += strlen ("../");

  g_auto (GStrv) names = g_strsplit (target, "/", -1);

  return *whole != '/' && !g_strv_contains ((const char *const *) names, "..");
}

static int
leave_out (Fetch *self, const Entry *entry)
{
  g_autofree char *path = g_strconcat ("/", entry->path, NULL);

  g_ptr_array_add (self->result->left_out, g_filename_display_name (path));
  return 0;
}

/* Blocks. Returns an errno. */
static int
copy_entry (Fetch *self, const Entry *entry)
{
  const char *below = entry->path + strlen (self->source + 1);
  g_autofree char *path = g_strconcat (self->name, below, NULL);
  g_autofree char *folded = g_ascii_strdown (path, -1);
  guint64 expected = self->overwrite ? SKERRY_STAMP_ANY : SKERRY_STAMP_ABSENT;
  SkerryFileState state = { skerry_mode_tidy (entry->state.mode) & ~(S_IWGRP | S_IWOTH),
                            .modified = entry->state.modified };
  int status = 0;

  /* Git would run what a repository's configuration names as soon as a prompt or an editor looks at the folder. */
  if (g_str_equal (folded, ".git") || g_str_has_suffix (folded, "/.git"))
    return leave_out (self, entry);
  if (g_str_has_prefix (folded, ".git/") || strstr (folded, "/.git/") != NULL)
    return 0;

  if (S_ISDIR (state.mode))
    return skerry_endpoint_write (self->outside, path, expected, &state, NULL);
  if (S_ISREG (state.mode))
    {
      skerry_endpoint_send_from (self->outside, path, expected, &state, self->inside, entry->path, entry->state.stamp);
      self->result->files++;
      return skerry_endpoint_receive (self->outside, NULL);
    }

  g_autoptr (GBytes) target = S_ISLNK (state.mode) && *below != '\0'
                                  ? skerry_endpoint_read (self->inside, entry->path, PATH_MAX, NULL, &status)
                                  : NULL;

  if (target == NULL || !stays_inside (below, target))
    return status ?: leave_out (self, entry);
  return skerry_endpoint_write (self->outside, path, expected, &state, target);
}

/* Blocks. */
static gboolean
run (Fetch *self, SkerryRuntime *runtime, GCancellable *cancellable, GError **error)
{
  if (g_str_equal (self->source, "/"))
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("That is the whole sandbox. Name a file or folder in it."));
  self->inside = skerry_endpoint_new_in (runtime, self->container, "/", cancellable, error);
  if (self->inside == NULL || !list_source (self, error))
    return FALSE;
  if (!open_destination (self, cancellable, error) || !check_room (self, error))
    return FALSE;

  for (guint i = 0; i < self->entries->len; i++)
    {
      const Entry *entry = &g_array_index (self->entries, Entry, i);
      int status = copy_entry (self, entry);

      if (status != 0)
        return fail_to_copy (self, entry->path, status, error);
    }
  return TRUE;
}

static void
fetch_in_thread (GTask *task, gpointer runtime, gpointer data, GCancellable *cancellable)
{
  Fetch *self = data;
  GError *error = NULL;
  gboolean succeeded = run (self, runtime, cancellable, &error);

  g_clear_pointer (&self->inside, skerry_endpoint_free);
  g_clear_pointer (&self->outside, skerry_endpoint_free);
  skerry_task_return (task, succeeded ? g_steal_pointer (&self->result) : NULL,
                      (GDestroyNotify) skerry_fetch_result_free, error);
}

static char *
dup_source (const char *path)
{
  gboolean is_in_home = g_str_equal (path, "~") || g_str_has_prefix (path, "~/");
  g_autofree char *full = g_build_filename (is_in_home     ? SKERRY_SANDBOX_HOME
                                            : *path == '/' ? "/."
                                                           : SKERRY_WORKSPACE,
                                            path + is_in_home, NULL);

  return g_canonicalize_filename (full, "/");
}

void
skerry_fetch_async (SkerryRuntime *runtime, const SkerryFetchRequest *request, GCancellable *cancellable,
                    GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (runtime, cancellable, callback, user_data);
  Fetch *self = g_new (Fetch, 1);

  *self = (Fetch){
    .container = g_strdup (request->container),
    .source = dup_source (request->path),
    .destination = g_canonicalize_filename (request->destination, "/"),
    .overwrite = request->overwrite,
    .entries = g_array_new (FALSE, FALSE, sizeof (Entry)),
    .result = g_new0 (SkerryFetchResult, 1),
  };
  self->result->left_out = g_ptr_array_new_null_terminated (1, g_free, TRUE);
  g_array_set_clear_func (self->entries, entry_clear);
  g_task_set_source_tag (task, skerry_fetch_async);
  g_task_set_task_data (task, self, (GDestroyNotify) fetch_free);
  skerry_task_run_long_in_thread (task, fetch_in_thread);
}

SkerryFetchResult *
skerry_fetch_finish (GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}
