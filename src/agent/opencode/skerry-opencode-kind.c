#include "config.h"

#include "agent/opencode/skerry-opencode-kind.h"

#include <glib/gi18n.h>

#include "agent/opencode/skerry-opencode-mcp.h"
#include "agent/opencode/skerry-opencode-protocol.h"
#include "base/skerry-json.h"
#include "base/skerry-paths.h"
#include "gateway/providers/skerry-served-model.h"
#include "gateway/skerry-gateway.h"
#include "gateway/skerry-model-route.h"

#define PORT G_STRINGIFY (SKERRY_GATEWAY_AGENT_PORT)
#define SERVER_URL "http://127.0.0.1:" PORT
#define PID_FILE "/tmp/.opencode-server.pid"
/* How long a model may be silent in the middle of a reply. Without a graphics card, one can take hours to read a
 * prompt. */
#define PROVIDER_SILENCE_MS (15 * 60 * 1000)
#define OWN_SERVER_SILENCE_MS (24 * 60 * 60 * 1000)

/* Shell code that asks the process $server to end, and insists after a second. */
#define END_SERVER "kill $server; (sleep 1; kill -KILL $server) 2>/dev/null &"
/* Shell code that links the user's agents and commands into OpenCode's own folder. OPENCODE_CONFIG_DIR would be
 * shorter, but it hides what that folder has. The links have the singular names, which OpenCode reads too. */
#define LINK_OWN_SETUP                                                                              \
  "for name in agent command; do "                                                                  \
  "link=${XDG_CONFIG_HOME:-$HOME/.config}/opencode/$name; own=" SKERRY_OWN_SETUP_PATH "/${name}s; " \
  "if [ \"$(readlink \"$link\")\" = $own ]; then rm \"$link\"; fi; "                                \
  "if [ -d $own ]; then mkdir -p \"${link%/*}\" && ln -sT $own \"$link\"; fi; "                     \
  "done; "

const char *const skerry_opencode_project_files[] = { "opencode.json", "opencode.jsonc", ".opencode", NULL };
const char *const skerry_opencode_plugin_folders[] = { ".opencode/plugin", ".opencode/plugins", NULL };

#define SETTINGS_STAY N_ ("Settings are not copied, since they may hold keys. MCP servers in them can be imported.")
#define CODE_STAYS N_ ("Plugins and tools are programs, and are not copied.")
#define FOR_CLAUDE N_ ("OpenCode cannot use Claude Code’s agents.")

