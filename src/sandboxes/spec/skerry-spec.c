#include "config.h"

#include "sandboxes/spec/skerry-spec.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-paths.h"
#include "container/skerry-sandbox-layout.h"
#include "environment/skerry-dockerfile.h"

#define MIN_MEMORY (G_GUINT64_CONSTANT (256) << 20)
#define MAX_MEMORY (G_GUINT64_CONSTANT (1) << 44)
#define MIN_CPUS 0.1
#define MAX_CPUS 1024
#define MIN_PROCESSES 64
#define MAX_PROCESSES 4194304
#define MAX_LINE_LENGTH 256
#define MAX_TEXT_KIB 64

#define DEFAULT_MEMORY (G_GUINT64_CONSTANT (4) << 30)

G_DEFINE_BOXED_TYPE (SkerrySpec, skerry_spec, skerry_spec_copy, skerry_spec_free)

static GHashTable *
table_new (GHashTable *original)
{
  GHashTable *table = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  GHashTableIter iter;
  gpointer key, value;

  if (original != NULL)
    for (g_hash_table_iter_init (&iter, original); g_hash_table_iter_next (&iter, &key, &value);)
      g_hash_table_insert (table, g_strdup (key), g_strdup (value));
  return table;
}

SkerrySpec *
skerry_spec_new (void)
{
  SkerrySpec *self = g_new (SkerrySpec, 1);
  gsize count;

  *self = (SkerrySpec){
    .name = g_strdup (""),
    .project = g_strdup (""),
    .profile = g_strdup (""),
    .tokens = skerry_credentials_new (),
    .bring_own_setup = TRUE,
    .mcp_servers = skerry_mcp_list_from_json (NULL),
    .environment = skerry_environment_new (),
    .agent = skerry_agent_kind_list (&count),
    .accounts = g_ptr_array_new_with_free_func ((GDestroyNotify) skerry_account_free),
    .permissions = table_new (NULL),
    .git_name = g_strdup (""),
    .git_email = g_strdup (""),
    .git_autocrlf = g_strdup ("false"),
    .repository = g_strdup (""),
    .hidden = table_new (NULL),
    .let_in = g_new0 (char *, 1),
    .copied = g_new0 (char *, 1),
    .left_out = g_new0 (char *, 1),
    .shared_folders = skerry_shared_folders_new (),
    .network = SKERRY_NETWORK_GUARDED,
    .allowed_hosts = g_new0 (char *, 1),
    .forwards = skerry_port_list_new (),
    .memory = DEFAULT_MEMORY,
    .processes = SKERRY_DEFAULT_PROCESSES,
    .budget = SKERRY_SANDBOX_LIMITS,
  };
  skerry_spec_check_field (self, SKERRY_SPEC_PERMISSIONS, NULL);
  return self;
}

static gpointer
copy_account (gconstpointer account, gpointer unused)
{
  return skerry_account_copy (account);
}

SkerrySpec *
skerry_spec_copy (const SkerrySpec *self)
{
  SkerrySpec *copy = g_memdup2 (self, sizeof *self);

  copy->name = g_strdup (self->name);
  copy->project = g_strdup (self->project);
  copy->profile = g_strdup (self->profile);
  copy->env_set = self->env_set != NULL ? skerry_env_set_copy (self->env_set) : NULL;
  copy->tokens = skerry_credentials_copy (self->tokens);
  copy->mcp_servers = skerry_mcp_list_from_json (NULL);
  skerry_mcp_list_assign (copy->mcp_servers, self->mcp_servers);
  copy->environment = skerry_environment_copy (self->environment);
  copy->accounts = g_ptr_array_copy (self->accounts, copy_account, NULL);
  copy->permissions = table_new (self->permissions);
  copy->git_name = g_strdup (self->git_name);
  copy->git_email = g_strdup (self->git_email);
  copy->git_autocrlf = g_strdup (self->git_autocrlf);
  copy->repository = g_strdup (self->repository);
  copy->hidden = table_new (self->hidden);
  copy->let_in = g_strdupv (self->let_in);
  copy->copied = g_strdupv (self->copied);
  copy->left_out = g_strdupv (self->left_out);
  copy->shared_folders = skerry_shared_folders_copy (self->shared_folders);
  copy->allowed_hosts = g_strdupv (self->allowed_hosts);
  copy->forwards = g_array_copy (self->forwards);
  return copy;
}

