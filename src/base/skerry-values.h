#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Values as people type them. A wrong one is SKERRY_ERROR_INVALID. */

#define SKERRY_MAX_LIST_LENGTH 256
#define SKERRY_MAX_NAME_LENGTH 64

/* `4`, `1.5g`, `2Gi` or `512 MB` as bytes. */
gboolean skerry_parse_memory (const char *text, guint64 *bytes, GError **error);
/* A number without a unit, as bytes: 4 is GiB, 512 is MiB, and over 1048576 is bytes already. */
guint64 skerry_memory_from_number (double number);

/* Without the white space and invisible characters around it. NULL if nothing is left, or @text is NULL. */
char *skerry_trim_pasted (const char *text);
/* The same for a key or an address, and also without what stands around one in a script or a configuration file:
 * quotes, `NAME=`, `export NAME=`, `"apiKey":` and `Bearer`. */
char *skerry_unwrap_pasted (const char *text);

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
