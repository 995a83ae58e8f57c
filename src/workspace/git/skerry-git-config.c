#include "workspace/git/skerry-git-config.h"

#include "workspace/git/skerry-git-id.h"

/* Each key repeats its section's name, so a short file can describe any amount of memory. */
#define MAX_KEY_BYTES ((gsize) 16 * 1024 * 1024)

typedef struct
{
  char *key;
  char *value;
} Setting;

struct _SkerryGitConfig
{
  GPtrArray *settings;
  gsize key_bytes; /* Of those that were parsed. */
};

static const char *const harmless_keys[] = {
  "branch.*.merge",
  "branch.*.rebase",
  "branch.autosetup*",
  "commit.cleanup",
  "core.abbrev",
  "core.autocrlf",
  "core.commentchar",
  "core.eol",
  "core.filemode",
  "core.quotepath",
  "core.safecrlf",
  "core.symlinks",
  "core.whitespace",
  "diff.algorithm",
  "diff.renames",
  "fetch.prune",
  "i18n.commitencoding",
  "init.defaultbranch",
  "merge.conflictstyle",
  "merge.ff",
  "pull.ff",
  "pull.rebase",
  "push.autosetupremote",
  "push.default",
  "rebase.autosquash",
  "remote.*.fetch",
  "remote.*.partialclonefilter",
  "remote.*.promisor",
  "remote.*.prune",
  "remote.*.tagopt",
  "submodule.*.active",
  "submodule.*.branch",
  "submodule.*.ignore",
  "submodule.active",
  "user.email",
  "user.name",
  NULL,
};

static const char *const address_keys[] = {
  "branch.*.pushremote", "branch.*.remote",    "extensions.partialclone", "remote.*.pushurl",
  "remote.*.url",        "remote.pushdefault", "submodule.*.url",         NULL,
};

static void
setting_free (gpointer data)
{
  Setting *setting = data;

  g_free (setting->key);
  g_free (setting->value);
  g_free (setting);
}

void
skerry_git_config_free (SkerryGitConfig *self)
{
  g_ptr_array_unref (self->settings);
  g_free (self);
}

void
skerry_git_config_add (SkerryGitConfig *self, const char *key, const char *value)
{
  Setting setting = { g_strdup (key), g_strdup (value) };

  g_ptr_array_add (self->settings, g_memdup2 (&setting, sizeof setting));
}

static const char *
skip_blanks (const char *at)
{
  return at + strspn (at, " \t\r");
}

/* Each of these returns where it stopped, or NULL at a fault. */

static const char *
parse_section (const char *at, GString *section)
{
  for (g_string_truncate (section, 0); g_ascii_isalnum (*at) || *at == '-' || *at == '.'; at++)
    g_string_append_c (section, g_ascii_tolower (*at));
  if (section->len == 0 || *section->str == '.')
    return NULL;
  if (*at == ']')
    return at + 1;
  at = skip_blanks (at);
  if (*at++ != '"')
    return NULL;
  for (g_string_append_c (section, '.'); *at != '"'; g_string_append_c (section, *at++))
    {
      at += *at == '\\';
      if (*at == '\0' || *at == '\n')
        return NULL;
    }
  return at[1] == ']' ? at + 2 : NULL;
}

static const char *
parse_escape (const char *at, GString *value)
{
  static const char letters[] = "ntb\\\"";
  const char *letter = *at != '\0' ? strchr (letters, *at) : NULL;

  if (letter != NULL)
    g_string_append_c (value, "\n\t\b\\\""[letter - letters]);
  at += at[0] == '\r' && at[1] == '\n';
  return letter != NULL || *at == '\n' ? at + 1 : *at == '\0' ? at : NULL;
}

static const char *
parse_value (const char *at, GString *value)
{
  gboolean is_quoted = FALSE;
  gsize kept = 0; /* The length without the white space at the end. */

  for (at = skip_blanks (at); at != NULL && *at != '\0' && *at != '\n' && (is_quoted || strchr ("#;", *at) == NULL);)
    {
      char character = *at++;

      if (character == '"')
        is_quoted = !is_quoted;
      else if (character == '\\')
        at = parse_escape (at, value);
      else
        g_string_append_c (value, character);
      if (is_quoted || !g_ascii_isspace (character))
        kept = value->len;
    }
  g_string_truncate (value, kept);
  return is_quoted ? NULL : at;
}

