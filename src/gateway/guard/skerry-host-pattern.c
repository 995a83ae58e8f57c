#include "config.h"

#include "gateway/guard/skerry-host-pattern.h"

#include "base/skerry-error.h"
#include "gateway/guard/skerry-address.h"

#include <glib/gi18n.h>

#define MAX_TYPED_LENGTH 2048
#define MAX_NAME_LENGTH 253
#define MAX_LABEL_LENGTH 63
#define WILDCARD "*."

static gboolean
is_name (const char *name)
{
  g_auto (GStrv) labels = g_strsplit (name, ".", -1);
  const char *last = NULL;

  for (char **label = labels; *label != NULL; label++)
    {
      gsize length = strlen (*label);

      if (length == 0 || length > MAX_LABEL_LENGTH || strspn (*label, G_CSET_a_2_z G_CSET_DIGITS "-_") != length)
        return FALSE;
      last = *label;
    }
  /* Some resolvers read "2130706433" or "0x7f.1" as an address. */
  return last != NULL && strlen (name) <= MAX_NAME_LENGTH && last[strspn (last, G_CSET_DIGITS)] != '\0' &&
         !g_str_has_prefix (last, "0x");
}

static char *
spell_host (const char *host)
{
  g_autoptr (GInetAddress) address = g_inet_address_new_from_string (host);

  if (address != NULL)
    return g_inet_address_to_string (address);

  g_autofree char *name = g_utf8_validate (host, -1, NULL) ? g_hostname_to_ascii (host) : NULL;
  if (name != NULL && g_str_has_suffix (name, "."))
    name[strlen (name) - 1] = '\0';
  return name != NULL && is_name (name) ? g_steal_pointer (&name) : NULL;
}

char *
skerry_host_parse (const char *authority, guint16 *port)
{
  g_autofree char *copy = g_strdup (authority);
  char *host = copy;
  char *colon = strrchr (copy, ':');
  guint64 number = 0;

  if (strlen (authority) > MAX_TYPED_LENGTH)
    return NULL;
  if (copy[0] == '[')
    {
      char *end = strchr (++host, ']');

      if (end == NULL || (end[1] != '\0' && end + 1 != colon))
        return NULL;
      *end = '\0';
      colon = end + 1 == colon ? colon : NULL;
      if (strchr (host, ':') == NULL)
        return NULL;
    }
  else if (colon != strchr (copy, ':'))
    colon = NULL;

  if (colon != NULL)
    {
      *colon = '\0';
      if (!g_ascii_string_to_unsigned (colon + 1, 10, 1, G_MAXUINT16, &number, NULL))
        return NULL;
      *port = number;
    }
  return spell_host (host);
}

char *
skerry_host_format (const char *host, guint16 port)
{
  GString *text = g_string_new (host);

  if (strchr (host, ':') != NULL)
    g_string_append_c (g_string_prepend_c (text, '['), ']');
  if (port != 0)
    g_string_append_printf (text, ":%u", port);
  return g_string_free (text, FALSE);
}

/* The part of a pasted address between "scheme://user@" and the path. */
static char *
dup_authority (const char *text)
{
  g_autofree char *valid = g_utf8_make_valid (text, -1);
  g_autofree char *plain = g_strstrip (g_utf8_normalize (valid, -1, G_NORMALIZE_NFKC));
  char *scheme_end = strstr (plain, "://");
  char *start = scheme_end != NULL ? scheme_end + strlen ("://") : plain;
  char *path = start + strcspn (start, "/?#");

  /* "10.0.0.0/8" must not pass for one address. */
  if (scheme_end == NULL && path[0] == '/' && path[1] != '\0' && path[1 + strspn (path + 1, G_CSET_DIGITS)] == '\0')
    return g_strdup ("");
  *path = '\0';
  return g_strdup (strchr (start, '@') != NULL ? strrchr (start, '@') + 1 : start);
}

static gboolean
needs_port (const char *host)
{
  g_autoptr (GInetAddress) address = g_inet_address_new_from_string (host);

  return address != NULL ? !skerry_address_is_public (address) : g_str_equal (host, "localhost");
}

char *
skerry_host_pattern_parse (const char *text, GError **error)
{
  if (strlen (text) > MAX_TYPED_LENGTH)
    {
      skerry_fail (error, SKERRY_ERROR_INVALID, _ ("That is too long for a host."));
      return NULL;
    }

  g_autofree char *authority = dup_authority (text);
  const char *rest = authority + (g_str_has_prefix (authority, WILDCARD) ? strlen (WILDCARD) : authority[0] == '.');
  gboolean wild = rest != authority;
  guint16 port = 0;
  g_autofree char *host = skerry_host_parse (rest, &port);

  if (g_str_equal (authority, "*"))
    skerry_fail (error, SKERRY_ERROR_INVALID, _ ("To allow every host, give the sandbox an open network."));
  else if (host == NULL || (wild && g_hostname_is_ip_address (host)))
    {
      g_autofree char *shown = g_utf8_make_valid (text, -1);

      skerry_fail (error, SKERRY_ERROR_INVALID,
                   _ ("“%s” is not a host, such as example.org, *.example.org or example.org:8443."),
                   g_strstrip (shown));
    }
  else if (!wild && port == 0 && needs_port (host))
    {
      g_autofree char *example = skerry_host_format (host, 8080);

      skerry_fail (error, SKERRY_ERROR_INVALID, _ ("A private address needs a port, as in %s."), example);
    }
  else
    {
      g_autofree char *pattern = skerry_host_format (host, port);

      return g_strconcat (wild ? WILDCARD : "", pattern, NULL);
    }
  return NULL;
}

/* Of a canonical pattern: its port or 0, and the length of what comes before. */
static guint16
split_port (const char *pattern, gsize *length)
{
  const char *colon = g_str_has_suffix (pattern, "]") ? NULL : strrchr (pattern, ':');

  *length = colon != NULL ? (gsize) (colon - pattern) : strlen (pattern);
  return colon != NULL ? g_ascii_strtoull (colon + 1, NULL, 10) : 0;
}

guint
skerry_host_pattern_match (const char *pattern, const char *host, guint16 port)
{
  gsize length;
  guint16 only_port = split_port (pattern, &length);
  gsize host_length = strlen (host);
  gboolean wild = pattern[0] == '*';

  if (pattern[0] == '[')
    length--;
  if (pattern[0] == '[' || wild)
    {
      pattern++;
      length--;
    }
  if ((only_port != 0 && only_port != port) || (wild ? host_length <= length : host_length != length) ||
      memcmp (host + host_length - length, pattern, length) != 0)
    return 0;
  return (wild ? length : MAX_NAME_LENGTH) * 2 + (only_port != 0);
}

guint16
skerry_host_pattern_get_local_port (const char *pattern)
{
  gsize length;
  gboolean local = g_str_has_prefix (pattern, "localhost:") || g_str_has_prefix (pattern, "127.0.0.1:") ||
                   g_str_has_prefix (pattern, "[::1]:");

  return local ? split_port (pattern, &length) : 0;
}
