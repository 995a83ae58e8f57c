#include "config.h"

#include "environment/services/skerry-sidecar.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "base/skerry-members.h"
#include "base/skerry-values.h"
#include "gateway/skerry-gateway.h"
#include "runtime/skerry-group-spec.h"

/* A sandbox's whole spec is kept in a label of its container. */
#define MAX_SIZE_KIB 64

static const char *const members[] = { "name", "image", "variables",   "command",   "entrypoint", "volume", "files",
                                       "user", "port",  "portAliases", "hostNames", "ready",      NULL };

SkerrySidecar *
skerry_sidecar_new (const char *name, const char *image)
{
  SkerrySidecar *self = g_new (SkerrySidecar, 1);

  *self = (SkerrySidecar){
    .name = g_strdup (name),
    .image = g_strdup (image),
    .variables = g_new0 (char *, 1),
    .command = g_new0 (char *, 1),
    .entrypoint = g_new0 (char *, 1),
    .volume = g_strdup (""),
    .files = g_new0 (char *, 1),
    .user = g_strdup (""),
    .port_aliases = g_new0 (char *, 1),
    .host_names = g_new0 (char *, 1),
    .ready = g_new0 (char *, 1),
  };
  return self;
}

SkerrySidecar *
skerry_sidecar_copy (const SkerrySidecar *self)
{
  SkerrySidecar *copy = g_new (SkerrySidecar, 1);

  *copy = (SkerrySidecar){
    .name = g_strdup (self->name),
    .image = g_strdup (self->image),
    .variables = g_strdupv (self->variables),
    .command = g_strdupv (self->command),
    .entrypoint = g_strdupv (self->entrypoint),
    .volume = g_strdup (self->volume),
    .files = g_strdupv (self->files),
    .user = g_strdup (self->user),
    .port = self->port,
    .port_aliases = g_strdupv (self->port_aliases),
    .host_names = g_strdupv (self->host_names),
    .ready = g_strdupv (self->ready),
  };
  return copy;
}

void
skerry_sidecar_free (SkerrySidecar *self)
{
  g_free (self->name);
  g_free (self->image);
  g_strfreev (self->variables);
  g_strfreev (self->command);
  g_strfreev (self->entrypoint);
  g_free (self->volume);
  g_strfreev (self->files);
  g_free (self->user);
  g_strfreev (self->port_aliases);
  g_strfreev (self->host_names);
  g_strfreev (self->ready);
  g_free (self);
}

const char *
skerry_sidecar_get_variable (const SkerrySidecar *self, const char *name)
{
  return g_environ_getenv (self->variables, name);
}

void
skerry_sidecar_set_variable (SkerrySidecar *self, const char *name, const char *value)
{
  self->variables = g_environ_setenv (self->variables, name, value, TRUE);
}

char *
skerry_sidecar_dup_repository (const SkerrySidecar *self)
{
  char *repository = g_strndup (self->image, strcspn (self->image, "@"));
  char *colon = strchr (strrchr (repository, '/') ?: repository, ':');

  if (colon != NULL)
    *colon = '\0';
  return repository;
}

gboolean
skerry_sidecar_parse_command (const char *text, GStrv *words, GError **error)
{
  g_autoptr (GError) cause = NULL;
  GStrv parsed = NULL;

  if (!g_shell_parse_argv (text, NULL, &parsed, &cause) && cause->code != G_SHELL_ERROR_EMPTY_STRING)
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("The command has a quotation mark or a “\\” too many."));
  g_strfreev (*words);
  *words = parsed ?: g_new0 (char *, 1);
  return TRUE;
}

char *
skerry_sidecar_format_command (const char *const *words)
{
  GString *text = g_string_new (NULL);

  for (; *words != NULL; words++)
    {
      gboolean is_plain = g_regex_match_simple ("^[\\w@%+=:,./-]+$", *words, G_REGEX_DOLLAR_ENDONLY, 0);
      g_autofree char *word = is_plain ? g_strdup (*words) : g_shell_quote (*words);

      g_string_append_printf (text, "%s%s", text->len > 0 ? " " : "", word);
    }
  return g_string_free (text, FALSE);
}

