#pragma once

#include <glib.h>

/* Values to hide. Once a masker uses it, it must not change, and threads may share it. */
typedef struct _SkerrySecrets SkerrySecrets;

SkerrySecrets *skerry_secrets_new (void);
SkerrySecrets *skerry_secrets_ref (SkerrySecrets *self);
void skerry_secrets_unref (SkerrySecrets *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerrySecrets, skerry_secrets_unref)

/* @value will read [secret:NAME]. So will each of its lines that has 16 characters or more. */
void skerry_secrets_add (SkerrySecrets *self, const char *name, GBytes *value);
gboolean skerry_secrets_is_empty (SkerrySecrets *self);
/* A whole text at once. */
char *skerry_secrets_mask_text (SkerrySecrets *self, const char *text);

/* Hides secrets in one stream. The result does not depend on how the stream is cut. It belongs to whoever reads the
 * stream, and is used on one thread at a time. */
typedef struct _SkerryMasker SkerryMasker;

/* Replaces each of @secrets with its label. */
SkerryMasker *skerry_masker_new (SkerrySecrets *secrets);
/* Overwrites exactly @secret, which is not empty, with as many asterisks, so that an HTTP Content-Length stays right.
 */
SkerryMasker *skerry_masker_new_same_length (const char *secret);
void skerry_masker_free (SkerryMasker *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryMasker, skerry_masker_free)

/* Replaces @data and @length with what may be passed on now, valid until the next call. An end that could be the start
 * of a secret is held back, unless @is_last. With no secrets it copies nothing. */
void skerry_masker_filter (SkerryMasker *self, const guint8 **data, gsize *length, gboolean is_last);
