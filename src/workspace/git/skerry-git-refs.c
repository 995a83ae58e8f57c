#include "workspace/git/skerry-git-refs.h"

#include <sys/stat.h>

#include "base/skerry-values.h"
#include "workspace/git/skerry-git-reftable.h"

#define PACKED "packed-refs"
#define SYMBOLIC "ref: "
#define MAX_VALUE_SIZE 4096
#define MAX_NAME_LENGTH 2048
#define MAX_SYMBOLIC_DEPTH 5

struct _SkerryGitRefs
{
  const SkerryGitFolder *own;
  const SkerryGitFolder *common;
  gsize id_size;

  GHashTable *values;
  GHashTable *stamps; /* Of the refs that have a file. */
  guint64 packed_stamp;
  gboolean has_packed;
  gboolean is_table;
};

/* The rules of git-check-ref-format(1). */
gboolean
skerry_git_is_ref_name (const char *name)
{
  static const char *const forbidden[] = { "..", "//", "/.", "@{", ".lock/" };

  if (!g_str_has_prefix (name, "refs/") || strlen (name) > MAX_NAME_LENGTH || g_str_has_suffix (name, "/") ||
      g_str_has_suffix (name, ".") || g_str_has_suffix (name, ".lock") || strpbrk (name, " ~^:?*[\\") != NULL)
    return FALSE;
  for (gsize i = 0; i < G_N_ELEMENTS (forbidden); i++)
    if (strstr (name, forbidden[i]) != NULL)
      return FALSE;
  for (const char *at = name; *at != '\0'; at++)
    if (g_ascii_iscntrl (*at))
      return FALSE;
  return TRUE;
}

static gboolean
is_mirrored (const char *name)
{
  return g_str_equal (name, "HEAD") ||
         ((g_str_has_prefix (name, SKERRY_GIT_BRANCHES) || g_str_has_prefix (name, SKERRY_GIT_TAGS) ||
           g_str_has_prefix (name, SKERRY_GIT_REMOTES) || g_str_has_prefix (name, "refs/notes/")) &&
          skerry_git_is_ref_name (name));
}

const char *
skerry_git_ref_get_target (const char *value)
{
  return value != NULL && g_str_has_prefix (value, SYMBOLIC) ? value + strlen (SYMBOLIC) : NULL;
}

SkerryGitId
skerry_git_ref_resolve (GHashTable *values, const char *name)
{
  const char *value = g_hash_table_lookup (values, name);

  for (guint i = 0; i < MAX_SYMBOLIC_DEPTH && skerry_git_ref_get_target (value) != NULL; i++)
    value = g_hash_table_lookup (values, skerry_git_ref_get_target (value));
  return skerry_git_id_parse (value, -1);
}

static gboolean
is_unusable_cb (gpointer name, gpointer value, gpointer user_data)
{
  SkerryGitRefs *self = user_data;
  const char *target = skerry_git_ref_get_target (value);

  return !is_mirrored (name) ||
         (target != NULL ? !skerry_git_is_ref_name (target) : skerry_git_id_parse (value, -1).size != self->id_size);
}

static void
set_stamp (SkerryGitRefs *self, const char *name, guint64 stamp)
{
  g_hash_table_insert (self->stamps, g_strdup (name), g_memdup2 (&stamp, sizeof stamp));
}

static guint64
get_stamp (SkerryGitRefs *self, const char *name)
{
  const guint64 *stamp = g_hash_table_lookup (self->stamps, name);

  return stamp != NULL ? *stamp : SKERRY_STAMP_ABSENT;
}

typedef struct
{
  SkerryGitRefs *refs;
  GPtrArray *names;
  int status;
} Reading;

static void
loose_read_cb (guint position, int status, const SkerryFileState *state, GBytes *content, gpointer user_data)
{
  Reading *reading = user_data;
  const char *name = reading->names->pdata[position];
  gsize size = 0;
  const char *text = (content != NULL ? g_bytes_get_data (content, &size) : NULL) ?: "";

  if (status == 0 || status == EFBIG)
    {
      set_stamp (reading->refs, name, state->stamp);
      g_hash_table_insert (reading->refs->values, g_strdup (name), g_strstrip (g_strndup (text, size)));
    }
  else if (status != ENOENT && status != ENOTDIR)
    reading->status = status;
}

