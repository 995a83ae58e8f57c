#pragma once

#include <gtk/gtk.h>

#include "base/skerry-patch-lines.h"

/* The text of a SkerryDiffView: a line for each SkerryPatchLine, in which content starts with its sign. Putting lines
 * in and colouring them take time, so both are done in steps that the view asks for.
 *
 * The view gives the looks to the tags "sign", "file", "aside", "added-word" and "removed-word". */
#define SKERRY_TYPE_DIFF_BUFFER (skerry_diff_buffer_get_type ())
G_DECLARE_FINAL_TYPE (SkerryDiffBuffer, skerry_diff_buffer, SKERRY, DIFF_BUFFER, GtkTextBuffer)

/* Keeps the lines up to the first that differs. @patch is UTF-8. @path, which may be NULL, gives the language of lines
 * that come before any file's header. */
void skerry_diff_buffer_set_patch (SkerryDiffBuffer *self, const char *patch, const char *path);
const char *skerry_diff_buffer_get_patch (SkerryDiffBuffer *self);
/* NULL past the lines that are in the buffer so far. */
const SkerryPatchLine *skerry_diff_buffer_get_line (SkerryDiffBuffer *self, guint index);
/* The highest line number on the old side (0) or the new one (1), or 0 if it has none. */
guint skerry_diff_buffer_get_last_number (SkerryDiffBuffer *self, guint side);

/* Each takes a step of a millisecond or two, or returns FALSE if there is nothing to do. */
gboolean skerry_diff_buffer_fill (SkerryDiffBuffer *self);
gboolean skerry_diff_buffer_paint (SkerryDiffBuffer *self, guint first_line, guint last_line);
/* Has the lines painted again, after the style has changed. */
void skerry_diff_buffer_forget_colors (SkerryDiffBuffer *self);

/* The selected text without signs. */
char *skerry_diff_buffer_dup_selection (SkerryDiffBuffer *self);
