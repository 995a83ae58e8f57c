#include "workspace/git/skerry-git-index.h"

#include "workspace/git/skerry-git-history.h"

#define MAX_FILE_SIZE ((gsize) 1024 * 1024 * 1024)
#define MAX_ENTRIES 5000000
#define MAX_PATH_BYTES ((gsize) 512 * 1024 * 1024)
#define HEADER_SIZE 12
#define N_DETAILS (sizeof (SkerryFileDetails) / 4)
#define LENGTH_MASK 0xfff
#define HAS_MORE_FLAGS (1 << 14)
#define KNOWN_FLAGS \
  (SKERRY_GIT_ENTRY_ASSUMED_SAME | SKERRY_GIT_ENTRY_STAGE | SKERRY_GIT_ENTRY_SKIPPED | SKERRY_GIT_ENTRY_INTENDED)

SkerryGitIndex *
skerry_git_index_new (gsize id_size)
{
  SkerryGitIndex *self = g_new (SkerryGitIndex, 1);

  *self = (SkerryGitIndex){ id_size, g_array_new (FALSE, FALSE, sizeof (SkerryGitEntry)), g_string_chunk_new (65536) };
  return self;
}

void
skerry_git_index_free (SkerryGitIndex *self)
{
  g_array_unref (self->entries);
  g_string_chunk_free (self->paths);
  g_free (self);
}

static SkerryGitEntry *
get_entry (const SkerryGitIndex *self, guint position)
{
  return &g_array_index (self->entries, SkerryGitEntry, position);
}

void
skerry_git_index_append (SkerryGitIndex *self, const SkerryGitEntry *entry)
{
  SkerryGitEntry copy = *entry;

  copy.path = g_string_chunk_insert (self->paths, entry->path);
  self->path_bytes += strlen (entry->path);
  g_array_append_val (self->entries, copy);
}

static int
compare_entries (gconstpointer a, gconstpointer b)
{
  const SkerryGitEntry *first = a;
  const SkerryGitEntry *second = b;

  return strcmp (first->path, second->path)
             ?: (int) (first->flags & SKERRY_GIT_ENTRY_STAGE) - (int) (second->flags & SKERRY_GIT_ENTRY_STAGE);
}

void
skerry_git_index_sort (SkerryGitIndex *self)
{
  g_array_sort (self->entries, compare_entries);
}

/* Of the first entry whose path is not before @path. */
static guint
find_position (const SkerryGitIndex *self, const char *path)
{
  guint low = 0;

  for (guint high = self->entries->len; low < high;)
    if (strcmp (get_entry (self, (low + high) / 2)->path, path) < 0)
      low = (low + high) / 2 + 1;
    else
      high = (low + high) / 2;
  return low;
}

SkerryGitEntry *
skerry_git_index_find (const SkerryGitIndex *self, const char *path)
{
  guint position = find_position (self, path);

  return position < self->entries->len && g_str_equal (get_entry (self, position)->path, path)
             ? get_entry (self, position)
             : NULL;
}

/* Reading */

typedef struct
{
  const guint8 *at;
  const guint8 *end;
} Input;

/* NULL if there is not that much left. */
static const guint8 *
take (Input *input, guint64 size)
{
  if (size > (guint64) (input->end - input->at))
    return NULL;
  input->at += size;
  return input->at - size;
}

/* In version 4, a path only says how it differs from @path, the one before. */
static gboolean
parse_entry (SkerryGitIndex *self, Input *input, guint version, GString *path)
{
  const guint8 *start = take (input, sizeof (SkerryFileDetails) + self->id_size + 2);
  guint32 numbers[N_DETAILS];
  SkerryGitEntry entry = { 0 };
  guint64 dropped = path->len;

  if (start == NULL)
    return FALSE;
  for (gsize i = 0; i < N_DETAILS; i++)
    numbers[i] = skerry_git_get_number (start + 4 * i);
  memcpy (&entry.details, numbers, sizeof numbers);
  entry.mode = entry.details.mode;
  entry.id = skerry_git_id_from_bytes (start + sizeof numbers, self->id_size);

  guint32 flags = input->at[-2] << 8;
  const guint8 *more = flags & HAS_MORE_FLAGS ? take (input, 2) : (const guint8 *) "";
  const guint8 *name = version == 4 ? skerry_git_parse_offset (input->at, input->end, &dropped) : input->at;
  const guint8 *stop = name != NULL ? memchr (name, '\0', input->end - name) : NULL;

  if (more == NULL || stop == NULL || dropped > path->len)
    return FALSE;
  g_string_append (g_string_truncate (path, path->len - dropped), (const char *) name);
  entry.flags = (flags | (guint32) *more << 24) & KNOWN_FLAGS;
  entry.path = path->str;
  skerry_git_index_append (self, &entry);
  input->at = stop;
  return take (input, version == 4 ? 1 : 8 - (stop - start) % 8) != NULL;
}

