#include "config.h"

#include "cli/subcommands/skerry-spec-options.h"

#include "base/skerry-error.h"
#include "cli/io/skerry-input.h"
#include "cli/subcommands/skerry-spec-fields.h"

#define MAX_KEY_SIZE (16 * 1024)

typedef gboolean (*Setter) (JsonObject *target, const char *field, const char *value, GError **error);

typedef enum
{
  OF_SANDBOX,
  OF_GIT,
  OF_BUDGET,
  OF_PROVIDER, /* The last one named, as is the next. */
  OF_SERVICE,
} Owner;

typedef struct
{
  const char *name;
  Owner owner;
  const char *field;
  Setter set;
  const char *placeholder; /* NULL for a switch. */
  const char *help;
} Option;

static gboolean
set_text (JsonObject *target, const char *field, const char *value, GError **error)
{
  json_object_set_string_member (target, field, value);
  return TRUE;
}

static gboolean
turn_on (JsonObject *target, const char *field, const char *value, GError **error)
{
  json_object_set_boolean_member (target, field, TRUE);
  return TRUE;
}

static gboolean
turn_off (JsonObject *target, const char *field, const char *value, GError **error)
{
  json_object_set_boolean_member (target, field, FALSE);
  return TRUE;
}

static gboolean
set_number (JsonObject *target, const char *field, const char *value, GError **error)
{
  g_autofree char *text = g_strdelimit (g_strstrip (g_strdup (value)), ",", '.');
  char *end = NULL;
  double number = g_ascii_strtod (text, &end);

  if (end == text || *end != '\0' || !(number >= 0 && number <= G_MAXINT))
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("“%s” is not a number that --%s can be"), value, field);

  json_object_set_member (target, field,
                          number == (int) number ? skerry_json_int (number) : skerry_json_double (number));
  return TRUE;
}

static gboolean
add_items (JsonObject *target, const char *field, const char *value, GError **error)
{
  g_auto (GStrv) items = g_strsplit_set (value, ", ", -1);

  for (char **item = items; *item != NULL; item++)
    if (**item != '\0')
      json_array_add_string_element (skerry_spec_fields_ensure_array (target, field), *item);
  return TRUE;
}

/* Each is an ID, or ID@VERSION. Nothing after the @ stands for the default version. */
static gboolean
add_technologies (JsonObject *target, const char *field, const char *value, GError **error)
{
  g_auto (GStrv) items = g_strsplit_set (value, ", ", -1);

  for (char **item = items; *item != NULL; item++)
    {
      char *at = strchr (*item, '@');
      g_autofree char *id = g_ascii_strdown (*item, at != NULL ? at - *item : -1);

      if (*id == '\0' && at != NULL)
        return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("Expected a version such as python@3.12, not “%s”"), *item);
      add_items (target, field, id, NULL);
      if (at != NULL)
        set_text (skerry_spec_fields_ensure_object (target, "versions"), id, at + 1, NULL);
    }
  return TRUE;
}

