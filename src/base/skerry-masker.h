#pragma once

#include <glib.h>

/* Values to hide. Once a masker uses it, it must not change, and threads may share it. */
typedef struct _SkerrySecrets SkerrySecrets;

SkerrySecrets *skerry_secrets_new (void);
SkerrySecrets *skerry_secrets_ref (SkerrySecrets *self);
void skerry_secrets_unref (SkerrySecrets *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerrySecrets, skerry_secrets_unref)

/* @value will read [secret:NAME], also when it is escaped for JSON once or twice, or when its lines are numbered or
 * marked as in a diff. So will each of its lines that has 16 characters or more. */
void skerry_secrets_add (SkerrySecrets *self, const char *name, GBytes *value);
gboolean skerry_secrets_is_empty (SkerrySecrets *self);
/* A whole text at once. */
char *skerry_secrets_mask_text (SkerrySecrets *self, const char *text);
/* The same for a text that is still growing: an end that could be the start of a secret is left out. */
char *skerry_secrets_mask_unfinished_text (SkerrySecrets *self, const char *text);
/* The same for the unified diff of one file. Its headers stay readable, and an added line that really contains a
 * label is followed by a line that says so. */
char *skerry_secrets_mask_patch (SkerrySecrets *self, const char *patch);

/* The secrets of @all, for text that a model reads and writes, or source code:
 *
 * - A value such as "1" or "true" is hidden only after "NAME=". Hidden everywhere, it would garble the code that the
 *   model edits, and be easy to tell from where it is missing.
 * - Masking a text again changes nothing, even if a label contains a secret.
 * - Valid UTF-8 stays valid. A binary value is matched as it reads with U+FFFD for its invalid bytes. */
SkerrySecrets *skerry_secrets_new_for_conversation (SkerrySecrets *all);

/* Hides secrets in one stream. The result does not depend on how the stream is cut. It belongs to whoever reads the
 * stream, and is used on one thread at a time. */
typedef struct _SkerryMasker SkerryMasker;

/* Replaces each of @secrets with its label. */
SkerryMasker *skerry_masker_new (SkerrySecrets *secrets);
/* Overwrites exactly @secret, which is not empty, with as many asterisks, so that an HTTP Content-Length stays right.
 */
SkerryMasker *skerry_masker_new_same_length (const char *secret);
SkerryMasker *skerry_masker_new_same_lengths (const char *const *secrets);
void skerry_masker_free (SkerryMasker *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryMasker, skerry_masker_free)

/* Replaces @data and @length with what may be passed on now, valid until the next call. An end that could be the start
 * of a secret is held back, unless @is_last. With no secrets it copies nothing. */
void skerry_masker_filter (SkerryMasker *self, const guint8 **data, gsize *length, gboolean is_last);
