#include "config.h"

#include "workspace/git/skerry-git-folder.h"

#include <fcntl.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#include "base/skerry-error.h"
#include "base/skerry-paths.h"
#include "base/skerry-values.h"
#include "workspace/checkpoints/skerry-files.h"

/* What a listing holds takes memory here, so there is an end to it. */
#define MAX_LISTED 2000000
#define MAX_LISTED_BYTES ((gsize) 256 * 1024 * 1024)
#define MAX_LINE_SIZE 8192
/* A temporary copy leaves this much of the disk free. */
#define SPARE_SPACE ((guint64) 512 * 1024 * 1024)
#define LOCK_TEXT "Locked by Skerry"
#define ABANDONED_LOCK_SECONDS 30
/* git holds a lock for as long as a hook runs. */
#define ABANDONED_GIT_LOCK_SECONDS (10 * 60)

char *
skerry_git_join (const char *folder, const char *name)
{
  return g_strconcat (folder, *folder != '\0' && *name != '\0' ? "/" : "", name, NULL);
}

const char *
skerry_git_strip_folder (const char *path, const char *folder)
{
  gsize length = strlen (folder);

  if (length == 0)
    return path;
  return strncmp (path, folder, length) == 0 && path[length] == '/' ? path + length + 1 : NULL;
}

SkerryGitFolder *
skerry_git_folder_new (SkerryEndpoint *end, const char *path, const char *local)
{
  SkerryGitFolder *self = g_new (SkerryGitFolder, 1);

  *self = (SkerryGitFolder){ end, g_strdup (path), g_strdup (local) };
  return self;
}

SkerryGitFolder *
skerry_git_folder_new_child (const SkerryGitFolder *self, const char *name)
{
  g_autofree char *path = skerry_git_join (self->path, name);
  g_autofree char *local = self->local != NULL ? skerry_git_join (self->local, name) : NULL;

  return skerry_git_folder_new (self->end, path, local);
}

void
skerry_git_folder_free (SkerryGitFolder *self)
{
  g_free (self->path);
  g_free (self->local);
  g_free (self);
}

gboolean
skerry_git_folder_check (const SkerryGitFolder *self, const char *name, int status, GError **error)
{
  if (status == 0)
    return TRUE;
  if (!skerry_endpoint_check (self->end, error))
    return FALSE;

  g_autofree char *path = skerry_git_join (self->path, name);
  g_autofree char *label = skerry_path_to_label (path);

  if (status == ESTALE || status == EBUSY)
    return skerry_fail (error, SKERRY_ERROR_CONFLICT, _ ("Another program is using “%s”."), label);
  return skerry_fail (error, SKERRY_ERROR_FAILED, _ ("Could not use “%s”: %s"), label, g_strerror (status));
}

gboolean
skerry_git_fail_damaged (const char *name, GError **error)
{
  g_autofree char *label = skerry_path_to_label (name);

  return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("“%s” is damaged or missing."), label);
}

static gboolean
is_absence (int status)
{
  return status == ENOENT || status == ENOTDIR;
}

SkerryFileState
skerry_git_folder_stat (const SkerryGitFolder *self, const char *name)
{
  g_autofree char *path = skerry_git_join (self->path, name);
  SkerryFileState state;

  return skerry_endpoint_stat (self->end, path, &state) == 0 ? state : (SkerryFileState){ 0 };
}

typedef struct
{
  const char *folder;
  GHashTable *entries;
  gboolean with_folders;
  gsize path_bytes;
} Listing;

static void
entry_cb (const char *path, const SkerryFileState *state, gpointer user_data)
{
  Listing *listing = user_data;
  const char *name = skerry_git_strip_folder (path, listing->folder);

  listing->path_bytes += strlen (path);
  if (name != NULL && listing->path_bytes <= MAX_LISTED_BYTES && (listing->with_folders || S_ISREG (state->mode)) &&
      g_hash_table_size (listing->entries) <= MAX_LISTED)
    g_hash_table_insert (listing->entries, g_strdup (name), g_memdup2 (state, sizeof *state));
}

