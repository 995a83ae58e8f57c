#include "workspace/git/skerry-git-lfs.h"

#include <sys/stat.h>

#define OBJECTS "lfs/objects"
#define FILTER_FILE "skerry/lfs"
#define FILTER_COMMAND "sh \"$(git rev-parse --git-common-dir)/" FILTER_FILE "\""
#define POINTER_START "version https://git-lfs.github.com/spec/v1\n"
#define MAX_POINTER_SIZE 1024
/* Beyond this, only the versions that are checked out are brought in. */
#define MAX_HISTORY_SIZE (G_GUINT64_CONSTANT (1024) * 1024 * 1024)

/* Without a filter, git would commit a large file itself, and check out its pointer. */
static const char filter[] =
    "# Written by Skerry: git-lfs where there is one, and otherwise its two filters.\n"
    "command -v git-lfs >/dev/null 2>&1 && exec git-lfs \"$1\" -- \"$2\"\n"
    "set -e\n"
    "store=$(git rev-parse --git-common-dir)/lfs\n"
    "input=$store/tmp/skerry-$$\n"
    "trap 'rm -f \"$input\"' EXIT\n"
    "mkdir -p \"$store/tmp\"\n"
    "cat >\"$input\"\n"
    "size=$(($(wc -c <\"$input\")))\n"
    "id=\n"
    "if [ $size -lt 1024 ] && grep -q '^version https://' \"$input\"; then\n"
    "  id=$(sed -n 's/^oid sha256://p' \"$input\")\n"
    "fi\n"
    "locate() { echo \"$store/objects/$(echo \"$id\" | sed 's|^\\(..\\)\\(..\\).*|\\1/\\2|')\"; }\n"
    "if [ \"$1\" = clean ] && [ -z \"$id\" ] && [ $size -gt 0 ]; then\n"
    "  id=$(sha256sum <\"$input\")\n"
    "  id=${id%% *}\n"
    "  mkdir -p \"$(locate)\"\n"
    "  mv -f \"$input\" \"$(locate)/$id\"\n"
    "  printf 'version https://git-lfs.github.com/spec/v1\\noid sha256:%s\\nsize %s\\n' \"$id\" $size\n"
    "elif [ \"$1\" = smudge ] && [ -n \"$id\" ] && [ -f \"$(locate)/$id\" ]; then\n"
    "  cat \"$(locate)/$id\"\n"
    "else\n"
    "  cat \"$input\"\n"
    "fi\n";

static gboolean
is_in_use (const SkerryGitFolder *folder)
{
  return S_ISDIR (skerry_git_folder_stat (folder, "lfs").mode);
}

gboolean
skerry_git_lfs_configure (SkerryGitRound *round, SkerryGitConfig *config, GError **error)
{
  if (!is_in_use (round->location->common))
    return TRUE;
  skerry_git_config_add (config, "filter.lfs.clean", FILTER_COMMAND " clean %f");
  skerry_git_config_add (config, "filter.lfs.smudge", FILTER_COMMAND " smudge %f");
  skerry_git_config_add (config, "filter.lfs.required", "true");
  return skerry_git_folder_stat (round->copy_folder, FILTER_FILE).size == strlen (filter) ||
         skerry_git_folder_write_text (round->copy_folder, FILTER_FILE, SKERRY_STAMP_ANY, filter, error);
}

/* The file that a blob points to, or NULL if it is no pointer. */
static char *
dup_pointed_to (SkerryGitStore *store, const SkerryGitId *blob)
{
  g_autoptr (GBytes) content = skerry_git_store_read (store, blob, SKERRY_GIT_BLOB, NULL);
  gsize size = content != NULL ? g_bytes_get_size (content) : 0;
  g_autofree char *text =
      size > 0 && size < MAX_POINTER_SIZE ? g_strndup (g_bytes_get_data (content, NULL), size) : NULL;
  const char *line = text != NULL && g_str_has_prefix (text, POINTER_START) ? strstr (text, "\noid sha256:") : NULL;
  const char *hex = line != NULL ? strchr (line, ':') + 1 : "";
  SkerryGitId id = skerry_git_id_parse (hex, (gssize) strcspn (hex, "\n"));

  return id.size == SKERRY_GIT_SHA256_SIZE ? g_strdup_printf (OBJECTS "/%.2s/%.2s/%.64s", hex, hex + 2, hex) : NULL;
}

