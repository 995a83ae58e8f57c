#include "config.h"

#include <glib/gi18n.h>

#include "environment/skerry-catalog.h"
#include "sandboxes/spec/skerry-spec.h"

#define MIN_MEMORY (G_GUINT64_CONSTANT (256) << 20)
#define MAX_MEMORY (G_GUINT64_CONSTANT (1) << 44)
#define MIN_CPUS 0.1
#define MAX_CPUS 1024
#define MIN_PROCESSES 64
#define MAX_PROCESSES 4194304
#define MAX_LINE_LENGTH 256
#define MAX_TEXT_KIB 64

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
