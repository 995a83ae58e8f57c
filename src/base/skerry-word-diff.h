#pragma once

#include <glib.h>

/* In bytes, from @start to before @end. It never splits a character of UTF-8. */
typedef struct
{
  guint start;
  guint end;
} SkerryTextRange;

/* Adds to @removed and @added the SkerryTextRange in which two versions of a line differ, by whole words and in order.
 * It adds none if they have so little in common that marks would not help. */
void skerry_word_diff (const char *before, const char *after, GArray *removed, GArray *added);