static GHashTable *
list (const SkerryGitFolder *self, const char *name, gboolean with_folders, GError **error)
{
  g_autofree char *path = skerry_git_join (self->path, name);
  g_autoptr (GHashTable) entries = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  Listing listing = { self->path, entries, with_folders };
  int status = skerry_endpoint_list (self->end, path, entry_cb, &listing);

  /* git removes the folders that it has emptied, also in the middle of a listing. */
  if (is_absence (status))
    status = 0;
  if (g_hash_table_size (entries) > MAX_LISTED || listing.path_bytes > MAX_LISTED_BYTES)
    status = EFBIG;
  return skerry_git_folder_check (self, name, status, error) ? g_steal_pointer (&entries) : NULL;
}

GHashTable *
skerry_git_folder_list (const SkerryGitFolder *self, const char *name, GError **error)
{
  return list (self, name, FALSE, error);
}

gboolean
skerry_git_folder_read (const SkerryGitFolder *self, const char *name, gsize limit, GBytes **content,
                        SkerryFileState *state, GError **error)
{
  g_autofree char *path = skerry_git_join (self->path, name);
  int status;

  *content = skerry_endpoint_read (self->end, path, limit, state, &status);
  return is_absence (status) || skerry_git_folder_check (self, name, status, error);
}

static char *
dup_text (GBytes *content)
{
  return content != NULL ? g_strndup (g_bytes_get_data (content, NULL) ?: "", g_bytes_get_size (content)) : NULL;
}

gboolean
skerry_git_folder_read_text (const SkerryGitFolder *self, const char *name, char **text, guint64 *stamp, GError **error)
{
  g_autoptr (GBytes) content = NULL;
  SkerryFileState state;
  gboolean was_read = skerry_git_folder_read (self, name, SKERRY_GIT_MAX_TEXT_SIZE, &content, &state, error);

  *text = dup_text (content);
  if (stamp != NULL)
    *stamp = state.stamp;
  return was_read;
}

char *
skerry_git_folder_dup_line (const SkerryGitFolder *self, const char *name)
{
  g_autoptr (GBytes) content = NULL;

  skerry_git_folder_read (self, name, MAX_LINE_SIZE, &content, NULL, NULL);
  return content != NULL ? g_strstrip (dup_text (content)) : NULL;
}

static int
collect_cb (const guint8 *data, gsize length, gpointer content)
{
  if (content == NULL)
    return EFBIG;
  g_byte_array_append (content, data, length);
  return 0;
}

static void
receive_file (SkerryEndpoint *end, guint position, gsize limit, SkerryGitContentFunc func, gpointer user_data)
{
  SkerryFileState state;
  int status = skerry_endpoint_receive (end, &state);
  GByteArray *array = g_byte_array_new ();

  if (status == 0)
    status = skerry_endpoint_receive_content (end, collect_cb, state.size <= limit ? array : NULL);

  g_autoptr (GBytes) content = g_byte_array_free_to_bytes (array);

  func (position, status, &state, status == 0 ? content : NULL, user_data);
}

void
skerry_git_folder_read_many (const SkerryGitFolder *self, GPtrArray *names, gsize limit, SkerryFileFlags flags,
                             SkerryGitContentFunc func, gpointer user_data)
{
  for (guint first = 0; first < names->len; first += SKERRY_ENDPOINT_WINDOW)
    {
      guint end = MIN (names->len, first + SKERRY_ENDPOINT_WINDOW);

      for (guint i = first; i < end; i++)
        {
          g_autofree char *path = skerry_git_join (self->path, names->pdata[i]);

          skerry_endpoint_send (self->end, SKERRY_SYNC_READ, path, 0, &(SkerryFileState){ .flags = flags });
        }
      for (guint i = first; i < end; i++)
        receive_file (self->end, i, limit, func, user_data);
    }
}

static int
spool_cb (const guint8 *data, gsize length, gpointer user_data)
{
  int fd = *(int *) user_data;

  for (gssize count; length > 0; data += count, length -= count)
    if ((count = write (fd, data, length)) < 0)
      return fd < 0 ? ENOSPC : errno;
  return 0;
}

