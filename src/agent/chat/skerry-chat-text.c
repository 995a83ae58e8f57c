#include "agent/chat/skerry-chat-text.h"

#define MAX_ID 128

char *
skerry_chat_clip (const char *text, gsize limit)
{
  if (text == NULL || strnlen (text, limit + 1) <= limit)
    return g_strdup (text);

  const char *end;

  g_utf8_validate_len (text, limit, &end);
  return g_strdup_printf ("%.*s…", (int) (end - text), text);
}

gboolean
skerry_chat_id_is_valid (const char *id)
{
  if (id == NULL || !g_ascii_isalnum (*id))
    return FALSE;

  gsize length = strspn (id, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-");

  return id[length] == '\0' && length <= MAX_ID;
}