const SkerryOwnSource skerry_opencode_own_sources[] = {
  { SKERRY_OWN_IN_PROJECT, "AGENTS.md", SKERRY_OWN_INSTRUCTIONS },
  { SKERRY_OWN_IN_PROJECT, "CLAUDE.md", SKERRY_OWN_INSTRUCTIONS },
  { SKERRY_OWN_IN_PROJECT, ".claude/CLAUDE.md", SKERRY_OWN_INSTRUCTIONS },
  { SKERRY_OWN_IN_PROJECT, "CLAUDE.local.md", SKERRY_OWN_INSTRUCTIONS },
  { SKERRY_OWN_IN_PROJECT, ".claude/rules", SKERRY_OWN_INSTRUCTIONS },
  { SKERRY_OWN_IN_PROJECT, ".claude/skills", SKERRY_OWN_SKILLS },
  { SKERRY_OWN_IN_PROJECT, ".agents/skills", SKERRY_OWN_SKILLS },
  { SKERRY_OWN_IN_PROJECT, ".claude/agents", SKERRY_OWN_OTHER, FOR_CLAUDE },
  { SKERRY_OWN_IN_TRUSTED_PROJECT, ".opencode/skills", SKERRY_OWN_SKILLS },
  { SKERRY_OWN_IN_TRUSTED_PROJECT, ".opencode/skill", SKERRY_OWN_SKILLS },
  { SKERRY_OWN_IN_TRUSTED_PROJECT, ".opencode/commands", SKERRY_OWN_COMMANDS },
  { SKERRY_OWN_IN_TRUSTED_PROJECT, ".opencode/command", SKERRY_OWN_COMMANDS },
  { SKERRY_OWN_IN_TRUSTED_PROJECT, ".claude/commands", SKERRY_OWN_CLAUDE_COMMANDS },
  { SKERRY_OWN_IN_TRUSTED_PROJECT, ".opencode/agents", SKERRY_OWN_AGENTS },
  { SKERRY_OWN_IN_TRUSTED_PROJECT, ".opencode/agent", SKERRY_OWN_AGENTS },

  { SKERRY_OWN_IN_CONFIG, "opencode/AGENTS.md", SKERRY_OWN_INSTRUCTIONS },
  { SKERRY_OWN_IN_HOME, ".claude/CLAUDE.md", SKERRY_OWN_INSTRUCTIONS },
  { SKERRY_OWN_IN_HOME, ".claude/rules", SKERRY_OWN_INSTRUCTIONS },
  { SKERRY_OWN_IN_CONFIG, "opencode/commands", SKERRY_OWN_COMMANDS },
  { SKERRY_OWN_IN_CONFIG, "opencode/command", SKERRY_OWN_COMMANDS },
  { SKERRY_OWN_IN_HOME, ".claude/commands", SKERRY_OWN_CLAUDE_COMMANDS },
  { SKERRY_OWN_IN_CONFIG, "opencode/agents", SKERRY_OWN_AGENTS },
  { SKERRY_OWN_IN_CONFIG, "opencode/agent", SKERRY_OWN_AGENTS },
  { SKERRY_OWN_IN_CONFIG, "opencode/skills", SKERRY_OWN_SKILLS },
  { SKERRY_OWN_IN_CONFIG, "opencode/skill", SKERRY_OWN_SKILLS },
  { SKERRY_OWN_IN_HOME, ".claude/skills", SKERRY_OWN_SKILLS },
  { SKERRY_OWN_IN_HOME, ".agents/skills", SKERRY_OWN_SKILLS },
  { SKERRY_OWN_IN_CONFIG, "opencode/opencode.json", SKERRY_OWN_OTHER, SETTINGS_STAY },
  { SKERRY_OWN_IN_CONFIG, "opencode/opencode.jsonc", SKERRY_OWN_OTHER, SETTINGS_STAY },
  { SKERRY_OWN_IN_CONFIG, "opencode/plugins", SKERRY_OWN_OTHER, CODE_STAYS },
  { SKERRY_OWN_IN_CONFIG, "opencode/plugin", SKERRY_OWN_OTHER, CODE_STAYS },
  { SKERRY_OWN_IN_CONFIG, "opencode/tools", SKERRY_OWN_OTHER, CODE_STAYS },
  { SKERRY_OWN_IN_CONFIG, "opencode/tool", SKERRY_OWN_OTHER, CODE_STAYS },
  { SKERRY_OWN_IN_HOME, ".claude/plugins", SKERRY_OWN_OTHER, CODE_STAYS },
  { SKERRY_OWN_IN_HOME, ".claude/agents", SKERRY_OWN_OTHER, FOR_CLAUDE },
  { .path = NULL },
};

const SkerryAgentPermission skerry_opencode_permissions[] = {
  { "read", N_ ("Read Files"), N_ ("Open files in the project"), "allow" },
  { "edit", N_ ("Edit Files"), N_ ("Create, change and patch files"), "allow" },
  { "glob", N_ ("Find Files"), N_ ("List files whose names match a pattern"), "allow" },
  { "grep", N_ ("Search in Files"), N_ ("Look for text in the project"), "allow" },
  { "bash", N_ ("Run Commands"), N_ ("Use the shell inside the sandbox"), "allow" },
  { "task", N_ ("Start Sub-Agents"), N_ ("Hand part of the work to another agent"), "allow" },
  { "skill", N_ ("Use Skills"), N_ ("Load instructions for a kind of task"), "allow" },
  { "question", N_ ("Ask Questions"), N_ ("Stop to ask you how to go on"), "allow" },
  { "todowrite", N_ ("Keep a To-Do List"), N_ ("Plan and track its work"), "allow" },
  { "webfetch", N_ ("Fetch Web Pages"), N_ ("Read an address, if the network mode allows it"), "allow" },
  { "websearch", N_ ("Search the Web"), N_ ("Use a search engine, if the network mode allows it"), "allow" },
  { "lsp", N_ ("Use Language Servers"), N_ ("Look up definitions and references"), "allow" },
  { "external_directory", N_ ("Use Other Folders"), N_ ("Work outside the project, within the sandbox"), "allow" },
  { "doom_loop", N_ ("Repeat Itself"), N_ ("Make the same call over and over"), "deny" },
  { NULL },
};

