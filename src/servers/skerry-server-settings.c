#include "config.h"

#include "servers/skerry-server-settings.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "net/ssh/skerry-ssh.h"

#define MAX_NAME 64
#define MAX_FOLDER 1024

static const char *const fields[] = { "id", "kind", "name", "address", "folder", NULL };
/* The read-only members of skerry_server_describe(). They are ignored, so that a client can send back what it got. */
static const char *const reports[] = { "locked", "state", "detail", "command", "path", NULL };

static gboolean
take (char **field, char *value)
{
  g_free (*field);
  *field = value;
  return TRUE;
}

static gboolean
is_one_line (const char *text)
{
  return g_utf8_validate (text, -1, NULL) && !g_regex_match_simple ("\\p{Cc}", text, 0, 0);
}

static gboolean
set_id (SkerryServerSettings *self, const char *text, GError **error)
{
  if (*text != '\0' && (strlen (text) > SKERRY_SERVER_MAX_ID ||
                        !g_regex_match_simple ("^[a-z0-9]+(-[a-z0-9]+)*$", text, G_REGEX_RAW, 0)))
    return skerry_fail (error, SKERRY_ERROR_INVALID,
                        _ ("A server’s ID is at most 32 lower-case letters, digits and single hyphens."));
  return take (&self->id, *text != '\0' ? g_strdup (text) : NULL);
}

static gboolean
set_kind (SkerryServerSettings *self, const char *text, GError **error)
{
  const SkerryServerKind *kind = skerry_server_kind_find (text);

  if (kind == NULL)
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("A server’s kind is “docker” or “ssh”."));
  self->kind = kind;
  return TRUE;
}

static gboolean
set_name (SkerryServerSettings *self, const char *text, GError **error)
{
  if (!is_one_line (text) || g_utf8_strlen (text, -1) > MAX_NAME)
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("A server’s name is one line of at most 64 characters."));
  return take (&self->name, *text != '\0' ? g_strdup (text) : NULL);
}

static gboolean
set_address (SkerryServerSettings *self, const char *text, GError **error)
{
  g_autoptr (SkerrySshAddress) address = skerry_ssh_address_parse (text, error);

  if (address == NULL)
    return FALSE;
  if (address->socket != NULL && !self->kind->has_containers)
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("Give the folder “%s” apart from the address."),
                        address->socket);
  return take (&self->address, skerry_ssh_address_to_uri (address));
}

static gboolean
set_folder (SkerryServerSettings *self, const char *text, GError **error)
{
  if (*text == '\0')
    return take (&self->folder, g_strdup (SKERRY_SERVER_DEFAULT_FOLDER));
  if (*text == '~' && text[1] != '\0' && text[1] != '/')
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("Give another user’s folder by its whole path."));

  /* As for scp, a relative path starts at the home folder. */
  g_autofree char *folder = g_strconcat (*text == '/' || *text == '~' ? "" : "~/", text, NULL);

  for (gsize length = strlen (folder); length > 1 && folder[length - 1] == '/'; length--)
    folder[length - 1] = '\0';
  if (!is_one_line (folder) || strlen (folder) > MAX_FOLDER)
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("A server’s folder is one line of at most 1024 bytes."));
  return take (&self->folder, g_steal_pointer (&folder));
}

gboolean
skerry_server_settings_set (SkerryServerSettings *self, const char *field, const char *typed, GError **error)
{
  static gboolean (*const setters[]) (SkerryServerSettings *, const char *, GError **) = { set_id, set_kind, set_name,
                                                                                           set_address, set_folder };
  g_autofree char *text = g_strstrip (g_strdup (typed));

  for (gsize i = 0; i < G_N_ELEMENTS (setters); i++)
    if (g_str_equal (field, fields[i]))
      return setters[i](self, text, error);
  return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("A server has no setting “%s”."), field);
}

static char *
make_id (const char *name)
{
  g_autofree char *ascii = g_str_to_ascii (name, "C");
  GString *id = g_string_new (NULL);

  for (const char *c = ascii; *c != '\0' && id->len < SKERRY_SERVER_MAX_ID; c++)
    if (g_ascii_isalnum (*c))
      g_string_append_c (id, g_ascii_tolower (*c));
    else if (id->len > 0 && id->str[id->len - 1] != '-')
      g_string_append_c (id, '-');

  if (g_str_has_suffix (id->str, "-"))
    g_string_truncate (id, id->len - 1);
  if (id->len == 0)
    g_string_assign (id, "server");
  return g_string_free (id, FALSE);
}

