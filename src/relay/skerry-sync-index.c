#include "relay/skerry-sync-index.h"

#include "relay/skerry-buffer.h"
#include "relay/skerry-sync-files.h"
#include "relay/skerry-sync-kinds.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/inotify.h>
#include <time.h>
#include <unistd.h>

#define MAX_DEPTH 256
#define EVENTS                                                                                            \
  (IN_CREATE | IN_DELETE | IN_MODIFY | IN_ATTRIB | IN_CLOSE_WRITE | IN_MOVE | IN_MOVE_SELF | IN_ONLYDIR | \
   IN_EXCL_UNLINK)
/* Without watches, scanning takes no more than this share of the time. */
#define SCAN_SHARE 20
#define SHORTEST_INTERVAL 500

typedef enum
{
  MARK_SELF = 1 << 0,    /* Look at it again. */
  MARK_BELOW = 1 << 1,   /* Something in it is marked. */
  MARK_LIST = 1 << 2,    /* Read the folder again, and look at all that is directly in it. */
  MARK_TOUCHED = 1 << 3, /* Report it even if its stamp is the same. */
} Mark;

typedef struct Node
{
  struct Node *parent;
  void *children;      /* A tree for tsearch(), by name. */
  struct Node *marked; /* The first of the children that have a mark. */
  struct Node *next;   /* The next of those. */
  uint64_t stamp;      /* As last reported. */
  uint64_t inode;      /* Of a folder. */
  int watch;           /* 0 for none. */
  uint8_t flags;       /* Those of SKERRY_FILE_OPAQUE. */
  uint8_t marks;
  const char *name;
} Node;

typedef struct Rule
{
  struct Rule *next;
  bool left_out;
  char path[];
} Rule;

struct SkerrySyncIndex
{
  int root;
  SkerrySyncReportFunc report;
  Rule *rules;
  bool watches_caches;

  Node top;
  int inotify;
  void *watched; /* A tree for tsearch() of nodes, by watch. */
  bool lacks_watches;
  bool has_overflowed;
  int scan_milliseconds;

  char path[SKERRY_SYNC_MAX_PATH + 1]; /* Of the node at hand. */
  size_t depth;
};

static void visit (SkerrySyncIndex *self, Node *node, int folder);

SkerrySyncIndex *
skerry_sync_index_new (int root, SkerrySyncReportFunc report)
{
  SkerrySyncIndex *self = skerry_allocate (sizeof *self);

  self->root = root;
  self->report = report;
  self->inotify = -1;
  return self;
}

void
skerry_sync_index_add_rule (SkerrySyncIndex *self, const char *path, bool left_out)
{
  size_t size = strlen (path) + 1;
  Rule *rule = skerry_allocate (sizeof *rule + size);

  rule->next = self->rules;
  rule->left_out = left_out;
  memcpy (rule->path, path, size);
  self->rules = rule;
}

static bool
has_marker (int folder, const char *name, const char *marker)
{
  char path[2 * NAME_MAX];
  struct stat status;

  snprintf (path, sizeof path, "%s/%s", name, marker);
  return fstatat (folder, path, &status, AT_SYMLINK_NOFOLLOW) == 0;
}

SkerryFileFlags
skerry_sync_index_classify (SkerrySyncIndex *self, const char *path, int folder, const char *name, uint32_t mode)
{
  /* Some file systems ignore case. */
  if (strcasecmp (name, ".git") == 0)
    return SKERRY_FILE_REPOSITORY;
  for (const Rule *rule = self->rules; rule != NULL; rule = rule->next)
    if (strcmp (rule->path, path) == 0)
      return rule->left_out ? SKERRY_FILE_LEFT_OUT : 0;

  for (size_t i = 0; i < SKERRY_N_SYNC_KINDS && S_ISDIR (mode); i++)
    {
      if (skerry_sync_kinds[i].kind == SKERRY_FILE_CACHE && self->watches_caches)
        continue;
      for (const char *const *known = skerry_sync_kinds[i].names; *known != NULL; known++)
        if (strcmp (*known, name) == 0)
          return skerry_sync_kinds[i].kind;
      if (has_marker (folder, name, skerry_sync_kinds[i].marker))
        return skerry_sync_kinds[i].kind;
    }
  return 0;
}

