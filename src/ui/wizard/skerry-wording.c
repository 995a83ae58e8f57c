#include "config.h"

#include "ui/wizard/skerry-wording.h"

#include <glib/gi18n.h>

#include "environment/services/skerry-service-kind.h"
#include "sandboxes/spec/skerry-port-list.h"
#include "ui/common/skerry-core.h"
#include "ui/network/skerry-network-mode.h"

#define MAX_LISTED_SECRETS 8

static void add_item (GString *list, const char *format, ...) G_GNUC_PRINTF (2, 3);

static void
add_item (GString *list, const char *format, ...)
{
  va_list arguments;

  if (list->len > 0)
    g_string_append (list, ", ");
  va_start (arguments, format);
  g_string_append_vprintf (list, format, arguments);
  va_end (arguments);
}

char *
skerry_word_memory (guint64 bytes)
{
  /* The shortest form that reads back the same; seven decimals of a MiB tell every byte apart. */
  for (int attempt = 0;; attempt++)
    {
      gboolean in_gib = attempt % 2 == 0;
      g_autofree char *format = g_strdup_printf ("%%.%df", attempt / 2);
      char number[G_ASCII_DTOSTR_BUF_SIZE];
      g_autofree char *text = NULL;
      guint64 read_back = 0;

      g_ascii_formatd (number, sizeof number, format, ((double) bytes + 0.5) / (in_gib ? 1 << 30 : 1 << 20));
      text = g_strconcat (number, in_gib ? " GiB" : " MiB", NULL);
      if (!skerry_parse_memory (text, &read_back, NULL) || read_back == bytes || attempt == 15)
        return g_steal_pointer (&text);
    }
}

char *
skerry_word_env_set (SkerryEnvSet *env_set, SkerryEnvItemKind kind)
{
  GListModel *items = skerry_env_set_get_list (env_set, kind);
  GString *list = g_string_new (NULL);

  for (guint i = 0; i < g_list_model_get_n_items (items); i++)
    {
      g_autoptr (SkerryEnvItem) env_item = g_list_model_get_item (items, i);

      add_item (list, "%s", skerry_env_item_get_name (env_item));
    }
  return g_string_free (list, list->len == 0);
}

static guint
count_value (GHashTable *permissions, const char *value)
{
  g_autoptr (GList) values = g_hash_table_get_values (permissions);
  guint count = 0;

  for (GList *item = values; item != NULL; item = item->next)
    count += g_str_equal (item->data, value);
  return count;
}

char *
skerry_word_permissions (GHashTable *permissions)
{
  GString *list = g_string_new (NULL);
  guint allowed = count_value (permissions, "allow");
  guint asked = count_value (permissions, "ask");
  guint denied = count_value (permissions, "deny");

  if (allowed > 0)
    add_item (list, ngettext ("%u allowed", "%u allowed", allowed), allowed);
  if (asked > 0)
    add_item (list, ngettext ("%u asks first", "%u ask first", asked), asked);
  if (denied > 0)
    add_item (list, ngettext ("%u denied", "%u denied", denied), denied);
  return g_string_free (list, FALSE);
}

const char *
skerry_word_default_version (const SkerryTechnology *technology)
{
  return technology->service != NULL ? technology->service->version : technology->default_version;
}

static void
list_technologies (GString *list, const SkerryEnvironment *environment, SkerryTechnologyKind kind)
{
  gsize count;
  const SkerryTechnology *catalog = skerry_catalog_list (&count);

  for (const SkerryTechnology *row = catalog; row < catalog + count; row++)
    if (row->kind == kind && skerry_environment_has_technology (environment, row->id))
      {
        const char *version = g_hash_table_lookup (environment->versions, row->id);

        add_item (list, "%s%s%s", row->title, version != NULL ? " " : "", version != NULL ? version : "");
      }
  for (guint i = 0; kind == SKERRY_TECHNOLOGY_SERVICE && i < environment->sidecars->len; i++)
    {
      const SkerrySidecar *sidecar = environment->sidecars->pdata[i];

      add_item (list, "%s (%s)", sidecar->name, sidecar->image);
    }
}

char *
skerry_word_technologies (const SkerryEnvironment *environment, SkerryTechnologyKind kind)
{
  GString *list = g_string_new (NULL);

  list_technologies (list, environment, kind);
  return g_string_free (list, list->len == 0);
}

static void
list_accounts (GString *list, const SkerrySpec *spec)
{
  for (guint i = 0; i < spec->accounts->len; i++)
    {
      const SkerryAccount *account = spec->accounts->pdata[i];

      add_item (list, "%s (%s)", account->base_url != NULL ? account->base_url : skerry_account_get_title (account),
                skerry_account_get_default_model (account));
    }
  if (list->len == 0)
    add_item (list, "%s", _ ("None; sign in from the terminal"));
}

