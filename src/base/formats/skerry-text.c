#include "base/formats/skerry-formats.h"

/* PowerShell writes UTF-16, and Notepad a byte order mark. */
char *
skerry_text_decode (GBytes *content)
{
  gsize size;
  const char *data = g_bytes_get_data (content, &size);
  gboolean is_wide = size >= 2 && (memcmp (data, "\xff\xfe", 2) == 0 || memcmp (data, "\xfe\xff", 2) == 0);
  g_autofree char *converted = is_wide ? g_convert (data, (gssize) size, "UTF-8", "UTF-16", NULL, NULL, NULL) : NULL;
  g_autofree char *valid =
      converted != NULL ? g_steal_pointer (&converted) : g_utf8_make_valid (data ?: "", (gssize) size);
  GString *text = g_string_sized_new (size);

  for (const char *c = valid; *c != '\0'; c++)
    if (strncmp (c, "\xef\xbb\xbf", 3) == 0)
      c += 2;
    else if (*c != '\r' || c[1] != '\n')
      g_string_append_c (text, *c == '\r' ? '\n' : *c);
  return g_string_free (text, FALSE);
}
