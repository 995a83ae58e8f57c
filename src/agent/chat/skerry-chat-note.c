#include "agent/chat/skerry-chat-note.h"

#include <string.h>

/* Coding agents tell their models that this tag holds remarks of the program around them. */
#define OPENING "<system-reminder>\nFrom Skerry, which runs this sandbox, and not from the user:\n"
#define CLOSING "\n</system-reminder>"
#define GAP "\n\n"

void
skerry_chat_note_append (GString *prompt, const char *note)
{
  g_autoptr (GString) harmless = g_string_new (note);

  g_string_replace (harmless, "<", "‹", 0);
  g_string_append_printf (prompt, "%s" OPENING "%s" CLOSING, prompt->len > 0 ? GAP : "", harmless->str);
}

static gboolean
ends_with (const char *text, gsize length, const char *suffix)
{
  return length >= strlen (suffix) && memcmp (text + length - strlen (suffix), suffix, strlen (suffix)) == 0;
}

/* Takes a block off the first @length bytes of @prompt and returns its note, or NULL if they do not end with one. */
static char *
take_last (const char *prompt, gsize *length)
{
  if (!ends_with (prompt, *length, CLOSING))
    return NULL;

  const char *end = prompt + *length - strlen (CLOSING);
  const char *start = g_strrstr_len (prompt, end - prompt, "<");

  if (start == NULL || end - start < (gssize) strlen (OPENING) || strncmp (start, OPENING, strlen (OPENING)) != 0)
    return NULL;

  *length = start - prompt;
  if (ends_with (prompt, *length, GAP))
    *length -= strlen (GAP);
  start += strlen (OPENING);
  return g_strndup (start, end - start);
}

char *
skerry_chat_note_split (const char *prompt, char **notes)
{
  g_autoptr (GPtrArray) found = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GString) joined = g_string_new (NULL);
  gsize length = strlen (prompt);
  char *note;

  while ((note = take_last (prompt, &length)) != NULL)
    g_ptr_array_add (found, note);
  for (guint i = found->len; i > 0; i--)
    g_string_append_printf (joined, "%s%s", (char *) found->pdata[i - 1], i > 1 ? GAP : "");
  if (notes != NULL)
    *notes = found->len > 0 ? g_strdup (joined->str) : NULL;
  return g_strndup (prompt, length);
}
