#pragma once

#include <gio/gio.h>

/* Secrets in the user's keyring, by owner and name. An owner is a sandbox's ID or one of the two below. A secret that
 * was read or written stays in memory, so a keyring that locks later does not stop an unattended agent. A locked or
 * missing keyring is SKERRY_ERROR_KEYRING.
 *
 * The service owns it. Every function may be called from any thread. */
#define SKERRY_TYPE_KEYRING (skerry_keyring_get_type ())
G_DECLARE_FINAL_TYPE (SkerryKeyring, skerry_keyring, SKERRY, KEYRING, GObject)

/* The owner of keys that are offered again for the next sandbox. */
#define SKERRY_KEYRING_SAVED "saved"
/* The owner of all sensitive variables and files. */
#define SKERRY_KEYRING_ENV "supplies"

SkerryKeyring *skerry_keyring_new (void);

/* Blocks. A secret that does not exist gives NULL and no error. */
char *skerry_keyring_lookup (SkerryKeyring *self, const char *owner, const char *name, GCancellable *cancellable,
                             GError **error);
/* Blocks. */
gboolean skerry_keyring_save (SkerryKeyring *self, const char *owner, const char *name, const char *secret,
                              GCancellable *cancellable, GError **error);
/* Blocks. The names of the owner's secrets, in order. */
GStrv skerry_keyring_list (SkerryKeyring *self, const char *owner, GCancellable *cancellable, GError **error);
/* Blocks. A NULL @name forgets all of the owner's. It fails on a locked keyring rather than ask for the password. */
gboolean skerry_keyring_forget (SkerryKeyring *self, const char *owner, const char *name, GError **error);

/* Holds a secret until Skerry quits, without the keyring. */
void skerry_keyring_hold (SkerryKeyring *self, const char *owner, const char *name, const char *secret);

void skerry_keyring_lookup_async (SkerryKeyring *self, const char *owner, const char *name, GCancellable *cancellable,
                                  GAsyncReadyCallback callback, gpointer user_data);
char *skerry_keyring_lookup_finish (SkerryKeyring *self, GAsyncResult *result, GError **error);
