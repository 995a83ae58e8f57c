#pragma once

#include <adwaita.h>

/* Highlighted code to read and select. It is as tall as its text and scrolls sideways, so it belongs in something that
 * scrolls up and down; with "scrolls" set it does that itself, which suits a long text. A diff is shown by a
 * SkerryDiffView, which wraps its lines.
 * Properties: "text", "language", "label" (its accessible name) and "scrolls". */
#define SKERRY_TYPE_CODE_VIEW (skerry_code_view_get_type ())
G_DECLARE_FINAL_TYPE (SkerryCodeView, skerry_code_view, SKERRY, CODE_VIEW, AdwBin)

/* @text is UTF-8. When it only extends the text shown, only the addition is laid out. */
void skerry_code_view_set_text (SkerryCodeView *self, const char *text);
char *skerry_code_view_dup_text (SkerryCodeView *self);
/* A name as on a Markdown fence ("python", "js", "diff", "dockerfile"), a file's name, or NULL. */
void skerry_code_view_set_language (SkerryCodeView *self, const char *name);
