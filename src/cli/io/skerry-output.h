#pragma once

#include <json-glib/json-glib.h>
#include <stdio.h>

/* Whatever a container or an agent wrote is printed through these, so that it cannot command the terminal. */

typedef enum
{
  SKERRY_STYLE_PLAIN = 0,
  SKERRY_STYLE_BOLD = 1,
  SKERRY_STYLE_DIM = 2,
  SKERRY_STYLE_RED = 31,
  SKERRY_STYLE_GREEN = 32,
  SKERRY_STYLE_YELLOW = 33,
  SKERRY_STYLE_CYAN = 36,
} SkerryStyle;

/* Valid UTF-8 in which control characters are spelled out, as in `\x1b`. Line ends and tabs stay, unless @one_line. */
char *skerry_make_printable (const char *text, gboolean one_line);

void skerry_print (FILE *stream, const char *format, ...) G_GNUC_PRINTF (2, 3);
/* The style applies only on a terminal, and unless NO_COLOR is set. */
void skerry_print_styled (FILE *stream, SkerryStyle style, const char *format, ...) G_GNUC_PRINTF (3, 4);
void skerry_print_json (FILE *stream, JsonNode *node, gboolean pretty);

gboolean skerry_is_terminal (FILE *stream);
/* Cuts @text to what fits in @columns. */
void skerry_fit_to_width (char *text, guint columns);
/* An ISO 8601 time as skerry_format_moment() and skerry_format_exact_moment() write it. */
char *skerry_format_time (const char *iso_time);
char *skerry_format_exact_time (const char *iso_time);
/* As "2026-12-25 14:03:59" in local time, since scripts sort and merge logs by it. */
char *skerry_format_timestamp (const char *iso_time);

/* Rows of @n_columns cells each, printed in aligned columns. A NULL cell is empty. */
typedef struct _SkerryTable SkerryTable;

SkerryTable *skerry_table_new (guint n_columns);
void skerry_table_add (SkerryTable *self, SkerryStyle style, const char *cell);
void skerry_table_add_headings (SkerryTable *self, const char *first, ...) G_GNUC_NULL_TERMINATED;
/* Also frees it. */
void skerry_table_print (SkerryTable *self);