gboolean
skerry_sidecar_parse_port_alias (const char *text, guint16 *alias, guint16 *port)
{
  g_auto (GStrv) parts = g_strsplit (text, ":", 3);
  guint64 from, to;

  if (g_strv_length (parts) != 2 || !g_ascii_string_to_unsigned (parts[0], 10, 1, G_MAXUINT16, &from, NULL) ||
      !g_ascii_string_to_unsigned (parts[1], 10, 1, G_MAXUINT16, &to, NULL) || from == to)
    return FALSE;
  *alias = from;
  *port = to;
  return TRUE;
}

static gboolean
matches (const char *pattern, const char *text)
{
  return g_regex_match_simple (pattern, text, G_REGEX_DOLLAR_ENDONLY, 0);
}

gboolean
skerry_sidecar_check_host_name (const char *name, GError **error)
{
  if (!matches ("^[A-Za-z0-9][A-Za-z0-9_.-]{0,62}$", name))
    return skerry_fail (error, SKERRY_ERROR_INVALID,
                        _ ("“%s” cannot be a service’s name. Use up to 63 letters, digits, “-”, “_” and “.”."), name);
  if (g_ascii_strcasecmp (name, SKERRY_HOST_NAME) == 0 || g_ascii_strcasecmp (name, "localhost") == 0)
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("“%s” is the sandbox’s own host name."), name);
  return TRUE;
}

static char *
parse_host_name (const char *word, GError **error)
{
  return skerry_sidecar_check_host_name (word, error) ? g_strdup (word) : NULL;
}

gboolean
skerry_sidecar_check_port (guint port, GError **error)
{
  return (port != SKERRY_GATEWAY_PORT && port != SKERRY_GATEWAY_AGENT_PORT) ||
         skerry_fail (error, SKERRY_ERROR_INVALID, _ ("Skerry itself uses port %u in the sandbox."), port);
}

static char *
parse_port_alias (const char *word, GError **error)
{
  guint16 alias, port;

  if (!skerry_sidecar_parse_port_alias (word, &alias, &port))
    {
      skerry_fail (error, SKERRY_ERROR_INVALID, _ ("“%s” is not two different ports, such as 5433:5432."), word);
      return NULL;
    }
  if (!skerry_sidecar_check_port (alias, error) || !skerry_sidecar_check_port (port, error))
    return NULL;
  return g_strdup_printf ("%u:%u", alias, port);
}

/* Images such as Elasticsearch's have dots in their variables' names. The last value of a name counts. */
static gboolean
check_variables (SkerrySidecar *self, GError **error)
{
  g_auto (GStrv) tidied = g_new0 (char *, 1);

  if (g_strv_length (self->variables) > SKERRY_MAX_LIST_LENGTH)
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("A service can have at most %d variables."),
                        SKERRY_MAX_LIST_LENGTH);
  for (char **variable = self->variables; *variable != NULL; variable++)
    {
      const char *equals = strchr (*variable, '=');
      g_autofree char *name = g_strstrip (g_strndup (*variable, strcspn (*variable, "=")));

      if (equals == NULL && *name == '\0')
        continue;
      if (equals == NULL || !matches ("^[!-~]+$", name))
        return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("Give the variable “%s” as NAME=value."), name);
      tidied = g_environ_setenv (tidied, name, equals + 1, TRUE);
    }
  g_strfreev (self->variables);
  self->variables = g_steal_pointer (&tidied);
  return TRUE;
}

/* Podman cuts a mount's path at a comma or a colon. */
static gboolean
check_volume (SkerrySidecar *self, GError **error)
{
  if (*g_strstrip (self->volume) == '\0')
    return TRUE;
  if (*self->volume == '/')
    skerry_take_string (&self->volume, g_canonicalize_filename (self->volume + strspn (self->volume, "/"), "/"));
  return (matches ("^/[^,:\\x00-\\x1f]+$", self->volume) && !matches ("^/(proc|sys|dev)(/|$)", self->volume)) ||
         skerry_fail (error, SKERRY_ERROR_INVALID,
                      _ ("The volume must be a folder in the service’s container, such as /data, and not “%s”."),
                      self->volume);
}