static bool
is_marker (const char *name)
{
  for (size_t i = 0; i < SKERRY_N_SYNC_KINDS; i++)
    if (strcmp (skerry_sync_kinds[i].marker, name) == 0)
      return true;
  return false;
}

static int
compare_names (const void *a, const void *b)
{
  return strcmp (((const Node *) a)->name, ((const Node *) b)->name);
}

static int
compare_watches (const void *a, const void *b)
{
  return ((const Node *) a)->watch - ((const Node *) b)->watch;
}

static Node *
find (const Node *key, void *const *tree, int (*compare) (const void *, const void *))
{
  Node **found = (Node **) tfind (key, tree, compare);

  return found != NULL ? *found : NULL;
}

static void
insert (Node *node, void **tree, int (*compare) (const void *, const void *))
{
  if (tsearch (node, tree, compare) == NULL)
    abort ();
}

static Node *
ensure_child (Node *parent, const char *name)
{
  Node *child = find (&(Node){ .name = name }, &parent->children, compare_names);
  size_t size = strlen (name) + 1;

  if (child != NULL)
    return child;
  child = skerry_allocate (sizeof *child + size);
  child->parent = parent;
  child->name = memcpy (child + 1, name, size);
  insert (child, &parent->children, compare_names);
  return child;
}

static void
mark (Node *node, Mark marks)
{
  for (; node != NULL; node = node->parent, marks = MARK_BELOW)
    {
      bool was_marked = node->marks != 0;

      node->marks |= marks;
      if (was_marked)
        return;
      if (node->parent != NULL)
        {
          node->next = node->parent->marked;
          node->parent->marked = node;
        }
    }
}

static void
unwatch (SkerrySyncIndex *self, Node *node)
{
  if (node->watch == 0)
    return;
  tdelete (node, &self->watched, compare_watches);
  inotify_rm_watch (self->inotify, node->watch);
  node->watch = 0;
}

static void
watch (SkerrySyncIndex *self, Node *node, int fd)
{
  char path[32];

  snprintf (path, sizeof path, "/proc/self/fd/%d", fd);

  int number = self->inotify >= 0 ? inotify_add_watch (self->inotify, path, EVENTS) : -1;

  if (number == node->watch)
    return;
  unwatch (self, node);
  self->lacks_watches |= number < 0;
  if (number < 0)
    return;

  /* A folder that was moved keeps its watch. Its old node is about to go, and must not take the watch along. */
  Node *former = find (&(Node){ .watch = number }, &self->watched, compare_watches);

  if (former != NULL)
    {
      tdelete (former, &self->watched, compare_watches);
      former->watch = 0;
      former->inode = 0;
    }
  node->watch = number;
  insert (node, &self->watched, compare_watches);
}

/* Returns the length to cut the path back to. The caller has seen to it that the name fits. */
static size_t
push_name (SkerrySyncIndex *self, const char *name)
{
  size_t length = strlen (self->path);

  snprintf (self->path + length, sizeof self->path - length, "%s%s", length > 0 ? "/" : "", name);
  return length;
}

/* Forgets all that is in @node, and with @are_gone reports that. */
static void
drop_children (SkerrySyncIndex *self, Node *node, bool are_gone)
{
  node->marked = NULL;
  while (node->children != NULL)
    {
      Node *child = *(Node **) node->children;
      size_t length = push_name (self, child->name);

      drop_children (self, child, are_gone);
      if (are_gone && child->stamp != SKERRY_STAMP_ABSENT)
        self->report (self->path, &(SkerryFileState){ 0 });
      self->path[length] = '\0';
      unwatch (self, child);
      tdelete (child, &node->children, compare_names);
      free (child);
    }
}

static void
mark_for_listing (const void *entry, VISIT order, int depth)
{
  if (order == postorder || order == leaf)
    mark (*(Node *const *) entry, MARK_SELF | MARK_LIST);
}

static void
list (Node *node, int fd)
{
  static char buffer[32 * 1024] __attribute__ ((aligned (8)));
  ssize_t size;

  lseek (fd, 0, SEEK_SET);
  while ((size = getdents64 (fd, buffer, sizeof buffer)) > 0)
    for (ssize_t at = 0; at < size; at += ((struct dirent64 *) (buffer + at))->d_reclen)
      {
        const char *name = buffer + at + offsetof (struct dirent64, d_name);

        if (strcmp (name, ".") != 0 && strcmp (name, "..") != 0 && !skerry_draft_clean_up (fd, name))
          ensure_child (node, name);
      }
  twalk (node->children, mark_for_listing);
}