static gboolean
read_loose (SkerryGitRefs *self, GError **error)
{
  g_autoptr (GHashTable) files = skerry_git_folder_list (self->common, "refs", error);
  g_autoptr (GPtrArray) names = g_ptr_array_new ();
  Reading reading = { self, names };
  GHashTableIter iter;
  gpointer name;

  if (files == NULL)
    return FALSE;
  g_ptr_array_add (names, "HEAD");
  skerry_git_folder_read_many (self->own, names, MAX_VALUE_SIZE, 0, loose_read_cb, &reading);
  g_ptr_array_set_size (names, 0);
  for (g_hash_table_iter_init (&iter, files); g_hash_table_iter_next (&iter, &name, NULL);)
    if (is_mirrored (name))
      g_ptr_array_add (names, name);
  skerry_git_folder_read_many (self->common, names, MAX_VALUE_SIZE, 0, loose_read_cb, &reading);
  return skerry_git_folder_check (self->common, "refs", reading.status, error);
}

/* Ends the line that @rest starts with, and moves on. */
static char *
cut_line (char **rest)
{
  return *rest != NULL && **rest != '\0' ? strsep (rest, "\n") : NULL;
}

static const char *
get_packed_name (SkerryGitRefs *self, const char *line)
{
  gsize length = strcspn (line, " ");

  return line[length] == ' ' && skerry_git_id_parse (line, (gssize) length).size == self->id_size ? line + length + 1
                                                                                                  : NULL;
}

/* After the files, since git packs a ref before it removes its file. */
static gboolean
read_packed (SkerryGitRefs *self, GError **error)
{
  g_autofree char *text = NULL;

  if (!skerry_git_folder_read_text (self->common, PACKED, &text, &self->packed_stamp, error))
    return FALSE;
  self->has_packed = text != NULL && g_str_has_suffix (text, "\n");
  for (char *rest = text, *line; (line = cut_line (&rest)) != NULL;)
    {
      const char *name = get_packed_name (self, line);

      if (name == NULL && *line != '#' && *line != '^')
        self->has_packed = FALSE;
      else if (name != NULL && !g_hash_table_contains (self->values, name))
        g_hash_table_insert (self->values, g_strdup (name), g_strndup (line, 2 * self->id_size));
    }
  return TRUE;
}

static gboolean
read_tables (SkerryGitRefs *self, const SkerryGitFolder *folder, GError **error)
{
  g_autofree char *list = NULL;
  /* A name only says how it differs from the one before, so a small table can describe gigabytes. */
  gssize room = SKERRY_GIT_MAX_TEXT_SIZE;

  if (!skerry_git_folder_read_text (folder, "reftable/tables.list", &list, NULL, error))
    return FALSE;
  self->is_table |= list != NULL;
  for (char *rest = list, *line; (line = cut_line (&rest)) != NULL;)
    {
      g_autofree char *name = skerry_git_join ("reftable", line);
      g_autoptr (GBytes) table = NULL;

      if (!skerry_git_folder_read (folder, name, SKERRY_GIT_MAX_TEXT_SIZE, &table, NULL, error))
        return FALSE;
      if (table == NULL)
        return skerry_git_folder_check (folder, name, ESTALE, error);
      if (!skerry_git_reftable_apply (table, self->id_size, self->values, &room))
        return skerry_git_fail_damaged (name, error);
    }
  return TRUE;
}

SkerryGitRefs *
skerry_git_refs_read (const SkerryGitFolder *own, const SkerryGitFolder *common, gsize id_size, GError **error)
{
  g_autoptr (SkerryGitRefs) self = g_new (SkerryGitRefs, 1);

  *self = (SkerryGitRefs){ own, common, id_size };
  self->values = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  self->stamps = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  if (!read_tables (self, common, error))
    return NULL;
  if (self->is_table ? !read_tables (self, own, error) : !read_loose (self, error) || !read_packed (self, error))
    return NULL;
  g_hash_table_foreach_remove (self->values, is_unusable_cb, self);
  return g_steal_pointer (&self);
}

void
skerry_git_refs_free (SkerryGitRefs *self)
{
  g_hash_table_unref (self->values);
  g_hash_table_unref (self->stamps);
  g_free (self);
}

GHashTable *
skerry_git_refs_get_values (SkerryGitRefs *self)
{
  return self->values;
}