/* @link becomes the extension that a split index has. */
static SkerryGitIndex *
parse_file (GBytes *content, gsize id_size, Input *link)
{
  g_autoptr (SkerryGitIndex) self = skerry_git_index_new (id_size);
  g_autoptr (GString) path = g_string_new (NULL);
  gsize size;
  const guint8 *data = g_bytes_get_data (content, &size);

  if (size < HEADER_SIZE + id_size || memcmp (data, "DIRC", 4) != 0)
    return NULL;

  Input input = { data + HEADER_SIZE, data + size - id_size };
  guint32 version = skerry_git_get_number (data + 4);
  guint32 count = skerry_git_get_number (data + 8);

  if (version < 2 || version > 4 || count > MAX_ENTRIES)
    return NULL;
  for (guint32 i = 0; i < count; i++)
    if (self->path_bytes > MAX_PATH_BYTES || !parse_entry (self, &input, version, path))
      return NULL;
  while (input.at < input.end)
    {
      const guint8 *header = take (&input, 8);
      const guint8 *body = header != NULL ? take (&input, skerry_git_get_number (header + 4)) : NULL;

      /* An extension whose name is in lower case cannot be passed over. */
      if (body != NULL && memcmp (header, "link", 4) == 0)
        *link = (Input){ body, input.at };
      else if (body == NULL || (!g_ascii_isupper (*header) && memcmp (header, "sdir", 4) != 0))
        return NULL;
    }
  return g_steal_pointer (&self);
}

static guint64
get_word (const guint8 *words, guint32 position)
{
  return (guint64) skerry_git_get_number (words + (gsize) 8 * position) << 32 |
         skerry_git_get_number (words + (gsize) 8 * position + 4);
}

/* Reads a run-length encoded bitmap, and gives a byte for each of its first @count bits. */
static guint8 *
parse_bitmap (Input *input, guint count)
{
  const guint8 *header = take (input, 8);
  guint32 n_words = header != NULL ? skerry_git_get_number (header + 4) : 0;
  const guint8 *words = header != NULL ? take (input, (guint64) 8 * n_words + 4) : NULL;
  guint8 *bits = words != NULL ? g_malloc0 (count + 1) : NULL;
  guint at = 0;

  for (guint32 i = 0; bits != NULL && i < n_words;)
    {
      guint64 marker = get_word (words, i++);
      guint run = MIN (64 * (marker >> 1 & G_MAXUINT32), count - at);

      memset (bits + at, (int) (marker & 1), run);
      at += run;
      for (guint64 literals = marker >> 33; literals > 0 && i < n_words; literals--, i++)
        for (guint bit = 0; bit < 64 && at < count; bit++)
          bits[at++] = get_word (words, i) >> bit & 1;
    }
  return bits;
}

/* The first entries of @changes replace some of the shared ones, and the rest are new. */
static SkerryGitIndex *
join_split (const SkerryGitIndex *shared, const SkerryGitIndex *changes, Input *link)
{
  g_autoptr (SkerryGitIndex) self = skerry_git_index_new (shared->id_size);
  gboolean has_bitmaps = link->at < link->end;
  g_autofree guint8 *deleted = parse_bitmap (link, shared->entries->len);
  g_autofree guint8 *replaced = parse_bitmap (link, shared->entries->len);
  guint next = 0;

  if (has_bitmaps && (deleted == NULL || replaced == NULL))
    return NULL;
  for (guint i = 0; i < shared->entries->len; i++)
    {
      gboolean is_replaced = has_bitmaps && replaced[i];

      if (is_replaced && next == changes->entries->len)
        return NULL;

      SkerryGitEntry entry = is_replaced ? *get_entry (changes, next++) : *get_entry (shared, i);

      entry.path = get_entry (shared, i)->path;
      if (!has_bitmaps || !deleted[i])
        skerry_git_index_append (self, &entry);
    }
  while (next < changes->entries->len)
    skerry_git_index_append (self, get_entry (changes, next++));
  skerry_git_index_sort (self);
  return g_steal_pointer (&self);
}

