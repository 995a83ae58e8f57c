#include "config.h"

#include "sandboxes/spec/skerry-spec.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "container/skerry-sandbox-layout.h"
#include "environment/skerry-catalog.h"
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
    .base_image = g_strdup (SKERRY_DEFAULT_BASE_IMAGE),
    .agent = skerry_agent_kind_list (&count),
    .technologies = g_new0 (char *, 1),
    .packages = g_new0 (char *, 1),
    .custom_commands = g_strdup (""),
    .accounts = g_ptr_array_new_with_free_func ((GDestroyNotify) skerry_account_free),
    .permissions = table_new (NULL),
    .git_name = g_strdup (""),
    .git_email = g_strdup (""),
    .git_autocrlf = g_strdup ("false"),
    .repository = g_strdup (""),
    .hidden = table_new (NULL),
    .network = SKERRY_NETWORK_GUARDED,
    .allowed_hosts = g_new0 (char *, 1),
    .memory = DEFAULT_MEMORY,
    .processes = SKERRY_DEFAULT_PROCESSES,
  };
  skerry_spec_check_field (self, SKERRY_SPEC_TECHNOLOGIES, NULL);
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
  copy->base_image = g_strdup (self->base_image);
  copy->technologies = g_strdupv (self->technologies);
  copy->packages = g_strdupv (self->packages);
  copy->custom_commands = g_strdup (self->custom_commands);
  copy->accounts = g_ptr_array_copy (self->accounts, copy_account, NULL);
  copy->permissions = table_new (self->permissions);
  copy->git_name = g_strdup (self->git_name);
  copy->git_email = g_strdup (self->git_email);
  copy->git_autocrlf = g_strdup (self->git_autocrlf);
  copy->repository = g_strdup (self->repository);
  copy->hidden = table_new (self->hidden);
  copy->allowed_hosts = g_strdupv (self->allowed_hosts);
  return copy;
}

void
skerry_spec_free (SkerrySpec *self)
{
  g_free (self->name);
  g_free (self->project);
  g_free (self->profile);
  g_clear_object (&self->env_set);
  g_free (self->base_image);
  g_strfreev (self->technologies);
  g_strfreev (self->packages);
  g_free (self->custom_commands);
  g_ptr_array_unref (self->accounts);
  g_hash_table_unref (self->permissions);
  g_free (self->git_name);
  g_free (self->git_email);
  g_free (self->git_autocrlf);
  g_free (self->repository);
  g_hash_table_unref (self->hidden);
  g_strfreev (self->allowed_hosts);
  g_free (self);
}

gboolean
skerry_spec_has_technology (const SkerrySpec *self, const char *id)
{
  return g_strv_contains ((const char *const *) self->technologies, id);
}

void
skerry_spec_set_technology (SkerrySpec *self, const char *id, gboolean wanted)
{
  g_autoptr (GStrvBuilder) ids = g_strv_builder_new ();
  gsize count;
  const SkerryTechnology *catalog = skerry_catalog_list (&count);

  /* In the catalog's order, so that the same choices make the same Dockerfile. */
  for (const SkerryTechnology *row = catalog; row < catalog + count; row++)
    if (row->always || (g_str_equal (row->id, id) ? wanted : skerry_spec_has_technology (self, row->id)))
      g_strv_builder_add (ids, row->id);

  g_strfreev (self->technologies);
  self->technologies = g_strv_builder_end (ids);
}

GList *
skerry_spec_list_hidden (const SkerrySpec *self)
{
  return g_list_sort (g_hash_table_get_keys (self->hidden), (GCompareFunc) strcmp);
}

GStrv
skerry_spec_dup_services (const SkerrySpec *self)
{
  g_autoptr (GStrvBuilder) services = g_strv_builder_new ();

  for (char **id = self->technologies; *id != NULL; id++)
    if (skerry_catalog_find (*id) != NULL && skerry_catalog_find (*id)->sidecar != NULL)
      g_strv_builder_add (services, *id);
  return g_strv_builder_end (services);
}

void
skerry_spec_blame_project (GError **error)
{
  if (error == NULL || !g_error_matches (*error, SKERRY_ERROR, SKERRY_ERROR_INVALID))
    return;
  (*error)->domain = SKERRY_SPEC_ERROR;
  (*error)->code = SKERRY_SPEC_PROJECT;
}