/* Those of @files that the project's own index points to. */
static GHashTable *
list_checked_out (SkerryGitRound *round, GHashTable *files, GError **error)
{
  g_autoptr (SkerryGitIndex) index =
      skerry_git_index_read (round->location->own, "index", round->project.objects, error);
  g_autoptr (GHashTable) sizes = g_hash_table_new (NULL, NULL);
  GHashTable *names = index != NULL ? g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL) : NULL;
  GHashTableIter iter;
  const SkerryFileState *state;

  for (g_hash_table_iter_init (&iter, files); g_hash_table_iter_next (&iter, NULL, (gpointer *) &state);)
    g_hash_table_add (sizes, GUINT_TO_POINTER ((guint32) state->size));
  /* git does not know the size of a file that it has yet to look at again. */
  g_hash_table_add (sizes, GUINT_TO_POINTER (0));
  for (guint i = 0; index != NULL && i < index->entries->len; i++)
    {
      const SkerryGitEntry *entry = &g_array_index (index->entries, SkerryGitEntry, i);
      gboolean may_point = g_hash_table_contains (sizes, GUINT_TO_POINTER (entry->details.size)) &&
                           skerry_git_strip_folder (entry->path, round->location->prefix) != NULL &&
                           skerry_git_store_contains (round->copy.objects, &entry->id);
      char *name = may_point ? dup_pointed_to (round->project.objects, &entry->id) : NULL;

      if (name != NULL)
        g_hash_table_add (names, name);
    }
  return names;
}

static gboolean
copy_in (SkerryGitRound *round, const char *name, GError **error)
{
  const SkerryGitFolder *from = round->location->common;
  g_autofree char *source = skerry_git_join (from->path, name);
  g_autofree char *target = skerry_git_join (round->copy_folder->path, name);
  SkerryFileState state = { S_IFREG | 0644, SKERRY_FILE_MAKE_PARENTS };

  skerry_endpoint_send_from (round->copy_folder->end, target, SKERRY_STAMP_ANY, &state, from->end, source,
                             SKERRY_STAMP_ANY);
  return skerry_git_folder_check (round->copy_folder, name, skerry_endpoint_receive (round->copy_folder->end, NULL),
                                  error);
}

gboolean
skerry_git_lfs_bring_in (SkerryGitRound *round, GError **error)
{
  if (!is_in_use (round->location->common))
    return TRUE;

  g_autoptr (GHashTable) files = skerry_git_folder_list (round->location->common, OBJECTS, error);
  g_autoptr (GHashTable) present = files != NULL ? skerry_git_folder_list (round->copy_folder, OBJECTS, error) : NULL;
  g_autoptr (GHashTable) chosen = NULL;
  GHashTableIter iter;
  gpointer name;
  const SkerryFileState *state;
  guint64 size = 0;

  if (present == NULL)
    return FALSE;
  for (g_hash_table_iter_init (&iter, files); g_hash_table_iter_next (&iter, &name, (gpointer *) &state);)
    {
      size += state->size;
      if (g_hash_table_contains (present, name))
        g_hash_table_iter_remove (&iter);
    }
  /* The files of a subfolder's neighbours must stay out. */
  if (g_hash_table_size (files) > 0 && (size > MAX_HISTORY_SIZE || round->location->top != NULL) &&
      (chosen = list_checked_out (round, files, error)) == NULL)
    return FALSE;
  for (g_hash_table_iter_init (&iter, files); g_hash_table_iter_next (&iter, &name, NULL);)
    if ((chosen == NULL || g_hash_table_contains (chosen, name)) && !copy_in (round, name, error))
      return FALSE;
  return TRUE;
}

static gboolean
copy_out (SkerryGitRound *round, const char *name, GError **error)
{
  g_autoptr (GBytes) content = skerry_git_folder_map (round->copy_folder, name, error);
  g_autofree char *digest = content != NULL ? g_compute_checksum_for_bytes (G_CHECKSUM_SHA256, content) : NULL;

  if (content == NULL)
    return FALSE;
  if (!g_str_has_suffix (name, digest))
    return skerry_git_fail_damaged (name, error);
  return skerry_git_folder_write (round->location->common, name, SKERRY_STAMP_ABSENT, content, error);
}

gboolean
skerry_git_lfs_bring_out (SkerryGitRound *round, SkerryGitIdSet *objects, GError **error)
{
  guint count = is_in_use (round->copy_folder) ? skerry_git_id_set_count (objects) : 0;

  for (guint i = 0; i < count; i++)
    {
      guint8 type;
      const SkerryGitId *id = skerry_git_id_set_get (objects, i, &type);
      g_autofree char *name = type == SKERRY_GIT_BLOB ? dup_pointed_to (round->copy.objects, id) : NULL;

      /* One that the sandbox lacks too is on a server. */
      if (name != NULL && skerry_git_folder_stat (round->location->common, name).mode == 0 &&
          S_ISREG (skerry_git_folder_stat (round->copy_folder, name).mode) && !copy_out (round, name, error))
        return FALSE;
    }
  return TRUE;
}