/* @node keeps its marks meanwhile, so that marking its children goes no further up. */
static void
visit_children (SkerrySyncIndex *self, Node *node, int fd)
{
  if (node->marks & MARK_LIST)
    {
      watch (self, node, fd);
      list (node, fd);
    }
  self->depth++;
  while (node->marked != NULL)
    {
      Node *child = node->marked;
      size_t length = push_name (self, child->name);

      node->marked = child->next;
      visit (self, child, fd);
      self->path[length] = '\0';
      child->marks = 0;
      if (child->stamp == SKERRY_STAMP_ABSENT)
        {
          tdelete (child, &node->children, compare_names);
          free (child);
        }
    }
  self->depth--;
}

/* Describes @node as it is now, and opens it if it is a folder to watch. */
static int
look (SkerrySyncIndex *self, Node *node, int folder, SkerryFileState *state)
{
  struct stat status;

  *state = (SkerryFileState){ 0 };
  if (fstatat (folder, node->name, &status, AT_SYMLINK_NOFOLLOW) != 0)
    {
      if (errno != ENOENT)
        *state = (SkerryFileState){ S_IFREG, SKERRY_FILE_UNREADABLE, .stamp = SKERRY_STAMP_UNKNOWN };
      return -1;
    }
  *state = skerry_file_state_from (&status);
  state->flags |= skerry_sync_index_classify (self, self->path, folder, node->name, status.st_mode);
  if (!S_ISDIR (status.st_mode) || state->flags == SKERRY_FILE_LEFT_OUT)
    return -1;

  bool has_room = self->depth < MAX_DEPTH && strlen (self->path) + 1 + NAME_MAX <= SKERRY_SYNC_MAX_PATH;
  int fd = has_room ? openat (folder, node->name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC) : -1;

  /* It went or was swapped just now, and an event will tell what came in its place. */
  if (fd < 0 && has_room && (errno == ENOENT || errno == ENOTDIR))
    *state = (SkerryFileState){ 0 };
  else if (fd < 0 && state->flags == 0)
    state->flags = SKERRY_FILE_UNREADABLE;
  if (fd >= 0 && fstat (fd, &status) == 0 && (status.st_ino != node->inode || state->flags != node->flags))
    node->marks |= MARK_LIST;
  node->inode = status.st_ino;
  return fd;
}

static void
visit (SkerrySyncIndex *self, Node *node, int folder)
{
  SkerryFileState state;
  int fd = look (self, node, folder, &state);
  bool is_touched = (node->marks & MARK_TOUCHED) && state.stamp != SKERRY_STAMP_ABSENT;

  /* What cannot be seen any more is not gone. */
  if (fd < 0 || state.flags != 0)
    drop_children (self, node, state.flags == 0 || (!S_ISDIR (state.mode) && state.flags != SKERRY_FILE_UNREADABLE));
  if (fd < 0)
    {
      unwatch (self, node);
      node->inode = 0;
    }
  if (state.stamp != node->stamp || state.flags != node->flags || is_touched)
    {
      node->stamp = state.stamp;
      node->flags = state.flags;
      state.flags |= is_touched ? SKERRY_FILE_TOUCHED : 0;
      self->report (self->path, &state);
    }
  if (fd < 0)
    return;

  /* The top of an opaque folder is watched too, since its marker may go, and a repository's HEAD may move. */
  if (node->flags == 0)
    visit_children (self, node, fd);
  else if (node->marks & MARK_LIST)
    watch (self, node, fd);
  close (fd);
}