char *
skerry_spec_dup_dockerfile (const SkerrySpec *self)
{
  g_autofree char *install_agent = skerry_agent_kind_dup_install_command (self->agent);
  SkerryRecipe recipe = {
    .base_image = self->base_image,
    .agent_title = self->agent->title,
    .install_agent = install_agent,
    .technologies = self->technologies,
    .packages = self->packages,
    .custom_commands = self->custom_commands,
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
check_base_image (SkerrySpec *self, GError **error)
{
  if (*g_strstrip (self->base_image) == '\0')
    skerry_take_string (&self->base_image, g_strdup (SKERRY_DEFAULT_BASE_IMAGE));
  return skerry_is_image_name (self->base_image) ||
         refuse (error, _ ("The base image must be an image’s name, such as %s."), SKERRY_DEFAULT_BASE_IMAGE);
}

static gboolean
check_technologies (SkerrySpec *self, GError **error)
{
  for (char **id = self->technologies; *id != NULL; id++)
    {
      skerry_take_string (id, g_ascii_strdown (g_strstrip (*id), -1));
      if (skerry_catalog_find (*id) == NULL)
        return refuse (error, _ ("“%s” is not a runtime, tool or service that Skerry knows."), *id);
    }
  skerry_spec_set_technology (self, "", FALSE);
  return TRUE;
}

static gboolean
check_packages (SkerrySpec *self, GError **error)
{
  return skerry_tidy_words (&self->packages, skerry_parse_package, error);
}

static gboolean
check_allowed_hosts (SkerrySpec *self, GError **error)
{
  return skerry_tidy_words (&self->allowed_hosts, skerry_host_pattern_parse, error);
}

static gboolean
check_custom_commands (SkerrySpec *self, GError **error)
{
  if (strlen (g_strstrip (self->custom_commands)) > MAX_TEXT_KIB * 1024)
    return refuse (error, _ ("The custom commands are longer than %d KiB."), MAX_TEXT_KIB);
  return !g_str_has_suffix (self->custom_commands, "\\") ||
         refuse (error, _ ("The last command ends with “\\”, but no line follows."));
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
  GHashTableIter iter;
  gpointer path, text;

  if (g_hash_table_size (self->hidden) > SKERRY_MAX_LIST_LENGTH)
    return refuse (error, _ ("A list has at most %d entries."), SKERRY_MAX_LIST_LENGTH);

  for (g_hash_table_iter_init (&iter, self->hidden); g_hash_table_iter_next (&iter, &path, &text);)
    {
      if (matches ("(^|/)\\.{0,2}(/|$)|[[:cntrl:]]", path))
        return refuse (error, _ ("“%s” is not a file’s path inside the project, such as config/.env."), (char *) path);
      if (strlen (text) > MAX_TEXT_KIB * 1024)
        return refuse (error, _ ("The substitute for “%s” is longer than %d KiB."), (char *) path, MAX_TEXT_KIB);
    }
  return TRUE;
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
    [SKERRY_SPEC_BASE_IMAGE] = check_base_image,
    [SKERRY_SPEC_TECHNOLOGIES] = check_technologies,
    [SKERRY_SPEC_PACKAGES] = check_packages,
    [SKERRY_SPEC_CUSTOM_COMMANDS] = check_custom_commands,
    [SKERRY_SPEC_ACCOUNTS] = check_accounts,
    [SKERRY_SPEC_PERMISSIONS] = check_permissions,
    [SKERRY_SPEC_GIT_NAME] = check_git_name,
    [SKERRY_SPEC_GIT_EMAIL] = check_git_email,
    [SKERRY_SPEC_GIT_AUTOCRLF] = check_git_autocrlf,
    [SKERRY_SPEC_HIDDEN] = check_hidden,
    [SKERRY_SPEC_ALLOWED_HOSTS] = check_allowed_hosts,
    [SKERRY_SPEC_MEMORY] = check_memory,
    [SKERRY_SPEC_CPUS] = check_cpus,
    [SKERRY_SPEC_PROCESSES] = check_processes,
  };
  g_autoptr (GError) cause = NULL;

  if (checks[field](self, &cause))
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
