#pragma once

#include "base/skerry-masker.h"

/* Hides secrets in the string values of a JSON stream, however they are escaped, and leaves the document valid: member
 * names, numbers and syntax are never changed. From the first byte that cannot be JSON, the rest is masked as plain
 * text. Its memory does not grow with the stream, and the result does not depend on how the stream is cut. It belongs
 * to whoever reads the stream, and is used on one thread at a time. */
typedef struct _SkerryJsonMasker SkerryJsonMasker;

/* How a member's value is treated. The elements of an array are treated like the array. */
typedef enum
{
  SKERRY_JSON_TEXT,     /* A string is masked. The rule is asked about the members of an object. */
  SKERRY_JSON_LABEL,    /* The same, but a string is kept, since a program must recognise it. */
  SKERRY_JSON_ADDRESS,  /* Like text, but a data: URL in base64 is kept. */
  SKERRY_JSON_CONTENT,  /* Every string in it is masked, at any depth. */
  SKERRY_JSON_DOCUMENT, /* Like content, but a string holds JSON itself, which must stay valid too. */
  SKERRY_JSON_SCHEMA,   /* Every string in it is kept, but for those of members named "description". */
  SKERRY_JSON_VERBATIM, /* Every string in it is kept. */
} SkerryJsonRole;

/* The role of @member. @type is the value of its object's member "type" if that came earlier, else "". Both are ""
 * too if they are longer than any that a protocol uses. @is_top tells that the object is the document itself. */
typedef SkerryJsonRole (*SkerryJsonRule) (const char *member, const char *type, gboolean is_top);

/* @secrets come from skerry_secrets_new_for_conversation(). Without a @rule, every string is masked. */
SkerryJsonMasker *skerry_json_masker_new (SkerrySecrets *secrets, SkerryJsonRule rule);
void skerry_json_masker_free (SkerryJsonMasker *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryJsonMasker, skerry_json_masker_free)

/* Like skerry_masker_filter(). After @is_last it takes a new stream. */
void skerry_json_masker_filter (SkerryJsonMasker *self, const guint8 **data, gsize *length, gboolean is_last);