static gboolean
add_services (JsonObject *target, const char *field, const char *value, GError **error)
{
  g_auto (GStrv) items = g_strsplit_set (value, ", ", -1);

  for (char **item = items; *item != NULL; item++)
    {
      g_auto (GStrv) sides = g_strsplit (*item, "=", 2);

      if (g_strv_length (sides) == 2)
        json_array_add_object_element (skerry_spec_fields_ensure_array (target, field),
                                       skerry_json_new ("name", skerry_json_string (sides[0]), "image",
                                                        skerry_json_string (sides[1]), NULL));
      else if (strpbrk (*item, ":/") != NULL)
        return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("Give the image a host name, as in --service db=%s"),
                            *item);
      else if (!add_technologies (target, field, *item, error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
add_variable (JsonObject *target, const char *field, const char *value, GError **error)
{
  g_auto (GStrv) sides = g_strsplit (value, "=", 2);

  if (g_strv_length (sides) != 2)
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("Expected a variable as NAME=VALUE, not “%s”"), value);
  return set_text (skerry_spec_fields_ensure_object (target, field), sides[0], sides[1], error);
}

static JsonNode *
parse_port (const char *text, GError **error)
{
  guint64 port = 0;

  if (g_ascii_string_to_unsigned (text, 10, 1, G_MAXUINT16, &port, NULL))
    return skerry_json_int ((gint64) port);
  skerry_fail (error, SKERRY_ERROR_INVALID, _ ("“%s” is not a port. Use a number from 1 to 65535."), text);
  return NULL;
}

static gboolean
set_port (JsonObject *target, const char *field, const char *value, GError **error)
{
  JsonNode *port = parse_port (value, error);

  if (port != NULL)
    json_object_set_member (target, field, port);
  return port != NULL;
}

static gboolean
add_ports (JsonObject *target, const char *field, const char *value, GError **error)
{
  g_auto (GStrv) items = g_strsplit_set (value, ", ", -1);

  for (char **item = items; *item != NULL; item++)
    if (**item != '\0')
      {
        JsonNode *port = parse_port (*item, error);

        if (port == NULL)
          return FALSE;
        json_array_add_element (skerry_spec_fields_ensure_array (target, field), port);
      }
  return TRUE;
}

static gboolean
add_provider (JsonObject *target, const char *field, const char *value, GError **error)
{
  json_array_add_object_element (skerry_spec_fields_ensure_array (target, field),
                                 skerry_json_new ("id", skerry_json_string (value), NULL));
  return TRUE;
}

static gboolean
add_permission (JsonObject *target, const char *field, const char *value, GError **error)
{
  g_auto (GStrv) sides = g_strsplit (value, "=", 2);

  if (g_strv_length (sides) != 2)
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("Expected a permission such as bash=ask, not “%s”"), value);
  return set_text (skerry_spec_fields_ensure_object (target, field), g_strstrip (sides[0]), g_strstrip (sides[1]),
                   error);
}

static gboolean
hide_file (JsonObject *target, const char *field, const char *value, GError **error)
{
  return set_text (skerry_spec_fields_ensure_object (target, field), value, "", error);
}

static gboolean
add_path (JsonObject *target, const char *field, const char *value, GError **error)
{
  json_array_add_string_element (skerry_spec_fields_ensure_array (target, field), value);
  return TRUE;
}

static gboolean
add_shared_folder (JsonObject *target, const char *field, const char *value, gboolean writable)
{
  /* The core takes a relative path from the project, but a shell completes it from the working folder. */
  g_autofree char *here = g_file_test (value, G_FILE_TEST_IS_DIR) ? realpath (value, NULL) : NULL;
  JsonObject *folder = skerry_json_new ("path", skerry_json_string (*value != '/' && here != NULL ? here : value),
                                        "writable", skerry_json_boolean (writable), NULL);

  json_array_add_object_element (skerry_spec_fields_ensure_array (target, field), folder);
  return TRUE;
}

static gboolean
share (JsonObject *target, const char *field, const char *value, GError **error)
{
  return add_shared_folder (target, field, value, FALSE);
}

static gboolean
share_writable (JsonObject *target, const char *field, const char *value, GError **error)
{
  return add_shared_folder (target, field, value, TRUE);
}

static gboolean
read_key_variable (JsonObject *target, const char *field, const char *value, GError **error)
{
  const char *key = g_getenv (value);

  /* The value is not repeated: it may well be the key itself, given by mistake. */
  if (key == NULL || *key == '\0')
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("--key-env needs the name of a variable that is set"));
  return set_text (target, field, key, error);
}

static gboolean
read_key_file (JsonObject *target, const char *field, const char *value, GError **error)
{
  gboolean typed = g_str_equal (value, "-") && skerry_input_is_person ();
  g_autofree char *prompt = g_strdup_printf (_ ("API key for %s:"), skerry_json_get_string (target, "id"));
  g_autofree char *key = typed ? skerry_input_ask_secret (prompt) : skerry_input_read (value, MAX_KEY_SIZE, error);

  if (key == NULL && !typed)
    return FALSE;
  if (key == NULL || *g_strstrip (key) == '\0')
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("The key is empty"));
  return set_text (target, field, key, error);
}