const char *
skerry_opencode_get_permission_title (const char *id)
{
  for (const SkerryAgentPermission *permission = skerry_opencode_permissions; permission->id != NULL; permission++)
    if (g_strcmp0 (permission->id, id) == 0)
      return _ (permission->title);
  return NULL;
}

/* OpenCode is one program that needs no Node.js. Its usual build for x86-64 dies on a processor without AVX2. */
static char *
dup_install_command (const SkerryAgentKind *kind)
{
  return g_strdup_printf ("mkdir /tmp/opencode && cd /tmp/opencode"
                          " && build=$(node -p process.arch)"
                          " && if [ $build = x64 ] && ! grep -qw avx2 /proc/cpuinfo; then build=x64-baseline; fi"
                          " && npm pack --loglevel=warn --cache ./cache \"%s-linux-$build@%s\""
                          " && tar -xzf ./*.tgz --no-same-owner package/bin/opencode"
                          " && install -m 755 package/bin/opencode /usr/local/bin/opencode"
                          " && cd / && rm -rf /tmp/opencode /tmp/node-compile-cache",
                          kind->package, kind->version);
}

/* Naming a model keeps what OpenCode's catalogue knows of it, and adds one that the catalogue lacks. */
static void
add_model (JsonObject *models, const SkerryAccount *account, const char *name, GPtrArray *served)
{
  const char *const with_images[] = { "text", "image", NULL };
  const char *const text_only[] = { "text", NULL };
  JsonObject *model = json_object_new ();
  JsonObject *limit;
  SkerryModelInfo info;

  skerry_model_get_limits (account, name, served, &info);
  limit = skerry_json_new ("context", skerry_json_int ((gint64) info.context), "output",
                           skerry_json_int ((gint64) info.output), NULL);
  /* Where its catalogue has a limit for input, OpenCode goes by that. */
  if (account->context_size > 0 && skerry_model_catalog_has_built_in (account->id, name))
    json_object_set_int_member (limit, "input", (gint64) info.context);
  json_object_set_object_member (model, "limit", limit);

  /* OpenCode has the same catalogue, which also says whether a model reads PDFs or hears audio. */
  if (!skerry_model_catalog_has_built_in (account->id, name) || account->no_images)
    json_object_set_object_member (model, "modalities",
                                   skerry_json_new ("input",
                                                    skerry_json_strv (info.takes_images ? with_images : text_only),
                                                    "output", skerry_json_strv (text_only), NULL));
  json_object_set_object_member (models, name, model);
}

static JsonObject *
describe_options (const SkerryAccount *account)
{
  g_autofree char *url = g_strconcat (SKERRY_GATEWAY_MODELS_URL, account->id, NULL);
  JsonObject *options = skerry_json_new ("baseURL", skerry_json_string (url), "apiKey",
                                         skerry_json_string (SKERRY_PLACEHOLDER_KEY), NULL);

  /* A request waits in the gateway for as long as the budget is spent, and OpenCode would send it again after five
   * minutes. Version 2 takes no "false" for the time between the parts of a reply. */
  json_object_set_boolean_member (options, "timeout", FALSE);
  json_object_set_boolean_member (options, "headerTimeout", FALSE);
  json_object_set_int_member (options, "chunkTimeout",
                              account->base_url != NULL ? OWN_SERVER_SILENCE_MS : PROVIDER_SILENCE_MS);
  return options;
}

