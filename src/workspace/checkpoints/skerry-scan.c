#include "config.h"

#include "workspace/checkpoints/skerry-scan.h"

#include "base/skerry-error.h"
#include "base/skerry-values.h"
#include "workspace/checkpoints/skerry-files.h"
#include "workspace/checkpoints/skerry-ignore.h"
#include "workspace/checkpoints/skerry-risk.h"

#include <dirent.h>
#include <fcntl.h>
#include <glib/gi18n.h>

#define NANOSECONDS G_GINT64_CONSTANT (1000000000)
#define COST_OF_OPENING (32 * 1024)

typedef enum
{
  ZONE_FILES,
  ZONE_NESTED_GIT,   /* Held whole, so that a deleted repository can come back. */
  ZONE_GIT_SETTINGS, /* The project's own, of which only hooks and configuration are scanned. */
} Zone;

/* One set of ignore rules, as it stands in a folder. */
typedef struct
{
  const SkerryIgnoreChain *chain;
  gboolean ignores_folder;
} Rules;

/* The folder that is being scanned, with what it inherits from those above it. */
typedef struct
{
  int fd;
  guint depth;
  Zone zone;
  gboolean has_head;
  Rules accepted;
  Rules current;
  guint rules_hash;
} Folder;

typedef struct
{
  SkerryScan *scan;
  GString *path;
  guint files;
  guint64 added_size;
  GError *error;
} Walk;

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryIgnore, skerry_ignore_free)

static SkerryNode *scan_entry (Walk *walk, const Folder *folder, const char *name, SkerryNode *previous);

static SkerryNode *
mark_exclusion (const Folder *folder, const char *name, mode_t mode, SkerryExclusion exclusion, SkerryNode *previous)
{
  g_autoptr (SkerryNode) node = skerry_node_new (name, mode & S_IFMT, exclusion);

  skerry_fingerprint_at (folder->fd, name, &node->oid);
  return skerry_node_ref (skerry_node_equal (node, previous) ? previous : node);
}

/* A file written again within the same tick of the file system's clock would keep its stamp. */
static gboolean
is_settled (const SkerryStamp *stamp, gint64 read_at)
{
  gint64 tick = stamp->changed % NANOSECONDS == 0 ? 2 * NANOSECONDS : NANOSECONDS / 20;

  return stamp->changed < read_at - tick;
}

static gboolean
has_room (Walk *walk, const Folder *folder, guint64 size, SkerryNode *previous)
{
  SkerryScan *scan = walk->scan;
  guint64 limit = scan->scope->limits.project_size;

  /* A file that was covered stays so up to one and a half times the limit, so that new files cannot push it out. The
   * .git of a nested repository may fill only half of the limit, which leaves room for source files. */
  if (skerry_node_has_content (previous))
    return scan->size + size <= limit + limit / 2;
  if (scan->previous_size + walk->added_size + size > (folder->zone == ZONE_NESTED_GIT ? limit / 2 : limit))
    return FALSE;
  walk->added_size += size;
  return TRUE;
}

static SkerryNode *
scan_file (Walk *walk, const Folder *folder, const char *name, struct stat *status, SkerryNode *previous)
{
  SkerryScan *scan = walk->scan;
  SkerryStamp stamp = skerry_stamp_from_stat (status);
  gsize limit = scan->scope->limits.file_size;

  if (skerry_node_has_content (previous) && previous->mode == status->st_mode &&
      skerry_stamp_equal (&previous->stamp, &stamp))
    {
      scan->size += stamp.size;
      return skerry_node_ref (previous);
    }
  if (stamp.size > limit)
    return mark_exclusion (folder, name, status->st_mode, SKERRY_EXCLUSION_TOO_LARGE, previous);
  if (!has_room (walk, folder, stamp.size, previous))
    return mark_exclusion (folder, name, status->st_mode, SKERRY_EXCLUSION_NO_ROOM, previous);

  gint64 read_at = g_get_real_time () * 1000;
  g_autoptr (GBytes) content = skerry_read_at (folder->fd, name, limit, status);

  if (content == NULL)
    return errno == ENOENT ? NULL
                           : mark_exclusion (folder, name, status->st_mode, SKERRY_EXCLUSION_UNREADABLE, previous);

  SkerryNode *node = skerry_node_new_file (scan->objects, name, status->st_mode, content, previous, &walk->error);

  stamp = skerry_stamp_from_stat (status);
  scan->size += stamp.size;
  scan->effort += stamp.size + COST_OF_OPENING;
  if (node != NULL)
    node->stamp = is_settled (&stamp, read_at) ? stamp : (SkerryStamp){ 0 };
  return node;
}