/* The copy is among Skerry's data, since /tmp is often in memory. Returns an errno. */
static int
spool (const SkerryGitFolder *self, const char *name, int *fd)
{
  g_autofree char *folder = skerry_data_path ("checkpoints", NULL);
  g_autofree char *file = g_build_filename (folder, ".pack-XXXXXX", NULL);
  g_autofree char *path = skerry_git_join (self->path, name);
  SkerryFileState state;
  struct statvfs space;

  if (g_mkdir_with_parents (folder, 0700) != 0 || (*fd = g_mkstemp_full (file, O_RDWR | O_CLOEXEC, 0600)) < 0)
    return errno;
  g_unlink (file);
  skerry_endpoint_send (self->end, SKERRY_SYNC_READ, path, 0, NULL);

  int status = skerry_endpoint_receive (self->end, &state);
  guint64 room = fstatvfs (*fd, &space) == 0 && space.f_blocks > 0 ? space.f_bavail * space.f_frsize : G_MAXUINT64;
  int target = room - MIN (room, SPARE_SPACE) >= state.size || state.size < SKERRY_SYNC_MAX_PIECE ? *fd : -1;

  return status ?: skerry_endpoint_receive_content (self->end, spool_cb, &target);
}

GBytes *
skerry_git_folder_map (const SkerryGitFolder *self, const char *name, GError **error)
{
  g_autofree char *local = self->local != NULL ? skerry_git_join (self->local, name) : NULL;
  g_auto (SkerryFd) fd = local != NULL ? open (local, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC) : -1;
  int status = local == NULL ? spool (self, name, &fd) : fd < 0 ? errno : 0;

  /* It was listed a moment ago, so git has packed anew. */
  if (!skerry_git_folder_check (self, name, status == ENOENT ? ESTALE : status, error))
    return NULL;

  g_autoptr (GMappedFile) file = g_mapped_file_new_from_fd (fd, FALSE, error);

  return file != NULL ? g_mapped_file_get_bytes (file) : NULL;
}

gboolean
skerry_git_folder_write (const SkerryGitFolder *self, const char *name, guint64 expected, GBytes *content,
                         GError **error)
{
  g_autofree char *path = skerry_git_join (self->path, name);
  SkerryFileState state = { S_IFREG | 0644, SKERRY_FILE_MAKE_PARENTS };

  if (self->local != NULL)
    state.flags |= SKERRY_FILE_DURABLE;
  if (content != NULL)
    return skerry_git_folder_check (self, name, skerry_endpoint_write (self->end, path, expected, &state, content),
                                    error);
  return expected == SKERRY_STAMP_ABSENT ||
         skerry_git_folder_check (self, name, skerry_endpoint_remove (self->end, path, expected), error);
}

gboolean
skerry_git_folder_write_text (const SkerryGitFolder *self, const char *name, guint64 expected, const char *text,
                              GError **error)
{
  g_autoptr (GBytes) content = text != NULL ? g_bytes_new_static (text, strlen (text)) : NULL;

  return skerry_git_folder_write (self, name, expected, content, error);
}

gboolean
skerry_git_folder_make (const SkerryGitFolder *self, const char *name, GError **error)
{
  g_autofree char *path = skerry_git_join (self->path, name);
  SkerryFileState found = skerry_git_folder_stat (self, name);
  SkerryFileState state = { S_IFDIR | 0755, SKERRY_FILE_MAKE_PARENTS };

  if (S_ISDIR (found.mode) && (found.mode & S_IRWXU) == S_IRWXU)
    return TRUE;
  if (found.mode != 0 && !S_ISDIR (found.mode))
    skerry_endpoint_remove (self->end, path, found.stamp);
  return skerry_git_folder_check (self, name, skerry_endpoint_write (self->end, path, SKERRY_STAMP_ANY, &state, NULL),
                                  error);
}

void
skerry_git_folder_remove_tree (const SkerryGitFolder *self, const char *name)
{
  g_autoptr (GHashTable) entries = list (self, name, TRUE, NULL);

  if (entries == NULL)
    return;
  g_hash_table_insert (entries, g_strdup (name), NULL);

  guint count;
  g_autofree const char **names = (const char **) g_hash_table_get_keys_as_array (entries, &count);

  qsort ((void *) names, count, sizeof *names, skerry_compare_strings);
  while (count > 0)
    {
      guint batch = MIN (count, SKERRY_ENDPOINT_WINDOW);

      for (guint i = 0; i < batch; i++)
        {
          g_autofree char *path = skerry_git_join (self->path, names[--count]);

          skerry_endpoint_send (self->end, SKERRY_SYNC_REMOVE, path, SKERRY_STAMP_ANY, NULL);
        }
      for (guint i = 0; i < batch; i++)
        skerry_endpoint_receive (self->end, NULL);
    }
}

