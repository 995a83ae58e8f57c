#pragma once

#include "base/skerry-paths.h"
#include "engine/skerry-tar.h"
#include "profiles/supplies/skerry-masker.h"

/* A script for sh that exports the variables. It belongs to the sandbox's user, with mode 600. */
#define SKERRY_VARIABLES_PATH SKERRY_SANDBOX_FILES "/variables"

/* The variables and files that one sandbox gets, with their values. It never changes, so any thread may hold it. */
typedef struct _SkerryProvisions SkerryProvisions;

SkerryProvisions *skerry_provisions_ref (SkerryProvisions *self);
void skerry_provisions_unref (SkerryProvisions *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryProvisions, skerry_provisions_unref)

/* Changes whenever a name, mode or value does. No secret goes into it, so it may be a label. "" for an empty set. */
const char *skerry_provisions_get_fingerprint (SkerryProvisions *self);
SkerrySecrets *skerry_provisions_get_secrets (SkerryProvisions *self);

/* NAME=value for each variable. */
const char *const *skerry_provisions_get_environment (SkerryProvisions *self);
/* What goes to SKERRY_VARIABLES_PATH. */
GBytes *skerry_provisions_get_script (SkerryProvisions *self);
/* The files alone, with absolute paths. */
const SkerryTarEntry *skerry_provisions_get_files (SkerryProvisions *self, gsize *n_files);

/* Appends to an array of SkerryTarEntry what a new container needs unpacked at /: the script (even an empty one), the
 * files, and the folders above those that lie in the sandbox's home. The entries point into @self. */
void skerry_provisions_append_entries (SkerryProvisions *self, GArray *entries, guint uid, guint gid);