static SkerryGitIndex *
parse_whole (GBytes *content, gsize id_size, const SkerryGitFolder *folder)
{
  Input link = { 0 };
  g_autoptr (SkerryGitIndex) self = parse_file (content, id_size, &link);
  const guint8 *name = self != NULL && link.at != NULL ? take (&link, id_size) : NULL;
  SkerryGitId id = name != NULL ? skerry_git_id_from_bytes (name, id_size) : (SkerryGitId){ .size = id_size };

  if (skerry_git_id_equal (&id, &(SkerryGitId){ .size = id_size }))
    return g_steal_pointer (&self);

  g_autofree char *file = g_strconcat ("sharedindex.", skerry_git_id_print (&id).text, NULL);
  g_autoptr (GBytes) shared_content = NULL;

  if (folder != NULL)
    skerry_git_folder_read (folder, file, MAX_FILE_SIZE, &shared_content, NULL, NULL);

  g_autoptr (SkerryGitIndex) shared =
      shared_content != NULL ? parse_file (shared_content, id_size, &(Input){ 0 }) : NULL;

  return shared != NULL ? join_split (shared, self, &link) : NULL;
}

static gboolean
add_file_cb (const char *path, guint32 old_mode, const SkerryGitId *old_id, guint32 mode, const SkerryGitId *id,
             gpointer user_data)
{
  SkerryGitIndex *self = user_data;

  /* Early versions of git stored more of a file's mode. */
  if ((mode & 0170000) == 0100000)
    mode = SKERRY_GIT_MODE_FILE | (mode & 0100 ? 0111 : 0);
  skerry_git_index_append (self, &(SkerryGitEntry){ path, mode, 0, *id });
  return self->entries->len <= MAX_ENTRIES && self->path_bytes <= MAX_PATH_BYTES;
}

static gboolean
append_tree (SkerryGitIndex *self, SkerryGitStore *store, const SkerryGitId *tree, const char *folder, GError **error)
{
  return skerry_git_compare_trees (store, &(SkerryGitId){ 0 }, tree, folder, add_file_cb, self, error);
}

SkerryGitIndex *
skerry_git_index_new_for_commit (SkerryGitStore *store, const SkerryGitId *commit, GError **error)
{
  g_autoptr (SkerryGitIndex) self = skerry_git_index_new (skerry_git_store_get_id_size (store));
  SkerryGitId tree = { 0 };

  if (commit->size != 0 && (tree = skerry_git_read_commit (store, commit, NULL, error)).size == 0)
    return NULL;
  return append_tree (self, store, &tree, "", error) ? g_steal_pointer (&self) : NULL;
}

static SkerryGitIndex *
expand_folders (const SkerryGitIndex *sparse, SkerryGitStore *store, GError **error)
{
  g_autoptr (SkerryGitIndex) self = skerry_git_index_new (sparse->id_size);

  for (guint i = 0; i < sparse->entries->len; i++)
    {
      const SkerryGitEntry *entry = get_entry (sparse, i);
      g_autofree char *folder = g_strndup (entry->path, strlen (entry->path) - 1);
      guint first = self->entries->len;

      if (entry->mode != SKERRY_GIT_MODE_TREE)
        skerry_git_index_append (self, entry);
      else if (!append_tree (self, store, &entry->id, folder, error))
        return NULL;
      while (first < self->entries->len)
        get_entry (self, first++)->flags = entry->flags;
    }
  return g_steal_pointer (&self);
}

SkerryGitIndex *
skerry_git_index_parse (GBytes *content, gsize id_size, const SkerryGitFolder *folder, SkerryGitStore *store,
                        GError **error)
{
  g_autoptr (SkerryGitIndex) self = parse_whole (content, id_size, folder);
  gboolean is_sound = self != NULL;
  gboolean is_sparse = FALSE;

  for (guint i = 0; is_sound && i < self->entries->len; i++)
    {
      const SkerryGitEntry *entry = get_entry (self, i);

      is_sound = *entry->path != '\0' && (i == 0 || compare_entries (entry - 1, entry) < 0);
      is_sparse |= entry->mode == SKERRY_GIT_MODE_TREE;
    }
  if (is_sound && (!is_sparse || store != NULL))
    return is_sparse ? expand_folders (self, store, error) : g_steal_pointer (&self);
  if (folder == NULL || skerry_endpoint_check (folder->end, error))
    skerry_git_fail_damaged ("index", error);
  return NULL;
}

SkerryGitIndex *
skerry_git_index_read (const SkerryGitFolder *folder, const char *name, SkerryGitStore *store, GError **error)
{
  gsize id_size = skerry_git_store_get_id_size (store);
  g_autoptr (GBytes) content = NULL;
  SkerryFileState state;

  if (!skerry_git_folder_read (folder, name, MAX_FILE_SIZE, &content, &state, error))
    return NULL;

  SkerryGitIndex *self = content != NULL ? skerry_git_index_parse (content, id_size, folder, store, error)
                                         : skerry_git_index_new (id_size);

  if (self != NULL)
    self->state = state;
  return self;
}