static gboolean
check_files (SkerrySidecar *self, GError **error)
{
  if (g_strv_length (self->files) > SKERRY_MAX_LIST_LENGTH)
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("A service can name at most %d files."),
                        SKERRY_MAX_LIST_LENGTH);
  for (char **setting = self->files; *setting != NULL; setting++)
    {
      if (!matches ("^[^/~:][^:]*:/+[^/:][^:]*$", g_strstrip (*setting)) || matches ("(^|/)\\.\\.([/:]|$)", *setting))
        return skerry_fail (error, SKERRY_ERROR_INVALID,
                            _ ("“%s” is not a path in the project and one in the service, such as "
                               "init.sql:/docker-entrypoint-initdb.d/init.sql."),
                            *setting);

      g_auto (GStrv) parts = g_strsplit (*setting, ":", 2);
      g_autofree char *source = g_canonicalize_filename (parts[0], "/");
      g_autofree char *target = g_canonicalize_filename (parts[1] + strspn (parts[1], "/"), "/");

      skerry_take_string (setting, g_strconcat (source[1] != '\0' ? source + 1 : ".", ":", target, NULL));
    }
  return TRUE;
}

gboolean
skerry_sidecar_check (SkerrySidecar *self, GError **error)
{
  if (*g_strstrip (self->image) == '\0')
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("A service needs an image, such as rabbitmq:4."));
  if (!skerry_is_image_name (self->image))
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("“%s” is not an image’s name, such as rabbitmq:4."),
                        self->image);
  if (*g_strstrip (self->name) == '\0')
    {
      g_autofree char *repository = skerry_sidecar_dup_repository (self);

      skerry_take_string (&self->name, g_path_get_basename (repository));
    }
  if (!skerry_sidecar_check_host_name (self->name, error) ||
      !skerry_tidy_words (&self->host_names, parse_host_name, error))
    return FALSE;
  if (!skerry_sidecar_check_port (self->port, error) ||
      !skerry_tidy_words (&self->port_aliases, parse_port_alias, error))
    return FALSE;
  if (!check_variables (self, error) || !check_volume (self, error) || !check_files (self, error))
    return FALSE;
  if (!matches ("^(\\w[\\w.-]{0,31}(:\\w[\\w.-]{0,31})?)?$", g_strstrip (self->user)))
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("“%s” is not a user. Give a name or numbers, such as 999:999."),
                        self->user);

  g_autoptr (JsonObject) object = skerry_sidecar_to_json (self);
  g_autofree char *text = skerry_json_print (object);

  return strlen (text) <= MAX_SIZE_KIB * 1024 ||
         skerry_fail (error, SKERRY_ERROR_INVALID, _ ("A service’s settings are longer than %d KiB."), MAX_SIZE_KIB);
}

static JsonNode *
text_node (const char *text)
{
  return skerry_json_string (*text != '\0' ? text : NULL);
}

static JsonNode *
words_node (GStrv words)
{
  return *words != NULL ? skerry_json_strv ((const char *const *) words) : NULL;
}

static JsonNode *
variables_node (GStrv variables)
{
  JsonObject *object = *variables != NULL ? json_object_new () : NULL;

  for (; *variables != NULL; variables++)
    {
      g_auto (GStrv) parts = g_strsplit (*variables, "=", 2);

      if (parts[0] != NULL)
        json_object_set_string_member (object, parts[0], parts[1] ?: "");
    }
  return skerry_json_object (object);
}

JsonObject *
skerry_sidecar_to_json (const SkerrySidecar *self)
{
  return skerry_json_new ("name", text_node (self->name), "image", text_node (self->image), "variables",
                          variables_node (self->variables), "command", words_node (self->command), "entrypoint",
                          words_node (self->entrypoint), "volume", text_node (self->volume), "files",
                          words_node (self->files), "user", text_node (self->user), "port",
                          self->port != 0 ? skerry_json_int (self->port) : NULL, "portAliases",
                          words_node (self->port_aliases), "hostNames", words_node (self->host_names), "ready",
                          words_node (self->ready), NULL);
}