static void
take_event (SkerrySyncIndex *self, const struct inotify_event *event)
{
  Node *node = find (&(Node){ .watch = event->wd }, &self->watched, compare_watches);

  self->has_overflowed |= (event->mask & (IN_Q_OVERFLOW | IN_UNMOUNT)) != 0;
  if (node == NULL)
    return;
  if (event->len == 0)
    {
      /* A new folder of the same name may get the inode of the old. */
      if (event->mask & IN_IGNORED)
        {
          unwatch (self, node);
          node->inode = 0;
        }
      mark (node, MARK_SELF);
    }
  else if (node->flags == SKERRY_FILE_REPOSITORY)
    mark (node, MARK_TOUCHED);
  else if (node->flags != 0)
    {
      if (is_marker (event->name))
        mark (node, MARK_SELF);
    }
  else if (strncmp (event->name, SKERRY_SYNC_DRAFT_PREFIX, strlen (SKERRY_SYNC_DRAFT_PREFIX)) != 0)
    /* Writing through a mapping need not change the stamp, but it ends with a close. */
    mark (ensure_child (node, event->name), event->mask & IN_CLOSE_WRITE ? MARK_TOUCHED : MARK_SELF);
}

bool
skerry_sync_index_take_events (SkerrySyncIndex *self)
{
  static char buffer[64 * 1024] __attribute__ ((aligned (8)));
  ssize_t size;

  /* The kernel queues 16384 events unless told otherwise. Stopping after more than that keeps a flood from holding this
   * up for good, and still takes all that happened before the call. */
  for (int i = 0; i < 1024 && self->inotify >= 0 && (size = read (self->inotify, buffer, sizeof buffer)) > 0; i++)
    for (ssize_t at = 0; at < size;)
      {
        const struct inotify_event *event = (const struct inotify_event *) (buffer + at);

        take_event (self, event);
        at += (ssize_t) (sizeof *event + event->len);
      }
  return self->top.marks != 0 || self->has_overflowed;
}

void
skerry_sync_index_update (SkerrySyncIndex *self)
{
  struct timespec start;
  struct timespec end;

  skerry_sync_index_take_events (self);
  if (self->has_overflowed || self->lacks_watches)
    mark (&self->top, MARK_LIST);
  self->has_overflowed = self->lacks_watches = false;

  clock_gettime (CLOCK_MONOTONIC, &start);
  visit_children (self, &self->top, self->root);
  self->top.marks = 0;
  clock_gettime (CLOCK_MONOTONIC, &end);
  self->scan_milliseconds = (int) ((end.tv_sec - start.tv_sec) * 1000 + (end.tv_nsec - start.tv_nsec) / 1000000);
}

void
skerry_sync_index_start (SkerrySyncIndex *self, SkerryFileFlags flags)
{
  self->watches_caches = (flags & SKERRY_WATCH_CACHES) != 0;
  drop_children (self, &self->top, false);
  if (self->inotify < 0)
    self->inotify = inotify_init1 (IN_NONBLOCK | IN_CLOEXEC);
  mark (&self->top, MARK_LIST);
  skerry_sync_index_update (self);
}

/* NULL if it lies in an opaque folder, or does not exist and is not to be made. */
static Node *
find_path (SkerrySyncIndex *self, const char *path, bool make)
{
  Node *node = &self->top;

  for (const char *rest = path; *rest != '\0' && node != NULL; rest += *rest == '/')
    {
      char name[NAME_MAX + 1];
      size_t length = strcspn (rest, "/");

      if (node->flags != 0)
        return NULL;
      snprintf (name, sizeof name, "%.*s", (int) length, rest);
      node = make ? ensure_child (node, name) : find (&(Node){ .name = name }, &node->children, compare_names);
      rest += length;
    }
  return node;
}

void
skerry_sync_index_note (SkerrySyncIndex *self, const char *path, uint64_t stamp)
{
  Node *node = find_path (self, path, true);

  if (node == NULL)
    return;
  node->stamp = stamp;
  /* A new folder has to be watched, and a program may have changed it already. */
  mark (node, MARK_SELF);
}

void
skerry_sync_index_note_seen (SkerrySyncIndex *self, const char *path, uint64_t stamp)
{
  const Node *node = find_path (self, path, false);

  if (stamp != (node != NULL ? node->stamp : SKERRY_STAMP_ABSENT))
    skerry_sync_index_note (self, path, SKERRY_STAMP_UNKNOWN);
}

int
skerry_sync_index_get_fd (SkerrySyncIndex *self)
{
  return self->inotify;
}

int
skerry_sync_index_get_interval (SkerrySyncIndex *self)
{
  return self->lacks_watches ? SHORTEST_INTERVAL + SCAN_SHARE * self->scan_milliseconds : -1;
}