static gboolean
read_members (SkerryServerSettings *self, JsonObject *object, GError **error)
{
  g_autoptr (GList) members = json_object_get_members (object);

  for (GList *member = members; member != NULL; member = member->next)
    if (!g_strv_contains (fields, member->data) && !g_strv_contains (reports, member->data))
      return skerry_server_settings_set (self, member->data, "", error);

  for (const char *const *field = fields; *field != NULL; field++)
    {
      JsonNode *value = skerry_json_get (object, *field);

      if (value == NULL || JSON_NODE_HOLDS_NULL (value))
        continue;
      if (skerry_json_as_string (value) == NULL)
        return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("“%s” must be a string"), *field);
      if (!skerry_server_settings_set (self, *field, skerry_json_as_string (value), error))
        return FALSE;
    }
  return TRUE;
}

SkerryServerSettings *
skerry_server_settings_read (JsonObject *object, const SkerryServerSettings *base, GError **error)
{
  const SkerryServerSettings defaults = { .kind = skerry_server_kind_get_default (),
                                          .folder = SKERRY_SERVER_DEFAULT_FOLDER };
  g_autoptr (SkerryServerSettings) self = skerry_server_settings_copy (base ?: &defaults);

  if (object == NULL)
    {
      skerry_fail (error, SKERRY_ERROR_INVALID, _ ("A server must be an object."));
      return NULL;
    }
  if (!read_members (self, object, error))
    return NULL;

  g_autoptr (SkerrySshAddress) address = skerry_ssh_address_parse (self->address ?: "", error);

  if (address == NULL)
    return NULL;
  if (self->name == NULL)
    self->name = g_strndup (address->host, MAX_NAME);
  if (self->id == NULL)
    self->id = base != NULL ? g_strdup (base->id) : make_id (self->name);
  return g_steal_pointer (&self);
}

GPtrArray *
skerry_server_settings_read_list (JsonArray *list, GError **error)
{
  g_autoptr (GPtrArray) all = g_ptr_array_new_with_free_func ((GDestroyNotify) skerry_server_settings_free);
  g_autoptr (GHashTable) ids = g_hash_table_new (g_str_hash, g_str_equal);

  g_hash_table_add (ids, SKERRY_SERVER_LOCAL_ID);
  for (guint i = 0; i < skerry_json_length (list); i++)
    {
      g_autoptr (SkerryServerSettings) self =
          skerry_server_settings_read (skerry_json_object_at (list, i), NULL, error);

      if (self != NULL && !g_hash_table_contains (ids, self->id))
        {
          g_hash_table_add (ids, self->id);
          g_ptr_array_add (all, g_steal_pointer (&self));
          continue;
        }

      if (self != NULL)
        skerry_fail (error, SKERRY_ERROR_INVALID, _ ("There is a server with the ID “%s” already."), self->id);
      g_prefix_error (error, _ ("Server %u: "), i + 1);
      return NULL;
    }
  return g_steal_pointer (&all);
}

JsonObject *
skerry_server_settings_to_json (const SkerryServerSettings *self)
{
  return skerry_json_new ("id", skerry_json_string (self->id), "name", skerry_json_string (self->name), "kind",
                          skerry_json_string (self->kind->id), "address", skerry_json_string (self->address), "folder",
                          skerry_json_string (self->folder), NULL);
}

SkerryServerSettings *
skerry_server_settings_copy (const SkerryServerSettings *self)
{
  SkerryServerSettings *copy = g_new (SkerryServerSettings, 1);

  *copy = (SkerryServerSettings){ g_strdup (self->id), self->kind, g_strdup (self->name), g_strdup (self->address),
                                  g_strdup (self->folder) };
  return copy;
}

void
skerry_server_settings_free (SkerryServerSettings *self)
{
  g_free (self->id);
  g_free (self->name);
  g_free (self->address);
  g_free (self->folder);
  g_free (self);
}