/* Returns FALSE if the lock is one of Skerry's and has to stay, since another sandbox may be using it. */
static gboolean
clear_lock (const SkerryGitFolder *self, const char *lock, gboolean also_gits)
{
  g_autoptr (GBytes) content = NULL;
  SkerryFileState state = { 0 };

  skerry_git_folder_read (self, lock, sizeof LOCK_TEXT, &content, &state, NULL);

  g_autofree char *text = dup_text (content);
  gint64 age = g_get_real_time () / G_USEC_PER_SEC - state.modified / 1000 / G_USEC_PER_SEC;

  if (also_gits && state.mode != 0 && age > ABANDONED_GIT_LOCK_SECONDS)
    return skerry_git_folder_write (self, lock, state.stamp, NULL, NULL);
  return g_strcmp0 (text, LOCK_TEXT) != 0 ||
         (age > ABANDONED_LOCK_SECONDS && skerry_git_folder_write (self, lock, state.stamp, NULL, NULL));
}

gboolean
skerry_git_folder_check_unlocked (const SkerryGitFolder *self, const char *name, GError **error)
{
  g_autofree char *lock = g_strconcat (name, ".lock", NULL);

  if (skerry_git_folder_stat (self, lock).mode == 0)
    return TRUE;
  clear_lock (self, lock, FALSE);
  return skerry_git_folder_check (self, lock, skerry_git_folder_stat (self, lock).mode != 0 ? EBUSY : 0, error);
}

/* Returns an errno. */
static int
make_local_lock (const char *path)
{
  g_autofree char *folder = g_path_get_dirname (path);

  if (g_mkdir_with_parents (folder, 0777) != 0)
    return errno;

  g_auto (SkerryFd) fd = open (path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);

  if (fd < 0)
    return errno == EEXIST ? EBUSY : errno;
  if (write (fd, LOCK_TEXT, strlen (LOCK_TEXT)) == (gssize) strlen (LOCK_TEXT))
    return 0;
  g_unlink (path);
  return ENOSPC;
}

/* The user's own locks do not go through the endpoint, which Stop or Quit may cut off while one is held. */
gboolean
skerry_git_folder_lock (const SkerryGitFolder *self, const char *name, GError **error)
{
  g_autofree char *lock = g_strconcat (name, ".lock", NULL);
  g_autofree char *local = self->local != NULL ? skerry_git_join (self->local, lock) : NULL;

  if (!skerry_git_folder_check_unlocked (self, name, error))
    return FALSE;
  if (local != NULL)
    return skerry_git_folder_check (self, lock, make_local_lock (local), error);
  return skerry_git_folder_write_text (self, lock, SKERRY_STAMP_ABSENT, LOCK_TEXT, error);
}

void
skerry_git_folder_unlock (const SkerryGitFolder *self, const char *name)
{
  g_autofree char *lock = g_strconcat (name, ".lock", NULL);
  g_autofree char *local = self->local != NULL ? skerry_git_join (self->local, lock) : NULL;

  if (local != NULL)
    g_unlink (local);
  else
    skerry_git_folder_write (self, lock, SKERRY_STAMP_ANY, NULL, NULL);
}

gboolean
skerry_git_folder_replace (const SkerryGitFolder *self, const char *name, guint64 expected, GBytes *content,
                           GError **error)
{
  if (!skerry_git_folder_lock (self, name, error))
    return FALSE;

  gboolean was_written = skerry_git_folder_write (self, name, expected, content, error);

  skerry_git_folder_unlock (self, name);
  return was_written;
}

gboolean
skerry_git_folder_clear_locks (const SkerryGitFolder *self, gboolean also_gits)
{
  static const char *const locks[] = { "index.lock", "HEAD.lock", "config.lock", "packed-refs.lock" };
  g_autoptr (GHashTable) refs = skerry_git_folder_list (self, "refs", NULL);
  gboolean are_clear = TRUE;
  GHashTableIter iter;
  gpointer name;

  if (refs == NULL)
    return FALSE;
  for (gsize i = 0; i < G_N_ELEMENTS (locks); i++)
    are_clear &= clear_lock (self, locks[i], also_gits);
  for (g_hash_table_iter_init (&iter, refs); g_hash_table_iter_next (&iter, &name, NULL);)
    if (g_str_has_suffix (name, ".lock"))
      are_clear &= clear_lock (self, name, also_gits);
  return are_clear;
}
