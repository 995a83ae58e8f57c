#pragma once

#include <json-glib/json-glib.h>

typedef enum
{
  SKERRY_MOUNT_PATH,   /* A folder or file of the runtime's machine. */
  SKERRY_MOUNT_VOLUME, /* Storage that the runtime keeps under a name. */
} SkerryMountKind;

/* Something that appears in a container's file system. A list of mounts is a GPtrArray that owns them. */
typedef struct
{
  SkerryMountKind kind;
  char *source;
  char *target;
  gboolean read_only;
} SkerryMount;

GPtrArray *skerry_mounts_new (void);
void skerry_mounts_add (GPtrArray *mounts, SkerryMountKind kind, const char *source, const char *target,
                        gboolean read_only);
void skerry_mounts_add_all (GPtrArray *mounts, GPtrArray *others);
gboolean skerry_mounts_equal (GPtrArray *a, GPtrArray *b);
/* Whether any is a folder or file of the runtime's machine. */
gboolean skerry_mounts_have_path (GPtrArray *mounts);

/* The stored form on every runtime, a list of {"Type", "Source", "Target", "ReadOnly"}. It is also in containers'
 * labels, which no migration can change. No engine is sent it. @list may be NULL. */
JsonArray *skerry_mounts_to_json (GPtrArray *mounts);
GPtrArray *skerry_mounts_from_json (JsonArray *list);
