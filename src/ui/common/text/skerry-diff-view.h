#pragma once

#include <gtk/gtk.h>

/* A unified diff to review: old and new line numbers, each file's syntax colours, changed words marked and long lines
 * wrapped. Put it straight into a GtkScrolledWindow; if that does not scroll, it is as tall as its text. A long diff
 * arrives over several frames, and is coloured only where it has been in view. */
#define SKERRY_TYPE_DIFF_VIEW (skerry_diff_view_get_type ())
G_DECLARE_FINAL_TYPE (SkerryDiffView, skerry_diff_view, SKERRY, DIFF_VIEW, GtkTextView)

/* @patch is untrusted UTF-8, or NULL. The lines before its first difference from the last one stay as they are. @path
 * names the file of a patch that has no header, and may be NULL. */
void skerry_diff_view_set_patch (SkerryDiffView *self, const char *patch, const char *path);
const char *skerry_diff_view_get_patch (SkerryDiffView *self);