static JsonObject *
describe_account (const SkerryAccount *account, GPtrArray *served)
{
  JsonObject *models = json_object_new ();
  JsonObject *provider = skerry_json_new ("options", skerry_json_object (describe_options (account)), "models",
                                          skerry_json_object (models), NULL);

  if (account->models[0] == NULL)
    add_model (models, account, skerry_account_get_default_model (account), served);
  for (char **model = account->models; *model != NULL; model++)
    add_model (models, account, *model, served);

  if (skerry_provider_find (account->id) == NULL)
    {
      json_object_set_string_member (provider, "npm", "@ai-sdk/openai-compatible");
      json_object_set_string_member (provider, "name", skerry_account_get_title (account));
    }
  return provider;
}

static JsonObject *
describe_permissions (GHashTable *chosen)
{
  JsonObject *rules = json_object_new ();

  for (const SkerryAgentPermission *permission = skerry_opencode_permissions; permission->id != NULL; permission++)
    {
      const char *value = g_hash_table_lookup (chosen, permission->id);

      json_object_set_string_member (rules, permission->id, value ? value : permission->default_value);
    }
  return rules;
}

/* OpenCode expands {env:…} and {file:…} anywhere in the text, a model's name included. */
static char *
print_literally (JsonObject *root)
{
  g_autofree char *printed = skerry_json_print (root);
  GString *text = g_string_new (printed);

  g_string_replace (text, "{env:", "\\u007benv:", 0);
  g_string_replace (text, "{file:", "\\u007bfile:", 0);
  return g_string_free (text, FALSE);
}

/* Version 2 translates version 1's configuration, so one serves both. */
static char *
print_configuration (const SkerryAgentConfig *config)
{
  /* A rule for edits would otherwise lift the plan agent's ban on them. */
  g_autoptr (JsonObject) root =
      skerry_json_parse_object ("{\"share\":\"disabled\",\"agent\":{\"plan\":{\"permission\":{\"edit\":\"deny\"}}}}",
                                -1, NULL);
  const char *instructions[] = { config->instructions_path, NULL };
  JsonObject *providers = json_object_new ();

  for (guint i = 0; i < config->accounts->len; i++)
    {
      const SkerryAccount *account = g_ptr_array_index (config->accounts, i);
      g_autofree char *model = g_strconcat (account->id, "/", skerry_account_get_default_model (account), NULL);

      json_object_set_object_member (providers, account->id, describe_account (account, config->served_models));
      if (i == 0)
        json_object_set_string_member (root, "model", model);
    }
  json_object_set_object_member (root, "provider", providers);
  json_object_set_object_member (root, "permission", describe_permissions (config->permissions));
  json_object_set_member (root, "instructions", skerry_json_strv (instructions));
  return print_literally (root);
}

static GStrv
dup_environment (const SkerryAgentKind *kind, const SkerryAgentConfig *config)
{
  g_autoptr (GStrvBuilder) variables = g_strv_builder_new ();
  g_autofree char *configuration = print_configuration (config);
  g_autofree char *content = g_strconcat ("OPENCODE_CONFIG_CONTENT=", configuration, NULL);
  g_autofree char *password = g_strconcat ("OPENCODE_SERVER_PASSWORD=", config->password, NULL);

  g_strv_builder_add_many (variables, content, password, "OPENCODE_DISABLE_AUTOUPDATE=1",
                           "OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_LSP_DOWNLOAD=1",
                           "OPENCODE_DISABLE_FREE_MODELS=1", "OPENCODE_CONFIG=" SKERRY_AGENT_SETTINGS_PATH, NULL);
  /* OpenCode fetches its plugin library at the start; without a network, retries stall it for a minute. */
  g_strv_builder_add (variables, "npm_config_fetch_retries=0");
  if (!config->trust_project)
    g_strv_builder_add (variables, "OPENCODE_DISABLE_PROJECT_CONFIG=1");
  return g_strv_builder_end (variables);
}

static GStrv
shell_command (const char *script)
{
  return g_strdupv ((char *[]){ "bash", "-c", (char *) script, NULL });
}