static const Option options[] = {
  { "name", OF_SANDBOX, "name", set_text, N_ ("NAME"), N_ ("The sandbox’s name") },
  { "profile", OF_SANDBOX, "profile", set_text, N_ ("ID"),
    N_ ("The profile whose limits, variables and server it gets") },
  { "bring-setup", OF_SANDBOX, "bringOwnSetup", turn_on, NULL,
    N_ ("Copy in your own instructions, skills and commands (the default)") },
  { "no-bring-setup", OF_SANDBOX, "bringOwnSetup", turn_off, NULL, N_ ("Leave those out") },
  { "provider", OF_SANDBOX, "providers", add_provider, N_ ("ID"), N_ ("A model provider, such as anthropic") },
  { "key-env", OF_PROVIDER, "apiKey", read_key_variable, N_ ("VARIABLE"), N_ ("Take its key from this variable") },
  { "key-file", OF_PROVIDER, "apiKey", read_key_file, N_ ("FILE"), N_ ("Take its key from a file; “-” asks for it") },
  { "base-url", OF_PROVIDER, "baseUrl", set_text, N_ ("URL"), N_ ("Its address, if it is OpenAI-compatible") },
  { "model", OF_PROVIDER, "models", add_items, N_ ("ID,…"), N_ ("Its models; the first is the default") },
  { "context", OF_PROVIDER, "contextSize", set_text, N_ ("TOKENS"), N_ ("Their context size; 0 asks the server") },
  { "images", OF_PROVIDER, "images", turn_on, NULL, N_ ("Send them images, if they take any (the default)") },
  { "no-images", OF_PROVIDER, "images", turn_off, NULL, N_ ("Send them no images") },
  { "hold-keys", OF_SANDBOX, "holdKeys", turn_on, NULL, N_ ("Keep keys until Skerry quits, not in the keyring") },
  { "runtime", OF_SANDBOX, "runtimes", add_technologies, N_ ("ID,…"), N_ ("Runtimes, such as go or python@3.12") },
  { "tool", OF_SANDBOX, "tools", add_technologies, N_ ("ID,…"), N_ ("Tools, such as jq, uv or pnpm@9") },
  { "service", OF_SANDBOX, "services", add_services, N_ ("ID,…"), N_ ("Such as redis, postgres@16 or NAME=IMAGE") },
  { "service-env", OF_SERVICE, "variables", add_variable, N_ ("NAME=VALUE"), N_ ("A variable for its image") },
  { "service-volume", OF_SERVICE, "volume", set_text, N_ ("PATH"), N_ ("Its folder whose data is kept") },
  { "service-command", OF_SERVICE, "command", set_text, N_ ("COMMAND"), N_ ("What it runs, if not its image’s own") },
  { "service-port", OF_SERVICE, "port", set_port, N_ ("PORT"), N_ ("Where it listens, if its image does not say") },
  { "package", OF_SANDBOX, "packages", add_items, N_ ("NAME,…"), N_ ("Further Debian packages") },
  { "image", OF_SANDBOX, "image", set_text, N_ ("IMAGE"), N_ ("The base image") },
  { "devcontainer", OF_SANDBOX, "devcontainer", turn_on, NULL, N_ ("Use the project’s dev container") },
  { "devcontainer-file", OF_SANDBOX, "devcontainer", set_text, N_ ("PATH"), N_ ("Use this one, if it has several") },
  { "no-devcontainer", OF_SANDBOX, "devcontainer", turn_off, NULL, N_ ("Leave it out") },
  { "setup", OF_SANDBOX, "setup", set_text, N_ ("COMMAND"), N_ ("What installs the project’s dependencies") },
  { "on-start", OF_SANDBOX, "onStart", set_text, N_ ("COMMAND"), N_ ("What runs each time that it starts") },
  { "check", OF_SANDBOX, "check", set_text, N_ ("COMMAND"), N_ ("What runs the project’s tests") },
  { "forward", OF_SANDBOX, "forwards", add_ports, N_ ("PORT,…"), N_ ("Ports to reach at localhost on this computer") },
  { "agent", OF_SANDBOX, "agent", set_text, N_ ("ID"), N_ ("opencode-1 or opencode-2") },
  { "permission", OF_SANDBOX, "permissions", add_permission, N_ ("ID=VALUE"),
    N_ ("allow, ask or deny, as in bash=ask") },
  { "network", OF_SANDBOX, "network", set_text, N_ ("MODE"), N_ ("guarded, open or offline") },
  { "allow-host", OF_SANDBOX, "allowedHosts", add_items, N_ ("HOST,…"), N_ ("Hosts that a guarded sandbox reaches") },
  { "hide", OF_SANDBOX, "hiddenFiles", hide_file, N_ ("PATH"), N_ ("A file, folder or pattern that reads as empty") },
  { "let-in", OF_SANDBOX, "letIn", add_path, N_ ("PATH"), N_ ("One that enters though it looks like a secret") },
  { "copy", OF_SANDBOX, "copy", add_path, N_ ("PATH"), N_ ("Keep this in step, even if it is large or a cache") },
  { "leave-out", OF_SANDBOX, "leaveOut", add_path, N_ ("PATH"), N_ ("Carry this neither in nor out") },
  { "share", OF_SANDBOX, "sharedFolders", share, N_ ("FOLDER"), N_ ("Mount it read-only; nothing in it is hidden") },
  { "share-writable", OF_SANDBOX, "sharedFolders", share_writable, N_ ("FOLDER"),
    N_ ("Mount it writable; nothing can be undone") },
  { "trust-project", OF_SANDBOX, "trustProject", turn_on, NULL, N_ ("Obey the project’s OpenCode configuration") },
  { "no-trust-project", OF_SANDBOX, "trustProject", turn_off, NULL, N_ ("Ignore that configuration (the default)") },
  { "git-writable", OF_SANDBOX, "gitWritable", turn_on, NULL, N_ ("Bring the agent’s commits into your repository") },
  { "no-git-writable", OF_SANDBOX, "gitWritable", turn_off, NULL, N_ ("Keep its commits inside (the default)") },
  { "git-name", OF_GIT, "userName", set_text, N_ ("NAME"), N_ ("The author of the agent’s commits") },
  { "git-email", OF_GIT, "userEmail", set_text, N_ ("ADDRESS"), N_ ("That author’s email address") },
  { "git-autocrlf", OF_GIT, "autocrlf", set_text, N_ ("VALUE"), N_ ("true, false or input") },
  { "dollars-per-day", OF_BUDGET, "dollarsPerDay", set_text, N_ ("AMOUNT"),
    N_ ("Its budget in US dollars, or “none”") },
  { "tokens-per-day", OF_BUDGET, "tokensPerDay", set_text, N_ ("COUNT"), N_ ("That for models with no known price") },
  { "memory", OF_SANDBOX, "memory", set_text, N_ ("SIZE"), N_ ("The memory limit, such as 8g") },
  { "cpus", OF_SANDBOX, "cpus", set_number, N_ ("COUNT"), N_ ("The limit on CPUs; 0 for all") },
  { "processes", OF_SANDBOX, "processes", set_number, N_ ("COUNT"), N_ ("The limit on processes") },
};