static const char *
parse_setting (SkerryGitConfig *self, const char *at, const GString *section)
{
  g_autoptr (GString) key = g_string_append_c (g_string_new (section->str), '.');
  g_autoptr (GString) value = g_string_new (NULL);

  self->key_bytes += key->len + sizeof (Setting);
  if (!g_ascii_isalpha (*at) || section->len == 0 || self->key_bytes > MAX_KEY_BYTES)
    return NULL;
  while (g_ascii_isalnum (*at) || *at == '-')
    g_string_append_c (key, g_ascii_tolower (*at++));
  at = skip_blanks (at);
  if (*at == '=')
    at = parse_value (at + 1, value);
  else if (*at == '\0' || *at == '\n')
    g_string_assign (value, "true");
  else
    return NULL;
  skerry_git_config_add (self, key->str, value->str);
  return at;
}

SkerryGitConfig *
skerry_git_config_parse (const char *text)
{
  g_autoptr (SkerryGitConfig) self = g_new0 (SkerryGitConfig, 1);
  g_autoptr (GString) section = g_string_new (NULL);
  const char *at = text ?: "";

  self->settings = g_ptr_array_new_with_free_func (setting_free);
  if (strncmp (at, "\357\273\277", 3) == 0)
    at += 3;
  while (at != NULL && *at != '\0')
    if (g_ascii_isspace (*at))
      at++;
    else if (*at == '#' || *at == ';')
      at += strcspn (at, "\n");
    else if (*at == '[')
      at = parse_section (at + 1, section);
    else
      at = parse_setting (self, at, section);
  return at != NULL ? g_steal_pointer (&self) : NULL;
}

static void
append_quoted (GString *text, const char *value, const char *end)
{
  g_string_append_c (text, '"');
  for (; value < end; value++)
    {
      if (strchr ("\\\"\n", *value) != NULL)
        g_string_append_c (text, '\\');
      g_string_append_c (text, *value == '\n' ? 'n' : *value);
    }
  g_string_append_c (text, '"');
}

static void
append_section (GString *text, const char *key, const char *end)
{
  const char *dot = strchr (key, '.');

  g_string_append_len (g_string_append_c (text, '['), key, dot - key);
  if (dot < end)
    append_quoted (g_string_append_c (text, ' '), dot + 1, end);
  g_string_append (text, "]\n");
}

static gboolean
is_plain (const char *value)
{
  for (const char *at = value; *at != '\0'; at++)
    if (!g_ascii_isgraph (*at) || strchr ("\\\"#;", *at) != NULL)
      return FALSE;
  return TRUE;
}

char *
skerry_git_config_print (SkerryGitConfig *self)
{
  GString *text = g_string_new (NULL);
  const char *last_key = ".";

  for (guint i = 0; i < self->settings->len; i++)
    {
      const Setting *setting = self->settings->pdata[i];
      const char *dot = strrchr (setting->key, '.');
      gssize length = dot - setting->key;

      if (strrchr (last_key, '.') - last_key != length || strncmp (last_key, setting->key, length) != 0)
        append_section (text, setting->key, dot);
      g_string_append_printf (text, "\t%s = ", dot + 1);
      if (is_plain (setting->value))
        g_string_append (text, setting->value);
      else
        append_quoted (text, setting->value, strchr (setting->value, '\0'));
      g_string_append_c (text, '\n');
      last_key = setting->key;
    }
  return g_string_free (text, FALSE);
}

/* It has at most one star. GLib's patterns need UTF-8, which a key need not be. */
static gboolean
matches (const char *pattern, const char *key)
{
  const char *star = strchr (pattern, '*');

  if (star == NULL)
    return g_str_equal (pattern, key);
  return strncmp (pattern, key, star - pattern) == 0 && g_str_has_suffix (key + (star - pattern), star + 1);
}

static gboolean
matches_any (const char *const *patterns, const char *key)
{
  while (*patterns != NULL && !matches (*patterns, key))
    patterns++;
  return *patterns != NULL;
}

const char *
skerry_git_config_get (SkerryGitConfig *self, const char *pattern)
{
  for (guint i = self->settings->len; i-- > 0;)
    if (matches (pattern, ((Setting *) self->settings->pdata[i])->key))
      return ((Setting *) self->settings->pdata[i])->value;
  return NULL;
}

gsize
skerry_git_config_get_id_size (SkerryGitConfig *self)
{
  const char *format = skerry_git_config_get (self, "extensions.objectformat") ?: "sha1";

  return g_str_equal (format, "sha1")     ? SKERRY_GIT_SHA1_SIZE
         : g_str_equal (format, "sha256") ? SKERRY_GIT_SHA256_SIZE
                                          : 0;
}