static void
read_command (JsonObject *object, const char *member, GStrv *words, GError **first_error)
{
  const char *line = skerry_json_get_string (object, member);

  if (line == NULL)
    skerry_member_append_strings (object, member, words, first_error);
  else if (*first_error == NULL)
    skerry_sidecar_parse_command (line, words, first_error);
}

/* People write a port or a switch without quotation marks. */
static void
read_variables (SkerrySidecar *self, JsonObject *object, GError **first_error)
{
  JsonObject *variables = skerry_member_get_object (object, "variables", first_error);
  g_autoptr (GList) names = variables != NULL ? json_object_get_members (variables) : NULL;
  g_autoptr (GStrvBuilder) list = g_strv_builder_new ();

  for (GList *name = names; name != NULL; name = name->next)
    {
      JsonNode *node = json_object_get_member (variables, name->data);
      g_autofree char *value = g_strdup (skerry_json_as_string (node)) ?: json_to_string (node, FALSE);
      g_autofree char *variable = g_strconcat (name->data, "=", value, NULL);

      if (!JSON_NODE_HOLDS_VALUE (node) || strchr (name->data, '=') != NULL)
        skerry_member_complain (first_error, "variables", _ ("an object of names and their values"));
      g_strv_builder_add (list, variable);
    }
  g_strfreev (self->variables);
  self->variables = g_strv_builder_end (list);
}

SkerrySidecar *
skerry_sidecar_from_json (JsonObject *object, GError **error)
{
  g_autoptr (SkerrySidecar) self = skerry_sidecar_new ("", "");
  g_autoptr (GList) names = json_object_get_members (object);
  GError *first_error = NULL;

  for (GList *name = names; name != NULL; name = name->next)
    if (!g_strv_contains (members, name->data))
      {
        g_autofree char *known = g_strjoinv (", ", (char **) members);

        skerry_fail (error, SKERRY_ERROR_INVALID, _ ("A service has no field “%s”. Its fields are: %s."),
                     (char *) name->data, known);
        return NULL;
      }

  double port = skerry_member_get_number (object, "port", 0, &first_error);

  if (port >= 0 && port <= G_MAXUINT16 && port == (guint16) port)
    self->port = (guint16) port;
  else
    skerry_member_complain (&first_error, "port", _ ("a number from 1 to 65535"));
  skerry_member_read_string (object, "name", &self->name, &first_error);
  skerry_member_read_string (object, "image", &self->image, &first_error);
  skerry_member_read_string (object, "volume", &self->volume, &first_error);
  skerry_member_read_string (object, "user", &self->user, &first_error);
  skerry_member_append_strings (object, "files", &self->files, &first_error);
  skerry_member_append_strings (object, "portAliases", &self->port_aliases, &first_error);
  skerry_member_append_strings (object, "hostNames", &self->host_names, &first_error);
  read_variables (self, object, &first_error);
  read_command (object, "command", &self->command, &first_error);
  read_command (object, "entrypoint", &self->entrypoint, &first_error);
  read_command (object, "ready", &self->ready, &first_error);
  if (first_error == NULL)
    return g_steal_pointer (&self);
  g_propagate_error (error, first_error);
  return NULL;
}

GPtrArray *
skerry_sidecar_list_new (void)
{
  return g_ptr_array_new_with_free_func ((GDestroyNotify) skerry_sidecar_free);
}

GPtrArray *
skerry_sidecar_list_copy (GPtrArray *list)
{
  GPtrArray *copy = skerry_sidecar_list_new ();

  for (guint i = 0; i < list->len; i++)
    g_ptr_array_add (copy, skerry_sidecar_copy (list->pdata[i]));
  return copy;
}

SkerrySidecar *
skerry_sidecar_list_find (GPtrArray *list, const char *name)
{
  for (guint i = 0; i < list->len; i++)
    if (g_str_equal (((SkerrySidecar *) list->pdata[i])->name, name))
      return list->pdata[i];
  return NULL;
}