static const char *
describe_commits (const SkerrySpec *spec)
{
  return spec->git_writable ? _ ("Commits arrive in your repository") : _ ("Commits stay in the sandbox");
}

static void
list_git (GString *list, const SkerrySpec *spec)
{
  add_item (list, "%s", describe_commits (spec));
  if (*spec->git_name != '\0')
    add_item (list, "%s", spec->git_name);
  if (*spec->git_email != '\0')
    add_item (list, "%s", spec->git_email);
}

static void
list_hidden (GString *list, const SkerrySpec *spec, const SkerrySurvey *survey)
{
  g_autoptr (GPtrArray) secrets =
      survey != NULL ? skerry_survey_list_secrets (survey, spec->let_in) : g_ptr_array_new ();
  g_autoptr (GList) named = skerry_spec_list_hidden (spec);
  guint count = 0;

  for (guint i = 0; i < secrets->len; i++)
    {
      const SkerrySurveySecret *secret = secrets->pdata[i];

      if (!g_hash_table_contains (spec->hidden, secret->path) && ++count <= MAX_LISTED_SECRETS)
        add_item (list, "%s", secret->path);
    }
  for (GList *path = named; path != NULL; path = path->next)
    add_item (list, "%s", (char *) path->data);
  if (count > MAX_LISTED_SECRETS)
    add_item (list, ngettext ("%u more", "%u more", count - MAX_LISTED_SECRETS), count - MAX_LISTED_SECRETS);
}

static const char *
describe_path (const char *path)
{
  return g_str_equal (path, ".") ? _ ("The Whole Project") : path;
}

static void
list_paths (GString *list, GStrv paths)
{
  for (; *paths != NULL; paths++)
    add_item (list, "%s", describe_path (*paths));
}

static void
list_shared (GString *list, const SkerrySpec *spec)
{
  for (guint i = 0; i < spec->shared_folders->len; i++)
    {
      const SkerrySharedFolder *folder = spec->shared_folders->pdata[i];

      add_item (list, folder->writable ? _ ("%s (writable, with no undo)") : _ ("%s (read-only)"),
                describe_path (folder->path));
    }
}

static void
list_limits (GString *list, const SkerrySpec *spec)
{
  g_autofree char *memory = skerry_word_memory (spec->memory);

  add_item (list, _ ("%s of memory"), memory);
  if (spec->cpus > 0)
    add_item (list, ngettext ("%g processor", "%g processors", spec->cpus == 1 ? 1 : 2), spec->cpus);
  add_item (list, ngettext ("%u process", "%u processes", spec->processes), spec->processes);
}

static void
list_env_set (GString *list, const SkerrySpec *spec, SkerryEnvItemKind kind)
{
  g_autofree char *names = spec->env_set != NULL ? skerry_word_env_set (spec->env_set, kind) : NULL;

  if (names != NULL)
    add_item (list, "%s", names);
}

static void
list_tokens (GString *list, const SkerrySpec *spec)
{
  for (guint i = 0; i < spec->tokens->len; i++)
    {
      SkerryToken *token = ((SkerryCredential *) spec->tokens->pdata[i])->token;

      add_item (list, skerry_token_get_read_only (token) ? _ ("%s (read-only)") : _ ("%s (can push and publish)"),
                skerry_token_get_address (token));
    }
}

/* Empties @list into a line of the summary; one with nothing to say is left out. */
static void
add_line (GStrvBuilder *lines, const char *title, GString *list)
{
  g_autofree char *value = g_utf8_make_valid (list->str, -1);

  if (*value != '\0')
    g_strv_builder_add_many (lines, title, value, NULL);
  g_string_truncate (list, 0);
}

