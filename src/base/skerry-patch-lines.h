#pragma once

#include <glib.h>

/* A unified diff as numbered lines. The text is untrusted and may be cut short, lack its headers or have wrong counts,
 * as one that a model wrote does. No line that could be content is ever left out. */

typedef enum
{
  SKERRY_PATCH_FILE, /* Its text is the file's path. */
  SKERRY_PATCH_HUNK, /* Its text is what follows the ranges, mostly the enclosing function. */
  SKERRY_PATCH_CONTEXT,
  SKERRY_PATCH_ADDED,
  SKERRY_PATCH_REMOVED,
  SKERRY_PATCH_NO_NEWLINE, /* The line before ends its file without one. */
  SKERRY_PATCH_OTHER,      /* Such as "Binary files differ". */
} SkerryPatchKind;

typedef struct
{
  SkerryPatchKind kind;
  const char *text; /* Points into the patch, after the sign. It has no line ending, and no NUL at its end. */
  guint length;
  guint old_number; /* From 1; 0 if it is not on that side, or if the patch does not say. */
  guint new_number;
  guint partner; /* The index of the line that replaces this one or that it replaces, or else its own. */
  gboolean ends_in_return;
} SkerryPatchLine;

/* An array of at most @most SkerryPatchLine, which point into @patch. @omitted gets the number of lines beyond that. */
GArray *skerry_patch_lines_parse (const char *patch, guint most, guint *omitted);