/* Writing */

static void
print_entry (GByteArray *file, const SkerryGitEntry *entry)
{
  static const guint8 padding[8] = { 0 };
  SkerryFileDetails details = entry->details;
  guint32 numbers[N_DETAILS];
  gsize length = strlen (entry->path);
  guint start = file->len;
  guint32 more = entry->flags >> 16;
  guint32 flags = (entry->flags & 0xffff) | (more != 0 ? HAS_MORE_FLAGS : 0) | MIN (length, LENGTH_MASK);
  const guint8 flag_bytes[] = { flags >> 8, flags, more >> 8, more };

  details.mode = entry->mode;
  memcpy (numbers, &details, sizeof numbers);
  for (gsize i = 0; i < N_DETAILS; i++)
    numbers[i] = GUINT32_TO_BE (numbers[i]);
  g_byte_array_append (file, (guint8 *) numbers, sizeof numbers);
  g_byte_array_append (file, entry->id.bytes, entry->id.size);
  g_byte_array_append (file, flag_bytes, more != 0 ? 4 : 2);
  g_byte_array_append (file, (const guint8 *) entry->path, length);
  g_byte_array_append (file, padding, 8 - (file->len - start) % 8);
}

/* Describes the folder that the entries from @position on share in their first @length bytes, and moves past it. Gives
 * its tree, or nothing if @store has none. */
static SkerryGitId
print_folder (const SkerryGitIndex *self, SkerryGitStore *store, guint *position, gsize name_start, gsize length,
              GString *output)
{
  g_autoptr (GString) below = g_string_new (NULL);
  GByteArray *tree = g_byte_array_new ();
  guint first = *position;
  const char *path = get_entry (self, first)->path;
  gboolean is_whole = TRUE;
  guint n_folders = 0;

  while (*position < self->entries->len && strncmp (get_entry (self, *position)->path, path, length) == 0)
    {
      const SkerryGitEntry *entry = get_entry (self, *position);
      const char *name = entry->path + length;
      gsize size = strcspn (name, "/");
      gboolean is_folder = name[size] == '/' && length + size < PATH_MAX;
      SkerryGitId id = is_folder ? print_folder (self, store, position, length, length + size + 1, below) : entry->id;

      skerry_git_tree_append (tree, is_folder ? SKERRY_GIT_MODE_TREE : entry->mode, name, (gssize) size, &id);
      is_whole &= id.size != 0 && (entry->flags & (SKERRY_GIT_ENTRY_STAGE | SKERRY_GIT_ENTRY_INTENDED)) == 0;
      n_folders += is_folder;
      *position += !is_folder;
    }

  g_autoptr (GBytes) content = g_byte_array_free_to_bytes (tree);
  SkerryGitId id = is_whole ? skerry_git_id_compute (self->id_size, SKERRY_GIT_TREE, content) : (SkerryGitId){ 0 };

  if (id.size != 0 && !skerry_git_store_contains (store, &id))
    id = (SkerryGitId){ 0 };
  g_string_append_len (output, path + name_start, length > 0 ? (gssize) (length - name_start - 1) : 0);
  g_string_append_c (output, '\0');
  g_string_append_printf (output, "%d %u\n", id.size != 0 ? (int) (*position - first) : -1, n_folders);
  g_string_append_len (output, (const char *) id.bytes, id.size);
  g_string_append_len (output, below->str, (gssize) below->len);
  return id;
}

GBytes *
skerry_git_index_print (const SkerryGitIndex *self, SkerryGitStore *store)
{
  GByteArray *file = g_byte_array_append (g_byte_array_new (), (const guint8 *) "DIRC", 4);
  g_autoptr (GChecksum) checksum = skerry_git_checksum_new (self->id_size);
  guint32 version = 2;

  for (guint i = 0; i < self->entries->len; i++)
    if (get_entry (self, i)->flags >> 16 != 0)
      version = 3;
  skerry_git_append_number (file, version);
  skerry_git_append_number (file, self->entries->len);
  for (guint i = 0; i < self->entries->len; i++)
    print_entry (file, get_entry (self, i));
  if (store != NULL && self->entries->len > 0)
    {
      g_autoptr (GString) folders = g_string_new (NULL);

      print_folder (self, store, &(guint){ 0 }, 0, 0, folders);
      g_byte_array_append (file, (const guint8 *) "TREE", 4);
      skerry_git_append_number (file, folders->len);
      g_byte_array_append (file, (guint8 *) folders->str, folders->len);
    }
  g_checksum_update (checksum, file->data, file->len);

  SkerryGitId sum = skerry_git_checksum_finish (checksum);

  return g_byte_array_free_to_bytes (g_byte_array_append (file, sum.bytes, sum.size));
}