void
skerry_spec_free (SkerrySpec *self)
{
  g_free (self->name);
  g_free (self->project);
  g_free (self->profile);
  g_clear_object (&self->env_set);
  g_ptr_array_unref (self->tokens);
  g_ptr_array_unref (self->mcp_servers);
  skerry_environment_free (self->environment);
  g_ptr_array_unref (self->accounts);
  g_hash_table_unref (self->permissions);
  g_free (self->git_name);
  g_free (self->git_email);
  g_free (self->git_autocrlf);
  g_free (self->repository);
  g_hash_table_unref (self->hidden);
  g_strfreev (self->let_in);
  g_strfreev (self->copied);
  g_strfreev (self->left_out);
  g_ptr_array_unref (self->shared_folders);
  g_strfreev (self->allowed_hosts);
  g_array_unref (self->forwards);
  g_free (self);
}

GList *
skerry_spec_list_hidden (const SkerrySpec *self)
{
  return g_list_sort (g_hash_table_get_keys (self->hidden), (GCompareFunc) strcmp);
}

void
skerry_spec_blame_project (GError **error)
{
  if (error == NULL || !g_error_matches (*error, SKERRY_ERROR, SKERRY_ERROR_INVALID))
    return;
  (*error)->domain = SKERRY_SPEC_ERROR;
  (*error)->code = SKERRY_SPEC_PROJECT;
}

gboolean
skerry_spec_resolve_shared_folders (SkerrySpec *self, SkerryDisk *disk, GError **error)
{
  g_autoptr (GError) cause = NULL;
  GPtrArray *resolved = skerry_shared_folders_resolve (self->shared_folders, self->project, disk, &cause);

  if (resolved != NULL)
    {
      g_ptr_array_unref (self->shared_folders);
      self->shared_folders = resolved;
    }
  else if (g_error_matches (cause, SKERRY_ERROR, SKERRY_ERROR_INVALID))
    g_set_error_literal (error, SKERRY_SPEC_ERROR, SKERRY_SPEC_SHARED_FOLDERS, cause->message);
  else
    g_propagate_error (error, g_steal_pointer (&cause));
  return resolved != NULL;
}

static void
set_list (GStrv *list, GStrv value)
{
  GStrv copy = g_strdupv (value);

  g_strfreev (*list);
  *list = copy;
}

static void
set_table (GHashTable **table, GHashTable *value)
{
  GHashTable *copy = table_new (value);

  g_hash_table_unref (*table);
  *table = copy;
}

SkerryRules *
skerry_spec_dup_hiding (const SkerrySpec *self)
{
  SkerryRules *rules = skerry_rules_new ();

  set_table (&rules->hidden, self->hidden);
  set_list (&rules->let_in, self->let_in);
  set_list (&rules->left_out, self->left_out);
  return rules;
}

SkerryRules *
skerry_spec_dup_rules (const SkerrySpec *self)
{
  SkerryRules *rules = skerry_spec_dup_hiding (self);

  set_list (&rules->carried, self->copied);
  skerry_take_string (&rules->repository, g_strdup (self->repository));
  rules->commits_come_out = self->git_writable;
  skerry_shared_folders_leave_out (self->shared_folders, rules);

  if (!self->trust_project)
    for (const char *const *folder = skerry_agent_kind_get_plugin_folders (self->agent); folder && *folder; folder++)
      skerry_rules_leave_out (rules, *folder);
  return rules;
}

GStrv
skerry_spec_dup_settled_paths (const SkerrySpec *self)
{
  g_autoptr (GStrvBuilder) paths = g_strv_builder_new ();

  g_strv_builder_addv (paths, (const char **) self->copied);
  g_strv_builder_addv (paths, (const char **) self->left_out);
  for (guint i = 0; i < self->shared_folders->len; i++)
    {
      const SkerrySharedFolder *folder = self->shared_folders->pdata[i];
      g_autofree char *full = g_canonicalize_filename (folder->path, self->project);

      if (skerry_path_is_within (full, self->project))
        g_strv_builder_add (paths, g_str_equal (full, self->project) ? "." : full + strlen (self->project) + 1);
    }
  return g_strv_builder_end (paths);
}

