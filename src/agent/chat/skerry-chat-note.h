#pragma once

/* A note is something that Skerry tells the agent. Agents take only prompts, so it travels as a marked block at the end
 * of one, or alone. The mark tells the model, and later the chat, that these are not the user's words. Any thread may
 * use these functions. */

#include <glib.h>

/* @note is for the model, so it is in English. Nothing in it can end the block or begin another. */
void skerry_chat_note_append (GString *prompt, const char *note);
/* Returns the user's own words in @prompt. @notes gets the notes after them, as paragraphs, or NULL if there is none.
 */
char *skerry_chat_note_split (const char *prompt, char **notes);
