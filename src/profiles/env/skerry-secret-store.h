#pragma once

#include "profiles/env/skerry-resolved-env.h"
#include "store/skerry-keyring.h"
#include "store/skerry-store.h"

/* The kinds of record that have "variables" and "files". */
#define SKERRY_RECORD_PROFILE "profile"
#define SKERRY_RECORD_ENV_SET "supplies"

/* Keeps the values of sensitive variables and files in the keyring. A keyring item is never overwritten: a new value
 * gets a new key, and the old one stays until no record names it. So a single write to the store switches to the new
 * value, and a crash before that write leaves the old one.
 *
 * A holder, such as a job or a sandbox, has a record of the keys that it was given, so that its output can be masked
 * even after the values have changed.
 *
 * SkerryProfileRecords owns it and calls it from workers, with its lock held for all but resolve and lookup. */
typedef struct _SkerrySecretStore SkerrySecretStore;

/* On the main thread. */
SkerrySecretStore *skerry_secret_store_new (SkerryStore *store, SkerryKeyring *keyring);
void skerry_secret_store_free (SkerrySecretStore *self);

/* Blocks. Moves the new secrets of @env_set to the keyring. An item whose value is the same as in @before keeps its
 * key. */
gboolean skerry_secret_store_store (SkerrySecretStore *self, SkerryEnvSet *env_set, SkerryEnvSet *before,
                                    GError **error);
/* Blocks. Deletes the secrets that no record names any more. What the keyring refuses now is tried again next time. It
 * keeps every secret that an unreadable record, or one lost with a damaged database, may have named. */
void skerry_secret_store_sweep (SkerrySecretStore *self);

/* Blocks. Reads the values of @env_set. */
SkerryResolvedEnv *skerry_secret_store_resolve (SkerrySecretStore *self, SkerryEnvSet *env_set,
                                                GCancellable *cancellable, GError **error);

/* Blocks. Adds the secrets of @env_set to what @holder holds. */
gboolean skerry_secret_store_hold (SkerrySecretStore *self, const char *holder, SkerryEnvSet *env_set, GError **error);
/* Blocks. Reads the values that @holder holds. */
SkerrySecrets *skerry_secret_store_lookup (SkerrySecretStore *self, const char *holder, GCancellable *cancellable,
                                           GError **error);
/* Blocks. Lets go of what @holder holds. */
void skerry_secret_store_release (SkerrySecretStore *self, const char *holder);
