#pragma once

#include <adwaita.h>

/* A live log in plain text. It scrolls by itself, follows its end, and keeps only the newest text.
 * Property "label": its accessible name. */
#define SKERRY_TYPE_CONSOLE (skerry_console_get_type ())
G_DECLARE_FINAL_TYPE (SkerryConsole, skerry_console, SKERRY, CONSOLE, AdwBin)

/* @text is UTF-8, and need not be whole lines. */
void skerry_console_append (SkerryConsole *self, const char *text);
void skerry_console_clear (SkerryConsole *self);
char *skerry_console_dup_text (SkerryConsole *self);
