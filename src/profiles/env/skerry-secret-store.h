#pragma once

#include "profiles/env/skerry-env-set-private.h"
#include "store/skerry-keyring.h"
#include "store/skerry-store.h"

/* The kinds of record that have "variables" and "files". */
#define SKERRY_RECORD_PROFILE "profile"
#define SKERRY_RECORD_ENV_SET "supplies"

/* Sensitive values in the keyring. An item is never overwritten: a new value gets a new key, and the old one stays
 * until no record and no holder names it. So one write to the store switches to a new value, or a crash does not.
 *
 * Everything here blocks. All but opening and recalling change records, and need the caller's lock. */
typedef struct
{
  SkerryStore *store;
  SkerryKeyring *keyring;
} SkerrySecretStore;

/* Moves the new secrets of @supplies to the keyring. One that equals its namesake in @before keeps that key. */
gboolean skerry_secret_store_store (const SkerrySecretStore *self, SkerryEnvSet *env_set, SkerryEnvSet *before,
                                    GError **error);
/* Deletes the secrets that nothing names any more. What the keyring refuses now is tried again next time. */
void skerry_secret_store_sweep (const SkerrySecretStore *self);

SkerryResolvedEnv *skerry_secret_store_open (const SkerrySecretStore *self, SkerryEnvSet *env_set,
                                             GCancellable *cancellable, GError **error);

gboolean skerry_secret_store_hold (const SkerrySecretStore *self, const char *holder, SkerryEnvSet *env_set,
                                   GError **error);
SkerrySecrets *skerry_secret_store_lookup (const SkerrySecretStore *self, const char *holder, GCancellable *cancellable,
                                           GError **error);
void skerry_secret_store_release (const SkerrySecretStore *self, const char *holder);