/* One that was only named becomes an object, to be laid over the service that has that name. */
static JsonObject *
get_last_service (JsonArray *services)
{
  JsonNode *last = json_array_get_element (services, json_array_get_length (services) - 1);

  if (!JSON_NODE_HOLDS_OBJECT (last))
    {
      g_autoptr (JsonObject) service = skerry_json_new ("name", json_node_copy (last), NULL);

      json_node_init_object (last, service);
    }
  return json_node_get_object (last);
}

static gboolean
option_cb (const char *name, const char *value, gpointer data, GError **error)
{
  JsonObject *target = ((SkerrySpecOptions *) data)->fields;
  JsonArray *providers = skerry_json_get_array (target, "providers");
  JsonArray *services = skerry_json_get_array (target, "services");
  const Option *option = options;

  while (!g_str_equal (option->name, name + strlen ("--")))
    option++;

  if (option->owner == OF_GIT)
    target = skerry_spec_fields_ensure_object (target, "gitConfig");
  else if (option->owner == OF_BUDGET)
    target = skerry_spec_fields_ensure_object (target, "budget");
  else if (option->owner == OF_PROVIDER && providers == NULL)
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("%s must come after a --provider"), name);
  else if (option->owner == OF_PROVIDER)
    target = skerry_json_object_at (providers, skerry_json_length (providers) - 1);
  else if (option->owner == OF_SERVICE && services == NULL)
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("%s must come after a --service"), name);
  else if (option->owner == OF_SERVICE)
    target = get_last_service (services);
  return option->set (target, option->field, value, error);
}

gboolean
skerry_spec_options_parse (SkerrySpecOptions *self, SkerryCli *cli, const GOptionEntry *own_options)
{
  g_autoptr (GArray) entries = g_array_new (TRUE, TRUE, sizeof (GOptionEntry));
  GOptionEntry verbose = { "verbose", 'v', 0, G_OPTION_ARG_NONE, &self->verbose, N_ ("Print the build’s log") };

  for (const Option *option = options; option < options + G_N_ELEMENTS (options); option++)
    {
      int flags = option->placeholder != NULL ? G_OPTION_FLAG_FILENAME : G_OPTION_FLAG_NO_ARG;
      GOptionEntry entry = {
        option->name, 0, flags, G_OPTION_ARG_CALLBACK, option_cb, option->help, option->placeholder
      };

      g_array_append_val (entries, entry);
    }
  for (; own_options->long_name != NULL; own_options++)
    g_array_append_val (entries, *own_options);
  g_array_append_val (entries, verbose);

  self->fields = json_object_new ();
  return skerry_cli_parse (cli, (GOptionEntry *) entries->data, self, 0, 1);
}

void
skerry_spec_options_clear (SkerrySpecOptions *self)
{
  g_clear_pointer (&self->fields, json_object_unref);
}