GStrv
skerry_word_summary (const SkerrySpec *spec, const SkerrySurvey *survey)
{
  g_autoptr (GStrvBuilder) lines = g_strv_builder_new ();
  g_autoptr (GString) list = g_string_new (NULL);
  g_autofree char *permissions = skerry_word_permissions (spec->permissions);
  g_autofree char *forwards = skerry_port_list_format (spec->forwards);
  g_autofree char *budget = skerry_format_budget (spec->budget.dollars, spec->budget.tokens);
  SkerryProfile *profile = skerry_profiles_find (skerry_get_profiles (), spec->profile);
  SkerryProfileSnapshot *inherited = profile != NULL ? skerry_profile_get_snapshot (profile) : NULL;
  guint n_hosts = spec->network == SKERRY_NETWORK_GUARDED ? g_strv_length (spec->allowed_hosts) : 0;

  add_line (lines, _ ("Name"), g_string_assign (list, spec->name));
  add_line (lines, _ ("Project"), g_string_assign (list, spec->project));
  if (inherited != NULL)
    add_line (lines, _ ("Profile"), g_string_assign (list, inherited->name));
  if (inherited != NULL && inherited->remote)
    add_line (lines, _ ("Server"), g_string_assign (list, inherited->server_name));
  if (spec->environment->devcontainer != NULL)
    add_line (lines, _ ("Dev Container"), g_string_assign (list, spec->environment->devcontainer->path));
  list_technologies (list, spec->environment, SKERRY_TECHNOLOGY_RUNTIME);
  add_line (lines, _ ("Runtimes"), list);
  list_technologies (list, spec->environment, SKERRY_TECHNOLOGY_TOOL);
  for (char **package = spec->environment->packages; *package != NULL; package++)
    add_item (list, "%s", *package);
  add_line (lines, _ ("Tools"), list);
  list_technologies (list, spec->environment, SKERRY_TECHNOLOGY_SERVICE);
  add_line (lines, _ ("Services"), list);
  add_line (lines, _ ("Set-Up"), g_string_assign (list, spec->environment->setup));
  add_line (lines, _ ("At Each Start"), g_string_assign (list, spec->environment->start));
  add_line (lines, _ ("Check"), g_string_assign (list, spec->environment->check));
  add_line (lines, _ ("Forwarded Ports"), g_string_assign (list, forwards));
  add_item (list, "%s", spec->agent->title);
  if (spec->bring_own_setup)
    add_item (list, "%s", _ ("with your instructions, skills and commands"));
  add_line (lines, _ ("Agent"), list);
  list_accounts (list, spec);
  add_line (lines, _ ("Providers"), list);
  add_item (list, "%s", permissions);
  if (spec->trust_project)
    add_item (list, "%s", _ ("unless the project’s configuration says otherwise"));
  add_line (lines, _ ("Permissions"), list);
  list_git (list, spec);
  add_line (lines, _ ("Git"), list);
  list_hidden (list, spec, survey);
  add_line (lines, _ ("Hidden Files"), list);
  list_paths (list, spec->let_in);
  add_line (lines, _ ("Let In"), list);
  list_paths (list, spec->copied);
  add_line (lines, _ ("Copied"), list);
  list_paths (list, spec->left_out);
  add_line (lines, _ ("Left Out"), list);
  list_shared (list, spec);
  add_line (lines, _ ("Shared Folders"), list);
  add_item (list, "%s", skerry_network_mode_get_title (spec->network));
  if (n_hosts > 0)
    add_item (list, ngettext ("%u more host allowed", "%u more hosts allowed", n_hosts), n_hosts);
  add_line (lines, _ ("Network"), list);
  list_tokens (list, spec);
  add_line (lines, _ ("Tokens"), list);
  add_line (lines, _ ("Budget"), g_string_assign (list, budget));
  list_limits (list, spec);
  add_line (lines, _ ("Limits"), list);
  list_env_set (list, spec, SKERRY_ENV_ITEM_VARIABLE);
  add_line (lines, _ ("Own Variables"), list);
  list_env_set (list, spec, SKERRY_ENV_ITEM_FILE);
  add_line (lines, _ ("Own Files"), list);
  return g_strv_builder_end (lines);
}

static void add_clause (GString *line, const char *format, ...) G_GNUC_PRINTF (2, 3);

static void
add_clause (GString *line, const char *format, ...)
{
  va_list arguments;

  if (line->len > 0)
    g_string_append (line, " · ");
  va_start (arguments, format);
  g_string_append_vprintf (line, format, arguments);
  va_end (arguments);
}

/* Empties @list into a clause of @line, unless it has nothing. @title may be NULL. */
static void
add_list (GString *line, const char *title, GString *list)
{
  if (list->len > 0 && title != NULL)
    add_clause (line, C_ ("a title and its list", "%s: %s"), title, list->str);
  else if (list->len > 0)
    add_clause (line, "%s", list->str);
  g_string_truncate (list, 0);
}

char *
skerry_word_technology_step (const SkerrySpec *spec, const SkerryFindings *findings)
{
  GString *line = g_string_new (NULL);
  g_autoptr (GString) list = g_string_new (NULL);
  g_autofree char *forwards = skerry_port_list_format (spec->forwards);

  if (findings->n_problems > 0)
    add_clause (line, ngettext ("%u file could not be used", "%u files could not be used", findings->n_problems),
                findings->n_problems);
  if (spec->environment->devcontainer != NULL)
    add_clause (line, "%s", _ ("The project’s dev container"));
  list_technologies (list, spec->environment, SKERRY_TECHNOLOGY_RUNTIME);
  list_technologies (list, spec->environment, SKERRY_TECHNOLOGY_TOOL);
  list_technologies (list, spec->environment, SKERRY_TECHNOLOGY_SERVICE);
  add_list (line, NULL, list);
  add_list (line, _ ("Forwarded ports"), g_string_assign (list, forwards));
  add_list (line, _ ("Set-up"), g_string_assign (list, spec->environment->setup));
  return g_string_free (line, FALSE);
}

