#include "workspace/checkpoints/skerry-files.h"

char *
skerry_path_to_label (const char *path)
{
  GString *label = g_string_new (NULL);

  while (*path != '\0')
    {
      gunichar character = g_utf8_get_char_validated (path, -1);
      gboolean valid = g_unichar_validate (character);
      const char *next = valid ? g_utf8_next_char (path) : path + 1;

      if (!valid || g_unichar_iscntrl (character))
        for (; path < next; path++)
          g_string_append_printf (label, "\\x%02x", (guchar) *path);
      else if ((character >= 0x2028 && character <= 0x202e) || (character >= 0x2066 && character <= 0x2069))
        g_string_append_printf (label, "\\u%04x", character);
      else
        g_string_append_len (label, path, next - path);
      path = next;
    }
  return g_string_free (label, FALSE);
}