void
skerry_spec_adopt_rules (SkerrySpec *self, const SkerrySpec *other)
{
  set_table (&self->hidden, other->hidden);
  set_list (&self->let_in, other->let_in);
  set_list (&self->copied, other->copied);
  set_list (&self->left_out, other->left_out);
  skerry_take_string (&self->repository, g_strdup (other->repository));
  self->git_writable = other->git_writable;
  self->budget = other->budget;
  skerry_mcp_list_assign (self->mcp_servers, other->mcp_servers);
  skerry_take_string (&self->environment->setup, g_strdup (other->environment->setup));
  skerry_take_string (&self->environment->check, g_strdup (other->environment->check));
  skerry_take_string (&self->environment->start, g_strdup (other->environment->start));
  g_array_set_size (self->forwards, 0);
  g_array_append_vals (self->forwards, other->forwards->data, other->forwards->len);
}

char *
skerry_spec_dup_dockerfile (const SkerrySpec *self)
{
  g_autofree char *install_agent = skerry_agent_kind_dup_install_command (self->agent);
  g_autofree char *base = skerry_environment_dup_base (self->environment);
  SkerryRecipe recipe = {
    .environment = self->environment,
    .base_image = base,
    .agent_title = self->agent->title,
    .install_agent = install_agent,
  };

  return skerry_dockerfile_render (&recipe);
}

G_DEFINE_QUARK (SkerrySpecError, skerry_spec_error)