gboolean
skerry_git_refs_is_broken (SkerryGitRefs *self, const char *name)
{
  return g_hash_table_contains (self->stamps, name) && !g_hash_table_contains (self->values, name);
}

gboolean
skerry_git_refs_has_packed (SkerryGitRefs *self)
{
  return self->has_packed;
}

gboolean
skerry_git_refs_is_table (SkerryGitRefs *self)
{
  return self->is_table;
}

const char *
skerry_git_refs_find_clash (SkerryGitRefs *self, const char *name)
{
  GHashTableIter iter;
  gpointer other;

  if (g_hash_table_contains (self->values, name))
    return NULL;
  for (g_hash_table_iter_init (&iter, self->values); g_hash_table_iter_next (&iter, &other, NULL);)
    if (skerry_git_strip_folder (other, name) != NULL || skerry_git_strip_folder (name, other) != NULL)
      return other;
  return NULL;
}

static gboolean
write_loose (SkerryGitRefs *self, const SkerryGitFolder *folder, const char *name, const char *value, GError **error)
{
  g_autofree char *text = g_strconcat (value, "\n", NULL);
  guint64 stamp = get_stamp (self, name);

  if (stamp == SKERRY_STAMP_ABSENT && skerry_git_folder_stat (self->common, PACKED).stamp != self->packed_stamp)
    return skerry_git_folder_check (self->common, PACKED, ESTALE, error);
  /* git leaves the empty folder of a branch such as `fix/a` behind, in the way of `fix`. */
  if (stamp == SKERRY_STAMP_ABSENT && S_ISDIR (skerry_git_folder_stat (folder, name).mode))
    skerry_git_folder_write (folder, name, skerry_git_folder_stat (folder, name).stamp, NULL, NULL);
  if (!skerry_git_folder_write_text (folder, name, stamp, text, error))
    return FALSE;
  set_stamp (self, name, skerry_git_folder_stat (folder, name).stamp);
  g_hash_table_insert (self->values, g_strdup (name), g_strdup (value));
  return TRUE;
}

gboolean
skerry_git_refs_set (SkerryGitRefs *self, const char *name, const char *value, GError **error)
{
  if (g_str_equal (name, "HEAD"))
    return write_loose (self, self->own, name, value, error);
  if (!skerry_git_folder_lock (self->common, name, error))
    return FALSE;

  gboolean was_written = write_loose (self, self->common, name, value, error);

  skerry_git_folder_unlock (self->common, name);
  return was_written;
}

/* Takes @text. */
static gboolean
write_packed (SkerryGitRefs *self, GString *text, GError **error)
{
  g_autoptr (GBytes) content = g_string_free_to_bytes (text);

  if (!skerry_git_folder_replace (self->common, PACKED, self->packed_stamp, content, error))
    return FALSE;
  self->packed_stamp = skerry_git_folder_stat (self->common, PACKED).stamp;
  return TRUE;
}

static gboolean
delete_packed (SkerryGitRefs *self, GPtrArray *names, GError **error)
{
  g_autoptr (GHashTable) doomed = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GString) kept = g_string_new (NULL);
  g_autofree char *text = NULL;
  gboolean is_dropped = FALSE;
  gboolean has_changed = FALSE;

  if (!skerry_git_folder_read_text (self->common, PACKED, &text, NULL, error))
    return FALSE;
  for (guint i = 0; i < names->len; i++)
    g_hash_table_add (doomed, names->pdata[i]);
  for (char *rest = text, *line; (line = cut_line (&rest)) != NULL;)
    {
      /* Such a line belongs to the tag before it. */
      if (*line != '^')
        is_dropped = g_hash_table_contains (doomed, get_packed_name (self, line) ?: "");
      if (!is_dropped)
        g_string_append_printf (kept, "%s\n", line);
      has_changed |= is_dropped;
    }
  return !has_changed || write_packed (self, g_steal_pointer (&kept), error);
}

static void
remove_empty_folders (const SkerryGitFolder *folder, const char *name)
{
  g_autofree char *path = skerry_git_join (folder->path, name);
  const char *top = strchr (strstr (path + strlen (folder->path), "refs/") + strlen ("refs/"), '/');

  for (char *slash; (slash = strrchr (path, '/')) > top;)
    {
      SkerryFileState state;

      *slash = '\0';
      if (skerry_endpoint_stat (folder->end, path, &state) != 0 || !S_ISDIR (state.mode) ||
          skerry_endpoint_remove (folder->end, path, state.stamp) != 0)
        return;
    }
}

