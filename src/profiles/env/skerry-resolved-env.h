#pragma once

#include "base/skerry-masker.h"
#include "base/skerry-paths.h"
#include "profiles/env/skerry-env-set.h"
#include "runtime/skerry-tar.h"

/* A script for sh that exports the variables. It belongs to the sandbox's user, with mode 600. */
#define SKERRY_VARIABLES_PATH SKERRY_SANDBOX_FILES "/variables"

/* The variables and files that one sandbox gets, with their values, secrets included. It never changes, so any thread
 * may hold a reference. */
typedef struct _SkerryResolvedEnv SkerryResolvedEnv;

/* @values has a GBytes for each item of skerry_env_set_dup_all(). A reference to it is kept. */
SkerryResolvedEnv *skerry_resolved_env_new (SkerryEnvSet *env_set, GPtrArray *values);
SkerryResolvedEnv *skerry_resolved_env_ref (SkerryResolvedEnv *self);
void skerry_resolved_env_unref (SkerryResolvedEnv *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryResolvedEnv, skerry_resolved_env_unref)

/* Changes whenever a name, mode or value does. No secret goes into it, so it may be a label. "" for an empty set. */
const char *skerry_resolved_env_get_fingerprint (SkerryResolvedEnv *self);
SkerrySecrets *skerry_resolved_env_get_secrets (SkerryResolvedEnv *self);

/* NAME=value for each variable. */
const char *const *skerry_resolved_env_get_environment (SkerryResolvedEnv *self);
/* What goes to SKERRY_VARIABLES_PATH. */
GBytes *skerry_resolved_env_get_script (SkerryResolvedEnv *self);
/* The files alone, with absolute paths. */
const SkerryTarEntry *skerry_resolved_env_get_files (SkerryResolvedEnv *self, gsize *n_files);

/* Appends to an array of SkerryTarEntry what a new container needs unpacked at /: the script (even an empty one), the
 * files, and the folders above those that lie in the sandbox's home. The entries point into @self. */
void skerry_resolved_env_append_entries (SkerryResolvedEnv *self, GArray *entries, guint uid, guint gid);
