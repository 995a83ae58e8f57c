#include "config.h"

#include <glib/gi18n.h>

#include "base/formats/skerry-formats.h"
#include "base/skerry-error.h"
#include "base/skerry-json.h"

/* The last character of the string that starts at @quote. */
static char *
skip_string (char *quote)
{
  char *c = quote;

  while (c[1] != '\0' && *++c != '"')
    c += *c == '\\' && c[1] != '\0';
  return c;
}

/* Line ends stay, so that the parser's errors name the right line. */
static void
blank (char *start, const char *end)
{
  for (char *c = start; c < end; c++)
    *c = *c == '\n' ? '\n' : ' ';
}

JsonNode *
skerry_jsonc_parse (const char *text, GError **error)
{
  g_autofree char *json = g_strdup (text);
  char *comma = NULL; /* One that only white space and comments have followed. */

  for (char *c = json; *c != '\0'; c++)
    if (c[0] == '/' && c[1] == '/')
      blank (c, strchrnul (c, '\n'));
    else if (c[0] == '/' && c[1] == '*')
      {
        const char *end = strstr (c + 2, "*/");

        if (end == NULL)
          {
            skerry_fail (error, SKERRY_ERROR_INVALID, _ ("Not valid JSON: %s"), _ ("a comment does not end"));
            return NULL;
          }
        blank (c, end + 2);
      }
    else if (!g_ascii_isspace (*c))
      {
        if (comma != NULL && (*c == '}' || *c == ']'))
          *comma = ' ';
        comma = *c == ',' ? c : NULL;
        c = *c == '"' ? skip_string (c) : c;
      }

  return skerry_json_parse (json, -1, error);
}
