#pragma once

#include "gateway/tokens/skerry-token.h"

/* A token with its value, on its way to the keyring: as the user gave it, or as it was found in a project. It never
 * changes, so any thread may use it. */
typedef struct
{
  SkerryToken *token;
  char *value;
  char *found_in; /* The file, relative to the project if it is in there. NULL if the user gave it. */
} SkerryCredential;

/* @value is as people paste it. Fails with SKERRY_ERROR_INVALID. */
SkerryCredential *skerry_credential_new (SkerryToken *token, const char *value, const char *found_in, GError **error);
SkerryCredential *skerry_credential_ref (SkerryCredential *self);
void skerry_credential_unref (SkerryCredential *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryCredential, skerry_credential_unref)

/* A list of them, with one for each address. */
GPtrArray *skerry_credentials_new (void);
/* @self may be NULL, which gives an empty list. */
GPtrArray *skerry_credentials_copy (GPtrArray *self);
/* Adds a reference to @credential, in place of one with its address. */
void skerry_credentials_put (GPtrArray *self, SkerryCredential *credential);
/* NULL if none has that canonical @address. */
SkerryCredential *skerry_credentials_find (GPtrArray *self, const char *address);