static GStrv
dup_command (const SkerryAgentKind *kind)
{
  return shell_command ("trap 'if [ -n \"$server\" ]; then " END_SERVER
                        " wait $server; fi; exit 0' TERM INT; " LINK_OWN_SETUP "while true; do "
                        "opencode serve --hostname 127.0.0.1 --port " PORT " & server=$!; "
                        "echo $server >" PID_FILE "; wait $server; "
                        "echo \"OpenCode ended with status $?; starting it again\" >&2; "
                        "server=; rm -f " PID_FILE "; sleep 1 & wait $!; "
                        "done");
}

GStrv
skerry_opencode_dup_restart_command (void)
{
  return shell_command ("read -r server <" PID_FILE " || exit 0; " END_SERVER " wait");
}

static GStrv
dup_terminal_command (const SkerryAgentKind *kind, const char *session_id)
{
  const SkerryOpencodeProtocol *protocol = kind->data;
  g_autoptr (GStrvBuilder) argv = g_strv_builder_new ();

  g_strv_builder_add_many (argv, "opencode", protocol->attach_argument, SERVER_URL, NULL);
  if (session_id != NULL)
    g_strv_builder_add_many (argv, "--session", session_id, NULL);
  return g_strv_builder_end (argv);
}

/* Any POST may be one, but the user's call to stop must never wait. */
static gboolean
is_work_request (const char *method, const char *target)
{
  return g_str_equal (method, "POST") && !g_regex_match_simple ("^[^?]*/(abort|interrupt|log)(\\?|$)", target, 0, 0);
}

/* Left to itself, OpenCode reads no instructions of a project that is not trusted, and else only the first kind. */
static JsonArray *
list_instructions (const SkerryAgentSettings *settings)
{
  JsonArray *list = json_array_new ();

  json_array_add_string_element (list, SKERRY_OWN_SETUP_PATH "/instructions.md");
  for (const char *const *name = settings->project_instructions; *name != NULL; name++)
    {
      g_autofree char *path =
          g_strconcat (SKERRY_WORKSPACE "/", *name, g_str_has_suffix (*name, ".md") ? "" : "/*.md", NULL);

      if (!settings->trust_project || !g_str_equal (*name, "AGENTS.md"))
        json_array_add_string_element (list, path);
    }
  return list;
}

/* Version 2 would leave out the skills of a project that is not trusted, though they are only instructions. */
static JsonObject *
describe_skills (const SkerryAgentKind *kind)
{
  JsonArray *paths = json_array_new ();

  json_array_add_string_element (paths, SKERRY_OWN_SETUP_PATH "/skills");
  for (const SkerryOwnSource *source = kind->own_sources; source->path != NULL; source++)
    if (source->place == SKERRY_OWN_IN_PROJECT && source->part == SKERRY_OWN_SKILLS)
      {
        g_autofree char *path = g_build_filename (SKERRY_WORKSPACE, source->path, NULL);

        json_array_add_string_element (paths, path);
      }
  return skerry_json_new ("paths", skerry_json_array (paths), NULL);
}

static char *
dup_settings (const SkerryAgentKind *kind, const SkerryAgentSettings *settings)
{
  JsonObject *servers = json_object_new ();
  /* Without a schema, version 1 tries to write one into the file. */
  g_autoptr (JsonObject) root =
      skerry_json_new ("$schema", skerry_json_string ("https://opencode.ai/config.json"), "instructions",
                       skerry_json_array (list_instructions (settings)), "skills",
                       skerry_json_object (describe_skills (kind)), "mcp", skerry_json_object (servers), NULL);

  for (guint i = 0; i < settings->mcp_servers->len; i++)
    {
      const SkerryMcpServer *server = settings->mcp_servers->pdata[i];

      if (server->enabled)
        json_object_set_object_member (servers, server->name, skerry_opencode_mcp_describe (server));
    }
  return print_literally (root);
}

const SkerryAgentKindFuncs skerry_opencode_funcs = {
  .dup_install_command = dup_install_command,
  .dup_environment = dup_environment,
  .dup_command = dup_command,
  .dup_terminal_command = dup_terminal_command,
  .is_work_request = is_work_request,
  .dup_settings = dup_settings,
};