static SkerryExclusion
list_names (int fd, guint limit, GPtrArray *names)
{
  g_autofree char *buffer = g_malloc (32 * 1024);
  gssize size;

  while ((size = getdents64 (fd, buffer, 32 * 1024)) > 0)
    {
      for (gssize at = 0; at < size; at += ((struct dirent64 *) (buffer + at))->d_reclen)
        {
          const char *name = buffer + at + G_STRUCT_OFFSET (struct dirent64, d_name);

          if (!g_str_equal (name, ".") && !g_str_equal (name, ".."))
            g_ptr_array_add (names, g_strdup (name));
        }
      if (names->len > limit)
        return SKERRY_EXCLUSION_NO_ROOM;
    }
  g_ptr_array_sort (names, skerry_compare_strings);
  return size < 0 ? SKERRY_EXCLUSION_UNREADABLE : SKERRY_EXCLUSION_NONE;
}

static gboolean
has_name (GPtrArray *names, const char *name)
{
  return names->len > 0 && bsearch (&name, names->pdata, names->len, sizeof name, skerry_compare_strings) != NULL;
}

/* Puts the rules in @file, if it is one, in front of @rules. @link and the result must outlive their use. */
static SkerryIgnore *
push_rules (Walk *walk, SkerryNode *file, Rules *rules, SkerryIgnoreChain *link)
{
  g_autoptr (GBytes) text = NULL;

  if (skerry_node_has_content (file) && S_ISREG (file->mode))
    text = skerry_objects_read (walk->scan->objects, &file->oid, NULL);
  if (text == NULL)
    return NULL;

  SkerryIgnore *parsed = skerry_ignore_parse (text);

  *link = (SkerryIgnoreChain){ parsed, walk->path->len + (walk->path->len > 0), rules->chain };
  rules->chain = link;
  return parsed;
}

static void
note_rules (Walk *walk, Folder *folder, SkerryNode *file)
{
  if (!skerry_node_has_content (file))
    return;

  SkerryNode *entry = skerry_node_new (walk->path->str, file->mode, SKERRY_EXCLUSION_NONE);

  entry->oid = file->oid;
  g_ptr_array_add (walk->scan->rules, entry);
  folder->rules_hash = folder->rules_hash * 31 + g_str_hash (git_oid_tostr_s (&file->oid));
}

