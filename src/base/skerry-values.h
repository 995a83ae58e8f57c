#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Values as people type them. A wrong one is SKERRY_ERROR_INVALID. */

#define SKERRY_MAX_LIST_LENGTH 256
#define SKERRY_MAX_NAME_LENGTH 64

/* `4`, `1.5g`, `2Gi` or `512 MB` as bytes. Without a unit it is GiB. */
gboolean skerry_parse_memory (const char *text, guint64 *bytes, GError **error);

/* NULL if @text is not base64, which GLib's decoder would not notice. */
GBytes *skerry_parse_base64 (const char *text);

gboolean skerry_is_image_name (const char *text);

/* A valid name for a sandbox that resembles @text. */
char *skerry_name_suggest (const char *text);

typedef char *(*SkerryWordParser) (const char *word, GError **error);

/* Splits what people part with commas or white space, and leaves each parsed word once, in order. */
gboolean skerry_tidy_words (GStrv *list, SkerryWordParser parse, GError **error);
char *skerry_parse_package (const char *word, GError **error);

/* Frees what @field holds, and gives it @value. */
void skerry_take_string (char **field, char *value);

/* Orders an array of strings, for g_ptr_array_sort() and bsearch(). */
int skerry_compare_strings (gconstpointer a, gconstpointer b);

G_END_DECLS