gboolean
skerry_git_config_is_partial (SkerryGitConfig *self)
{
  return skerry_git_config_get (self, "extensions.partialclone") != NULL ||
         skerry_git_config_get (self, "remote.*.promisor") != NULL;
}

SkerryGitConfig *
skerry_git_config_new_basic (gsize id_size, gboolean is_partial)
{
  SkerryGitConfig *self = skerry_git_config_parse (NULL);

  skerry_git_config_add (self, "core.repositoryformatversion",
                         id_size != SKERRY_GIT_SHA1_SIZE || is_partial ? "1" : "0");
  skerry_git_config_add (self, "core.bare", "false");
  if (id_size != SKERRY_GIT_SHA1_SIZE)
    skerry_git_config_add (self, "extensions.objectformat", "sha256");
  return self;
}

/* NULL for an address that names a program to run. */
static char *
dup_clean_address (const char *address)
{
  const char *scheme_end = strstr (address, "://");
  const char *helper_end = strstr (address, "::");

  if (*address == '-' || (helper_end != NULL && helper_end == address + strcspn (address, ":/[")))
    return NULL;

  const char *start = scheme_end != NULL ? scheme_end + strlen ("://") : address;
  gboolean is_ssh = scheme_end == NULL || g_strstr_len (address, scheme_end - address, "ssh") != NULL;
  /* A password may hold a slash that should have been escaped, so in an address with a scheme the last @ counts. */
  gssize reach = scheme_end != NULL && !g_str_has_prefix (address, "file:") ? -1 : (gssize) strcspn (start, "/");
  const char *at_sign = g_strrstr_len (start, reach, "@");
  const char *rest = at_sign != NULL ? at_sign + 1 : start;
  GString *clean = g_string_new_len (address, start - address);

  /* Over SSH the user is an account's name, and elsewhere it is often the token. */
  if (at_sign != NULL && is_ssh)
    g_string_append_c (g_string_append_len (clean, start, (gssize) strcspn (start, ":@")), '@');
  g_string_append_len (clean, rest, scheme_end != NULL ? (gssize) strcspn (rest, "?#") : -1);
  return g_string_free (clean, FALSE);
}

void
skerry_git_config_add_harmless (SkerryGitConfig *self, SkerryGitConfig *other, gboolean with_remotes)
{
  for (guint i = 0; i < other->settings->len; i++)
    {
      const Setting *setting = other->settings->pdata[i];
      g_autofree char *address = matches_any (address_keys, setting->key) ? dup_clean_address (setting->value) : NULL;

      if (!with_remotes &&
          (address != NULL || matches ("remote.*", setting->key) || matches ("branch.*", setting->key)))
        continue;
      /* A remote can have its address for a name. */
      if (strchr (setting->key, ':') == NULL && (address != NULL || matches_any (harmless_keys, setting->key)))
        skerry_git_config_add (self, setting->key, address ?: setting->value);
    }
}

/* Each key, to all its values in one string. */
static GHashTable *
summarize (SkerryGitConfig *self)
{
  GHashTable *summary = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);

  for (guint i = 0; i < self->settings->len; i++)
    {
      const Setting *setting = self->settings->pdata[i];
      g_autofree char *values = g_strconcat (g_hash_table_lookup (summary, setting->key) ?: "", setting->value, NULL);

      g_hash_table_insert (summary, g_strdup (setting->key),
                           g_compute_checksum_for_string (G_CHECKSUM_SHA1, values, -1));
    }
  return summary;
}

static gboolean
differ (GHashTable *a, GHashTable *b, const char *key)
{
  return g_strcmp0 (g_hash_table_lookup (a, key), g_hash_table_lookup (b, key)) != 0;
}

gboolean
skerry_git_config_apply (SkerryGitConfig *self, SkerryGitConfig *before, SkerryGitConfig *after)
{
  g_autoptr (GHashTable) own = summarize (self);
  g_autoptr (GHashTable) old = summarize (before);
  g_autoptr (GHashTable) new = summarize (after);
  g_autoptr (GPtrArray) former = self->settings;
  GPtrArray *const lists[] = { former, after->settings };
  gboolean has_changed = FALSE;

  self->settings = g_ptr_array_new_with_free_func (setting_free);
  for (gsize list = 0; list < G_N_ELEMENTS (lists); list++)
    for (guint i = 0; i < lists[list]->len; i++)
      {
        const Setting *setting = lists[list]->pdata[i];
        gboolean is_replaced = differ (old, new, setting->key) && differ (own, new, setting->key);

        if (is_replaced == (lists[list] != former))
          skerry_git_config_add (self, setting->key, setting->value);
        has_changed |= is_replaced;
      }
  return has_changed;
}