/* Returns NULL with @exclusion set if the folder cannot be listed. */
static SkerryNode *
scan_folder (Walk *walk, Folder *folder, const char *name, mode_t mode, SkerryNode *previous,
             SkerryExclusion *exclusion)
{
  SkerryScan *scan = walk->scan;
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GPtrArray) children = skerry_node_list_new ();
  g_autoptr (SkerryNode) ignore_file = NULL;
  g_autoptr (SkerryIgnore) current = NULL;
  g_autoptr (SkerryIgnore) accepted = NULL;
  SkerryIgnoreChain links[2];
  guint limit = scan->scope->limits.files + (skerry_node_is_folder (previous) ? scan->scope->limits.files / 2 : 0);

  *exclusion = list_names (folder->fd, limit - MIN (walk->files, limit), names);
  if (*exclusion != SKERRY_EXCLUSION_NONE)
    return NULL;
  walk->files += names->len;
  folder->has_head = has_name (names, "HEAD");

  if (folder->zone == ZONE_FILES)
    {
      /* As in git, a nested repository has only its own rules. */
      if (has_name (names, ".git"))
        {
          folder->accepted.chain = folder->current.chain = NULL;
          folder->rules_hash++;
        }
      if (has_name (names, ".gitignore"))
        ignore_file = scan_entry (walk, folder, ".gitignore", skerry_node_get_child (previous, ".gitignore"));
      note_rules (walk, folder, ignore_file);
      current = push_rules (walk, ignore_file, &folder->current, &links[0]);
      accepted = push_rules (walk, skerry_node_get_child (scan->accepted_rules, walk->path->str), &folder->accepted,
                             &links[1]);
    }

  for (guint i = 0; i < names->len && walk->error == NULL; i++)
    {
      const char *child_name = names->pdata[i];
      SkerryNode *child = ignore_file != NULL && g_str_equal (child_name, ".gitignore")
                              ? skerry_node_ref (ignore_file)
                              : scan_entry (walk, folder, child_name, skerry_node_get_child (previous, child_name));

      if (child != NULL)
        g_ptr_array_add (children, child);
    }
  folder->accepted.chain = folder->current.chain = NULL;
  if (walk->error != NULL)
    return NULL;
  return skerry_node_new_folder (scan->objects, name, mode, children, previous, &walk->error);
}

static gboolean
rules_ignore (Walk *walk, const Rules *rules, gboolean is_folder)
{
  return rules->ignores_folder || skerry_ignore_matches (rules->chain, walk->path->str, is_folder);
}

/* Fills in what the rules say of @inner, and whether it is covered although today's ignore it. */
static gboolean
is_ignored (Walk *walk, Folder *inner, const char *name, mode_t mode, SkerryNode *previous, gboolean *kept)
{
  gboolean accepting = walk->scan->accepted_rules == NULL;
  gboolean was_covered = !accepting && previous != NULL && !skerry_node_is_excluded (previous);

  /* A link takes no room, and may point anywhere. */
  if (inner->zone != ZONE_FILES || S_ISLNK (mode))
    return FALSE;
  if (was_covered && !S_ISDIR (mode) && previous->judged_by == inner->rules_hash)
    {
      *kept = previous->kept_despite_rules;
      return FALSE;
    }

  inner->current.ignores_folder = rules_ignore (walk, &inner->current, S_ISDIR (mode));
  if (inner->current.ignores_folder || S_ISDIR (mode))
    inner->accepted.ignores_folder =
        accepting ? inner->current.ignores_folder : rules_ignore (walk, &inner->accepted, S_ISDIR (mode));
  if (!inner->current.ignores_folder || g_str_equal (name, ".gitignore") || skerry_risk_is_watched (walk->path->str))
    return FALSE;

  *kept = was_covered || !inner->accepted.ignores_folder;
  return !*kept;
}

static gboolean
is_git_data (Walk *walk, const Folder *folder, const char *name, mode_t mode)
{
  const char *const bulk[] = { "objects", "refs", "logs", "lfs", "rr-cache", "annex", NULL };

  if (S_ISDIR (mode))
    return folder->has_head && g_strv_contains (bulk, name);
  return !skerry_risk_is_git_setting (walk->path->str);
}

static SkerryNode *
enter_folder (Walk *walk, const Folder *folder, Folder *inner, const char *name, mode_t mode, SkerryNode *previous)
{
  SkerryExclusion exclusion =
      folder->depth < SKERRY_MAX_DEPTH ? SKERRY_EXCLUSION_UNREADABLE : SKERRY_EXCLUSION_TOO_DEEP;
  g_auto (SkerryFd) fd = exclusion == SKERRY_EXCLUSION_TOO_DEEP ? -1 : skerry_open_folder_at (folder->fd, name);
  SkerryNode *node = NULL;

  inner->fd = fd;
  inner->depth++;
  if (folder->zone == ZONE_FILES && g_str_equal (name, ".git"))
    inner->zone = folder->depth == 0 ? ZONE_GIT_SETTINGS : ZONE_NESTED_GIT;
  if (fd >= 0)
    node = scan_folder (walk, inner, name, mode, previous, &exclusion);
  return exclusion == SKERRY_EXCLUSION_NONE ? node : mark_exclusion (folder, name, mode, exclusion, previous);
}