static gboolean refuse (GError **error, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* skerry_spec_check_field() puts the field in the code. */
static gboolean
refuse (GError **error, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_propagate_error (error, g_error_new_valist (SKERRY_SPEC_ERROR, 0, format, arguments));
  va_end (arguments);
  return FALSE;
}

static gboolean
matches (const char *pattern, const char *text)
{
  return g_regex_match_simple (pattern, text, G_REGEX_DOLLAR_ENDONLY, 0);
}

static gboolean
check_name (SkerrySpec *self, GError **error)
{
  if (*g_strstrip (self->name) == '\0')
    return refuse (error, _ ("The sandbox needs a name."));
  if (strlen (self->name) > SKERRY_MAX_NAME_LENGTH)
    return refuse (error, _ ("A name has at most %d characters."), SKERRY_MAX_NAME_LENGTH);
  return matches ("^[a-z0-9][a-z0-9_.-]*$", self->name) ||
         refuse (error,
                 _ ("A name has lower-case letters, digits, “_”, “.” and “-”, and starts with a letter or digit."));
}

static gboolean
check_project (SkerrySpec *self, GError **error)
{
  return *self->project != '\0' || refuse (error, _ ("The sandbox needs a project folder."));
}

static gboolean
check_profile (SkerrySpec *self, GError **error)
{
  skerry_take_string (&self->profile, g_ascii_strdown (g_strstrip (self->profile), -1));
  return matches ("^[a-z0-9-]{0,16}$", self->profile) ||
         refuse (error, _ ("“%s” is not a profile’s ID."), self->profile);
}

static gboolean
check_allowed_hosts (SkerrySpec *self, GError **error)
{
  return skerry_tidy_words (&self->allowed_hosts, skerry_host_pattern_parse, error);
}

static gboolean
check_accounts (SkerrySpec *self, GError **error)
{
  if (self->accounts->len > SKERRY_MAX_LIST_LENGTH)
    return refuse (error, _ ("A list has at most %d entries."), SKERRY_MAX_LIST_LENGTH);

  for (guint i = 0; i < self->accounts->len; i++)
    {
      SkerryAccount *account = self->accounts->pdata[i];

      if (!skerry_account_check (account, error))
        return FALSE;
      for (guint j = 0; j < i; j++)
        if (g_str_equal (account->id, ((SkerryAccount *) self->accounts->pdata[j])->id))
          return refuse (error, _ ("The provider “%s” is listed twice."), account->id);
    }
  return TRUE;
}

static gboolean
check_permissions (SkerrySpec *self, GError **error)
{
  const char *values[] = { "allow", "ask", "deny", NULL };
  gsize count;
  const SkerryAgentPermission *known = skerry_agent_permission_list (&count);
  GHashTableIter iter;
  gpointer id, value;

  for (g_hash_table_iter_init (&iter, self->permissions); g_hash_table_iter_next (&iter, &id, &value);)
    {
      gsize i = 0;

      while (i < count && !g_str_equal (known[i].id, id))
        i++;
      if (i == count)
        return refuse (error, _ ("“%s” is not a permission."), (char *) id);
      if (!g_strv_contains (values, value))
        return refuse (error, _ ("The permission “%s” must be allow, ask or deny."), (char *) id);
    }

  for (gsize i = 0; i < count; i++)
    if (!g_hash_table_contains (self->permissions, known[i].id))
      g_hash_table_insert (self->permissions, g_strdup (known[i].id), g_strdup (known[i].default_value));
  return TRUE;
}

static gboolean
is_git_identity (char *text)
{
  return strlen (g_strstrip (text)) <= MAX_LINE_LENGTH && !matches ("[[:cntrl:]<>]", text);
}

static gboolean
check_git_name (SkerrySpec *self, GError **error)
{
  return is_git_identity (self->git_name) ||
         refuse (error, _ ("The git name must be one line of at most %d bytes, without “<” or “>”."), MAX_LINE_LENGTH);
}

static gboolean
check_git_email (SkerrySpec *self, GError **error)
{
  return is_git_identity (self->git_email) ||
         refuse (error, _ ("The git email must be one line of at most %d bytes, without “<” or “>”."), MAX_LINE_LENGTH);
}

static gboolean
check_git_autocrlf (SkerrySpec *self, GError **error)
{
  skerry_take_string (&self->git_autocrlf, g_ascii_strdown (g_strstrip (self->git_autocrlf), -1));
  return matches ("^(true|false|input)$", self->git_autocrlf) ||
         refuse (error, _ ("Git’s autocrlf must be true, false or input."));
}

static gboolean
check_hidden (SkerrySpec *self, GError **error)
{
  g_autoptr (GHashTable) tidied = table_new (NULL);
  GHashTableIter iter;
  gpointer typed, text;

  if (g_hash_table_size (self->hidden) > SKERRY_MAX_LIST_LENGTH)
    return refuse (error, _ ("A list has at most %d entries."), SKERRY_MAX_LIST_LENGTH);

  for (g_hash_table_iter_init (&iter, self->hidden); g_hash_table_iter_next (&iter, &typed, &text);)
    {
      g_autofree char *path = g_strdup (typed);

      if (!skerry_rules_tidy_path (path, error))
        return FALSE;
      if (g_str_equal (path, "."))
        return refuse (error, _ ("That would hide the whole project. Name a file, folder or pattern in it."));
      if (strlen (text) > MAX_TEXT_KIB * 1024)
        return refuse (error, _ ("The substitute for “%s” is longer than %d KiB."), path, MAX_TEXT_KIB);
      g_hash_table_insert (tidied, g_steal_pointer (&path), g_strdup (text));
    }
  set_table (&self->hidden, tidied);
  return TRUE;
}

/* Leaves each path once. */
static gboolean
tidy_paths (GStrv paths, GError **error)
{
  guint kept = 0;

  if (g_strv_length (paths) > SKERRY_MAX_LIST_LENGTH)
    return refuse (error, _ ("A list has at most %d entries."), SKERRY_MAX_LIST_LENGTH);
  for (char **path = paths; *path != NULL; path++)
    if (!skerry_rules_tidy_path (*path, error))
      return FALSE;

  for (char **place = paths; *place != NULL; place++)
    {
      char *path = g_steal_pointer (place);

      if (g_strv_contains ((const char *const *) paths, path))
        g_free (path);
      else
        paths[kept++] = path;
    }
  return TRUE;
}

static gboolean
check_let_in (SkerrySpec *self, GError **error)
{
  if (!tidy_paths (self->let_in, error))
    return FALSE;
  for (char **path = self->let_in; *path != NULL; path++)
    if (g_hash_table_contains (self->hidden, *path))
      return refuse (error, _ ("“%s” cannot be both hidden and let in."), *path);
  return TRUE;
}

static gboolean
check_copied (SkerrySpec *self, GError **error)
{
  return tidy_paths (self->copied, error);
}

static gboolean
check_left_out (SkerrySpec *self, GError **error)
{
  if (!tidy_paths (self->left_out, error))
    return FALSE;
  for (char **path = self->left_out; *path != NULL; path++)
    if (g_str_equal (*path, "."))
      return refuse (error, _ ("That would leave out the whole project. Name a file or folder in it."));
    else if (g_strv_contains ((const char *const *) self->copied, *path))
      return refuse (error, _ ("“%s” cannot be both copied and left out."), *path);
  return TRUE;
}

static gboolean
check_shared_folders (SkerrySpec *self, GError **error)
{
  return skerry_shared_folders_check (self->shared_folders, error);
}

static gboolean
check_forwards (SkerrySpec *self, GError **error)
{
  return skerry_port_list_check (self->forwards, error);
}

static gboolean
check_memory (SkerrySpec *self, GError **error)
{
  return (self->memory >= MIN_MEMORY && self->memory <= MAX_MEMORY) ||
         refuse (error, _ ("The memory limit must be between 256 MiB and 16 TiB."));
}

static gboolean
check_cpus (SkerrySpec *self, GError **error)
{
  return self->cpus == 0 || (self->cpus >= MIN_CPUS && self->cpus <= MAX_CPUS) ||
         refuse (error, _ ("The processor limit must be between %g and %d, or 0 for none."), MIN_CPUS, MAX_CPUS);
}

static gboolean
check_processes (SkerrySpec *self, GError **error)
{
  return (self->processes >= MIN_PROCESSES && self->processes <= MAX_PROCESSES) ||
         refuse (error, _ ("The process limit must be between %d and %d."), MIN_PROCESSES, MAX_PROCESSES);
}

gboolean
skerry_spec_check_field (SkerrySpec *self, SkerrySpecField field, GError **error)
{
  static gboolean (*const checks[SKERRY_SPEC_N_FIELDS]) (SkerrySpec *, GError **) = {
    [SKERRY_SPEC_NAME] = check_name,
    [SKERRY_SPEC_PROJECT] = check_project,
    [SKERRY_SPEC_PROFILE] = check_profile,
    [SKERRY_SPEC_ACCOUNTS] = check_accounts,
    [SKERRY_SPEC_PERMISSIONS] = check_permissions,
    [SKERRY_SPEC_GIT_NAME] = check_git_name,
    [SKERRY_SPEC_GIT_EMAIL] = check_git_email,
    [SKERRY_SPEC_GIT_AUTOCRLF] = check_git_autocrlf,
    [SKERRY_SPEC_HIDDEN] = check_hidden,
    [SKERRY_SPEC_LET_IN] = check_let_in,
    [SKERRY_SPEC_COPIED] = check_copied,
    [SKERRY_SPEC_LEFT_OUT] = check_left_out,
    [SKERRY_SPEC_SHARED_FOLDERS] = check_shared_folders,
    [SKERRY_SPEC_ALLOWED_HOSTS] = check_allowed_hosts,
    [SKERRY_SPEC_FORWARDS] = check_forwards,
    [SKERRY_SPEC_MEMORY] = check_memory,
    [SKERRY_SPEC_CPUS] = check_cpus,
    [SKERRY_SPEC_PROCESSES] = check_processes,
  };
  static gboolean (*const environment_checks[SKERRY_SPEC_N_FIELDS]) (SkerryEnvironment *, GError **) = {
    [SKERRY_SPEC_BASE_IMAGE] = skerry_environment_check_base_image,
    [SKERRY_SPEC_DEVCONTAINER] = skerry_environment_check_devcontainer,
    [SKERRY_SPEC_TECHNOLOGIES] = skerry_environment_check_technologies,
    [SKERRY_SPEC_VERSIONS] = skerry_environment_check_versions,
    [SKERRY_SPEC_PACKAGES] = skerry_environment_check_packages,
    [SKERRY_SPEC_CUSTOM_COMMANDS] = skerry_environment_check_custom_commands,
    [SKERRY_SPEC_SETUP] = skerry_environment_check_setup,
    [SKERRY_SPEC_CHECK] = skerry_environment_check_check,
    [SKERRY_SPEC_START] = skerry_environment_check_start,
  };
  g_autoptr (GError) cause = NULL;

  if (checks[field] != NULL ? checks[field](self, &cause) : environment_checks[field](self->environment, &cause))
    return TRUE;
  g_set_error_literal (error, SKERRY_SPEC_ERROR, field, cause->message);
  return FALSE;
}

gboolean
skerry_spec_check (SkerrySpec *self, GError **error)
{
  for (SkerrySpecField field = 0; field < SKERRY_SPEC_N_FIELDS; field++)
    if (!skerry_spec_check_field (self, field, error))
      return FALSE;
  return TRUE;
}