char *
skerry_word_files_step (const SkerrySpec *spec, const SkerryFindings *findings)
{
  GString *line = g_string_new (NULL);
  g_autoptr (GString) list = g_string_new (NULL);

  /* What the agent gets to see comes first, since a long line is cut. */
  list_paths (list, spec->let_in);
  add_list (line, _ ("Let in"), list);
  list_shared (list, spec);
  add_list (line, _ ("Shared"), list);
  list_hidden (list, spec, findings->survey);
  add_list (line, _ ("Hidden from the agent"), list);
  if (line->len == 0)
    add_clause (line, "%s", _ ("Any keys and .env files are hidden from the agent"));
  list_paths (list, spec->left_out);
  add_list (line, _ ("Left out"), list);
  return g_string_free (line, FALSE);
}

char *
skerry_word_network_step (const SkerrySpec *spec, const SkerryFindings *findings)
{
  static const char *const meanings[] = {
    [SKERRY_NETWORK_GUARDED] = N_ ("Skerry asks before the agent reaches a new host"),
    [SKERRY_NETWORK_OPEN] = N_ ("the agent can reach any host"),
    [SKERRY_NETWORK_OFFLINE] = N_ ("the agent reaches only its providers and services"),
  };
  GString *line = g_string_new (NULL);
  g_autoptr (GString) list = g_string_new (_ (meanings[spec->network]));
  guint n_hosts = spec->network == SKERRY_NETWORK_GUARDED ? g_strv_length (spec->allowed_hosts) : 0;

  add_list (line, skerry_network_mode_get_title (spec->network), list);
  if (n_hosts > 0)
    add_clause (line, ngettext ("%u more host allowed", "%u more hosts allowed", n_hosts), n_hosts);
  list_tokens (list, spec);
  add_list (line, _ ("Tokens"), list);
  return g_string_free (line, FALSE);
}

/* Those that the user has set to @value. */
static void
list_permissions (GString *list, const SkerrySpec *spec, const char *value)
{
  gsize count;
  const SkerryAgentPermission *permissions = skerry_agent_permission_list (&count);

  for (gsize i = 0; i < count; i++)
    if (g_strcmp0 (g_hash_table_lookup (spec->permissions, permissions[i].id), value) == 0 &&
        !g_str_equal (permissions[i].default_value, value))
      add_item (list, "%s", _ (permissions[i].title));
}

char *
skerry_word_permissions_step (const SkerrySpec *spec, const SkerryFindings *findings)
{
  GString *line = g_string_new (NULL);
  g_autoptr (GString) list = g_string_new (NULL);

  list_permissions (list, spec, "ask");
  if (list->len == 0)
    add_clause (line, "%s", _ ("The agent works without asking"));
  add_list (line, _ ("Asks first"), list);
  list_permissions (list, spec, "deny");
  add_list (line, _ ("Denied"), list);
  if (spec->trust_project)
    add_clause (line, "%s", _ ("The project’s configuration is trusted"));
  add_clause (line, "%s", describe_commits (spec));
  return g_string_free (line, FALSE);
}

char *
skerry_word_limits_step (const SkerrySpec *spec, const SkerryFindings *findings)
{
  GString *line = g_string_new (NULL);
  g_autofree char *budget = skerry_format_budget (spec->budget.dollars, spec->budget.tokens);
  g_autofree char *memory = skerry_word_memory (spec->memory);

  add_clause (line, "%s", budget);
  add_clause (line, _ ("%s of memory"), memory);
  return g_string_free (line, FALSE);
}

char *
skerry_word_profile_step (const SkerrySpec *spec, const SkerryFindings *findings)
{
  GString *line = g_string_new (NULL);
  g_autoptr (GString) list = g_string_new (NULL);
  SkerryProfile *profile = skerry_profiles_find (skerry_get_profiles (), spec->profile);

  add_clause (line, "%s", profile != NULL ? skerry_profile_get_snapshot (profile)->name : _ ("No profile"));
  add_clause (line, "%s",
              spec->bring_own_setup ? _ ("With your instructions and skills")
                                    : _ ("Without your instructions and skills"));
  list_env_set (list, spec, SKERRY_ENV_ITEM_VARIABLE);
  list_env_set (list, spec, SKERRY_ENV_ITEM_FILE);
  add_list (line, NULL, list);
  return g_string_free (line, FALSE);
}

char *
skerry_word_review_step (const SkerrySpec *spec, const SkerryFindings *findings)
{
  return g_strdup (*spec->environment->custom_commands != '\0'
                       ? _ ("All settings, and the Dockerfile with your custom commands")
                       : _ ("All settings, and the Dockerfile"));
}