gboolean
skerry_git_refs_delete (SkerryGitRefs *self, GPtrArray *names, GError **error)
{
  if (names->len > 0 && !delete_packed (self, names, error))
    return FALSE;
  for (guint i = 0; i < names->len; i++)
    {
      g_autofree char *name = g_strdup (names->pdata[i]);
      g_autofree char *log = skerry_git_join ("logs", name);
      guint64 stamp = get_stamp (self, name);

      if (stamp != SKERRY_STAMP_ABSENT && !skerry_git_folder_replace (self->common, name, stamp, NULL, error))
        return FALSE;
      skerry_git_folder_write (self->common, log, SKERRY_STAMP_ANY, NULL, NULL);
      remove_empty_folders (self->common, name);
      g_hash_table_remove (self->stamps, name);
      g_hash_table_remove (self->values, name);
    }
  return TRUE;
}

gboolean
skerry_git_refs_fill (SkerryGitRefs *self, GHashTable *values, GError **error)
{
  GString *text = g_string_new ("# pack-refs with: sorted \n");
  gboolean is_empty = g_hash_table_size (self->values) <= 1;
  GHashTableIter iter;
  gpointer name;
  gpointer value;
  guint count;

  for (g_hash_table_iter_init (&iter, values); g_hash_table_iter_next (&iter, &name, &value);)
    if (skerry_git_ref_get_target (value) == NULL && !g_str_equal (name, "HEAD") &&
        !g_hash_table_contains (self->values, name) && !g_hash_table_contains (self->stamps, name) &&
        (is_empty || skerry_git_refs_find_clash (self, name) == NULL))
      g_hash_table_insert (self->values, g_strdup (name), g_strdup (value));

  g_autofree const char **names = (const char **) g_hash_table_get_keys_as_array (self->values, &count);

  qsort ((void *) names, count, sizeof *names, skerry_compare_strings);
  for (guint i = 0; i < count; i++)
    if (!g_hash_table_contains (self->stamps, names[i]))
      g_string_append_printf (text, "%s %s\n", (char *) g_hash_table_lookup (self->values, names[i]), names[i]);
  self->has_packed = write_packed (self, text, error);
  return self->has_packed;
}

gboolean
skerry_git_refs_keep (SkerryGitRefs *self, const char *group, const char *name, const SkerryGitId *id, GError **error)
{
  SkerryGitHex hex = skerry_git_id_print (id);
  const char *branch = g_str_has_prefix (name, SKERRY_GIT_BRANCHES) ? name + strlen (SKERRY_GIT_BRANCHES) : name;
  g_autofree char *kept = g_strdup_printf ("refs/skerry/%s/%s-%.12s", group, branch, hex.text);
  g_autofree char *text = g_strconcat (hex.text, "\n", NULL);

  return skerry_git_folder_write_text (self->common, kept, SKERRY_STAMP_ANY, text, error);
}

static void
add_checked_out (SkerryGitRefs *self, const char *head, GHashTable *branches)
{
  g_autofree char *path = skerry_git_join (self->common->path, head);
  g_autofree char *own = skerry_git_join (self->own->path, "HEAD");
  g_autofree char *value = !g_str_equal (path, own) ? skerry_git_folder_dup_line (self->common, head) : NULL;

  if (skerry_git_ref_get_target (value) != NULL)
    g_hash_table_add (branches, g_strdup (skerry_git_ref_get_target (value)));
}

GHashTable *
skerry_git_refs_list_in_use (SkerryGitRefs *self)
{
  GHashTable *branches = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GHashTable) files = skerry_git_folder_list (self->common, "worktrees", NULL);
  GHashTableIter iter;
  gpointer name;

  /* A bare repository has a HEAD, but nothing checked out. */
  if (skerry_git_folder_stat (self->common, "index").mode != 0)
    add_checked_out (self, "HEAD", branches);
  if (files == NULL)
    return branches;
  for (g_hash_table_iter_init (&iter, files); g_hash_table_iter_next (&iter, &name, NULL);)
    if (g_strcmp0 (strchr ((char *) name + strlen ("worktrees/"), '/'), "/HEAD") == 0)
      add_checked_out (self, name, branches);
  return branches;
}
