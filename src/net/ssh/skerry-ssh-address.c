#include "config.h"

#include "net/ssh/skerry-ssh-address.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"

#define SCHEME "ssh://"
#define MAX_NAME 253
#define MAX_SOCKET 107

/* ssh hands names to a shell wherever its configuration has a command with %h or %r. */
static gboolean
is_word (const char *text, const char *punctuation)
{
  for (const char *c = text; *c != '\0'; c++)
    if (!g_ascii_isalnum (*c) && strchr (punctuation, *c) == NULL)
      return FALSE;
  return *text != '\0' && *text != '-' && strlen (text) <= MAX_NAME;
}

static gboolean
read_port (SkerrySshAddress *self, const char *text, GError **error)
{
  guint64 port = 0;

  if (*text == '/' || *text == '~')
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("Give the folder “%s” apart from the address."), text);
  if (!g_ascii_string_to_unsigned (text, 10, 1, G_MAXUINT16, &port, NULL))
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("“%s” is not a port. Use a number from 1 to 65535."), text);
  self->port = port;
  return TRUE;
}

static gboolean
read_user (SkerrySshAddress *self, const char *text, GError **error)
{
  if (strchr (text, ':') != NULL)
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("Leave out the password. Skerry logs in with a key only."));
  if (!is_word (text, "._-@+"))
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("“%s” is not a user name."), text);
  g_free (self->user);
  self->user = g_strdup (text);
  return TRUE;
}

static gboolean
read_host_and_port (SkerrySshAddress *self, const char *text, GError **error)
{
  const char *bracket = *text == '[' ? strchr (text, ']') : NULL;
  const char *end = bracket != NULL                   ? bracket + 1
                    : g_hostname_is_ip_address (text) ? strchr (text, '\0')
                                                      : text + strcspn (text, ":");

  self->host = bracket != NULL ? g_strndup (text + 1, bracket - text - 1) : g_strndup (text, end - text);
  if (!is_word (self->host, g_hostname_is_ip_address (self->host) ? ".:" : "._-+") || (*end != '\0' && *end != ':'))
    return skerry_fail (error, SKERRY_ERROR_INVALID,
                        _ ("“%s” is not a host. Use its name, its IP address, or a Host of your SSH configuration."),
                        text);
  return *end == '\0' || read_port (self, end + 1, error);
}

static gboolean
read_destination (SkerrySshAddress *self, char *text, GError **error)
{
  if (g_ascii_strncasecmp (text, SCHEME, strlen (SCHEME)) == 0)
    {
      text += strlen (SCHEME);

      char *path = text + strcspn (text, "/");

      if (strlen (path) > 1 && (!is_word (path, "/._-@+") || strlen (path) > MAX_SOCKET))
        return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("“%s” is not the path of an engine’s socket."), path);
      self->socket = strlen (path) > 1 ? g_strdup (path) : NULL;
      *path = '\0';
    }
  else if (strstr (text, "://") != NULL)
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("Servers are reached over SSH only. Use ssh://USER@HOST."));

  char *at = strrchr (text, '@');

  if (at == NULL)
    return read_host_and_port (self, text, error);
  *at = '\0';
  return read_user (self, text, error) && read_host_and_port (self, at + 1, error);
}

static gboolean
read_words (SkerrySshAddress *self, char **words, GError **error)
{
  if (g_strcmp0 (words[0], "ssh") == 0 && words[1] != NULL)
    words++;

  for (; *words != NULL; words++)
    {
      char *word = *words;
      gboolean valid = TRUE;

      if (g_str_has_prefix (word, "-p") || g_str_has_prefix (word, "-l"))
        valid =
            (word[1] == 'p' ? read_port : read_user) (self, word[2] == '\0' && words[1] ? *++words : word + 2, error);
      else if (word[0] == '-')
        valid = skerry_fail (error, SKERRY_ERROR_INVALID,
                             _ ("An address cannot have the option “%s”. Put options under a Host in ~/.ssh/config, "
                                "and give that Host here."),
                             word);
      else if (self->host != NULL)
        valid = skerry_fail (error, SKERRY_ERROR_INVALID, _ ("An address names one host, so “%s” is too much."), word);
      else
        valid = read_destination (self, word, error);

      if (!valid)
        return FALSE;
    }
  return self->host != NULL ||
         skerry_fail (error, SKERRY_ERROR_INVALID, _ ("Enter an address, such as user@host or host:2222."));
}

SkerrySshAddress *
skerry_ssh_address_parse (const char *typed, GError **error)
{
  g_autoptr (SkerrySshAddress) self = g_new0 (SkerrySshAddress, 1);
  /* Text from a web page has no-break spaces and the like. */
  g_autofree char *text = g_utf8_normalize (typed, -1, G_NORMALIZE_NFKC) ?: g_strdup ("");
  g_auto (GStrv) words = g_regex_split_simple ("\\s+", g_strstrip (text), 0, 0);

  return read_words (self, words, error) ? g_steal_pointer (&self) : NULL;
}

SkerrySshAddress *
skerry_ssh_address_copy (const SkerrySshAddress *self)
{
  SkerrySshAddress *copy = g_new (SkerrySshAddress, 1);

  *copy = (SkerrySshAddress){ g_strdup (self->user), g_strdup (self->host), self->port, g_strdup (self->socket) };
  return copy;
}

void
skerry_ssh_address_free (SkerrySshAddress *self)
{
  g_free (self->user);
  g_free (self->host);
  g_free (self->socket);
  g_free (self);
}

char *
skerry_ssh_address_to_uri (const SkerrySshAddress *self)
{
  GString *uri = g_string_new (SCHEME);

  if (self->user != NULL)
    g_string_append_printf (uri, "%s@", self->user);
  g_string_append_printf (uri, strchr (self->host, ':') != NULL ? "[%s]" : "%s", self->host);
  if (self->port != 0)
    g_string_append_printf (uri, ":%u", self->port);
  return g_string_free (g_string_append (uri, self->socket ?: ""), FALSE);
}

char *
skerry_ssh_address_to_arguments (const SkerrySshAddress *self)
{
  GString *arguments = g_string_new (NULL);

  if (self->port != 0)
    g_string_append_printf (arguments, "-p %u ", self->port);
  if (self->user != NULL)
    g_string_append_printf (arguments, "%s@", self->user);
  return g_string_free (g_string_append (arguments, self->host), FALSE);
}