static SkerryNode *
scan_named_entry (Walk *walk, const Folder *folder, const char *name, SkerryNode *previous)
{
  GHashTable *hidden = walk->scan->scope->hidden;
  Folder inner = *folder;
  gboolean kept = FALSE;
  struct stat status;
  SkerryNode *node;

  if (fstatat (folder->fd, name, &status, AT_SYMLINK_NOFOLLOW) != 0)
    return errno == ENOENT ? NULL : mark_exclusion (folder, name, S_IFREG, SKERRY_EXCLUSION_UNREADABLE, previous);

  mode_t mode = status.st_mode;

  if (folder->zone == ZONE_GIT_SETTINGS && is_git_data (walk, folder, name, mode))
    return NULL;
  if (S_ISREG (mode) && g_hash_table_size (hidden) > 0 && g_hash_table_contains (hidden, walk->path->str))
    return mark_exclusion (folder, name, mode, SKERRY_EXCLUSION_HIDDEN, previous);
  if (S_ISDIR (mode) && folder->zone == ZONE_FILES &&
      (g_str_equal (name, "node_modules") || g_str_equal (name, ".venv")))
    return mark_exclusion (folder, name, mode, SKERRY_EXCLUSION_DEPENDENCIES, previous);
  if (is_ignored (walk, &inner, name, mode, previous, &kept))
    return mark_exclusion (folder, name, mode, SKERRY_EXCLUSION_IGNORED, previous);

  if (S_ISDIR (mode))
    node = enter_folder (walk, folder, &inner, name, mode, previous);
  else if (S_ISREG (mode) || S_ISLNK (mode))
    node = scan_file (walk, folder, name, &status, previous);
  else
    return mark_exclusion (folder, name, mode, SKERRY_EXCLUSION_SPECIAL, previous);

  if (node != NULL)
    {
      node->judged_by = folder->rules_hash;
      node->kept_despite_rules = kept;
    }
  walk->scan->rules_wait |= kept;
  return node;
}

static SkerryNode *
scan_entry (Walk *walk, const Folder *folder, const char *name, SkerryNode *previous)
{
  gsize length = walk->path->len;

  if (length > 0)
    g_string_append_c (walk->path, '/');
  g_string_append (walk->path, name);

  SkerryNode *node = scan_named_entry (walk, folder, name, previous);

  g_string_truncate (walk->path, length);
  return node;
}

static SkerryNode *
scan_root (SkerryScan *scan, const char *root, const char *name, Zone zone, SkerryNode *previous, GError **error)
{
  g_auto (SkerryFd) fd = skerry_open_project (root, error);
  g_autoptr (GString) path = g_string_new (NULL);
  Walk walk = { .scan = scan, .path = path };
  Folder folder = { .fd = fd, .zone = zone, .rules_hash = 1 };
  SkerryExclusion exclusion = SKERRY_EXCLUSION_NONE;
  SkerryNode *node = fd >= 0 ? scan_folder (&walk, &folder, name, S_IFDIR, previous, &exclusion) : NULL;

  if (walk.error != NULL)
    g_propagate_error (error, walk.error);
  else if (exclusion != SKERRY_EXCLUSION_NONE)
    skerry_fail (error, SKERRY_ERROR_FAILED, _ ("Could not open the folder %s: %s"), root,
                 skerry_exclusion_describe (exclusion));
  return node;
}

SkerryNode *
skerry_scan_project (SkerryScan *scan, SkerryNode *previous, GError **error)
{
  return scan_root (scan, scan->scope->project, SKERRY_SUBTREE_PROJECT, ZONE_FILES, previous, error);
}

SkerryNode *
skerry_scan_repository (SkerryScan *scan, SkerryNode *previous, GError **error)
{
  return scan_root (scan, scan->scope->repository, SKERRY_SUBTREE_REPOSITORY, ZONE_GIT_SETTINGS, previous, error);
}