/* Comparing */

/* The entries of one path: none, one, or the sides of a conflict. */
typedef struct
{
  const SkerryGitIndex *index;
  guint first;
  guint count;
} Group;

static const char *
peek_path (const Group *group)
{
  guint next = group->first + group->count;

  return next < group->index->entries->len ? get_entry (group->index, next)->path : NULL;
}

static void
move_to (Group *group, const char *path)
{
  group->first += group->count;
  group->count = 0;
  while (g_strcmp0 (peek_path (group), path) == 0)
    group->count++;
}

static gboolean
are_same (const Group *a, const Group *b)
{
  for (guint i = 0; i < a->count && a->count == b->count; i++)
    {
      const SkerryGitEntry *first = get_entry (a->index, a->first + i);
      const SkerryGitEntry *second = get_entry (b->index, b->first + i);

      if (first->mode != second->mode || first->flags != second->flags ||
          !skerry_git_id_equal (&first->id, &second->id) || !g_str_equal (first->path, second->path))
        return FALSE;
    }
  return a->count == b->count;
}

gboolean
skerry_git_index_equal (const SkerryGitIndex *a, const SkerryGitIndex *b)
{
  return are_same (&(Group){ a, 0, a->entries->len }, &(Group){ b, 0, b->entries->len });
}

/* Whether @index has a file where @path needs a folder, or the reverse. */
static gboolean
is_in_the_way (const SkerryGitIndex *index, const char *path)
{
  g_autofree char *folder = g_strconcat (path, "/", NULL);
  guint below = find_position (index, folder);

  if (below < index->entries->len && g_str_has_prefix (get_entry (index, below)->path, folder))
    return TRUE;
  folder[strlen (path)] = '\0';
  for (char *slash; (slash = strrchr (folder, '/')) != NULL;)
    {
      *slash = '\0';
      if (skerry_git_index_find (index, folder) != NULL)
        return TRUE;
    }
  return FALSE;
}

/* Adds what only the other side has added, unless the path is a folder in @result or lies below one of its files. */
static void
add_where_free (SkerryGitIndex *result, const SkerryGitIndex *added)
{
  g_autoptr (GPtrArray) fitting = g_ptr_array_new ();

  for (guint i = 0; i < added->entries->len; i++)
    if (!is_in_the_way (result, get_entry (added, i)->path))
      g_ptr_array_add (fitting, get_entry (added, i));
  for (guint i = 0; i < fitting->len; i++)
    skerry_git_index_append (result, fitting->pdata[i]);
  if (fitting->len > 0)
    skerry_git_index_sort (result);
}

SkerryGitIndex *
skerry_git_index_apply (const SkerryGitIndex *self, const SkerryGitIndex *before, const SkerryGitIndex *after,
                        gboolean keeps_own)
{
  SkerryGitIndex *result = skerry_git_index_new (self->id_size);
  g_autoptr (SkerryGitIndex) added = skerry_git_index_new (self->id_size);
  Group own = { self };
  Group old = { before };
  Group new = { after };

  while (peek_path (&own) != NULL || peek_path (&new) != NULL)
    {
      const char *path = peek_path (&own);

      if (path == NULL || (peek_path (&new) != NULL && strcmp (peek_path (&new), path) < 0))
        path = peek_path (&new);
      while (peek_path (&old) != NULL && strcmp (peek_path (&old), path) < 0)
        old.count++;
      move_to (&own, path);
      move_to (&old, path);
      move_to (&new, path);

      gboolean stays = are_same (&old, &new) || are_same (&own, &new) || (keeps_own && !are_same (&own, &old));
      const Group *chosen = stays ? &own : &new;
      const Group *winner = keeps_own ? &own : &new;

      for (guint i = 0; i < chosen->count; i++)
        skerry_git_index_append (winner->count > 0 ? result : added, get_entry (chosen->index, chosen->first + i));
    }
  add_where_free (result, added);
  return result;
}

void
skerry_git_index_drop_doubtful (SkerryGitIndex *self)
{
  for (guint i = 0; i < self->entries->len; i++)
    if (get_entry (self, i)->details.modified_seconds >= self->state.modified / 1000 / G_USEC_PER_SEC)
      get_entry (self, i)->details = (SkerryFileDetails){ 0 };
}
