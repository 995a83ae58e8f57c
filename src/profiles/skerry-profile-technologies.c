#include "config.h"

#include "profiles/skerry-profile-technologies.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"

#define SEPARATORS ", \t\r\n"

GStrv
skerry_profile_technologies_split (const char *text, GHashTable *versions)
{
  g_auto (GStrv) words = g_strsplit_set (text, SEPARATORS, -1);
  g_autoptr (GStrvBuilder) ids = g_strv_builder_new ();

  for (char **word = words; *word != NULL; word++)
    {
      const char *at = strchr (*word, '@');
      g_autofree char *id = g_ascii_strdown (*word, at != NULL && at != *word ? at - *word : -1);

      if (*id != '\0')
        g_strv_builder_add (ids, id);
      if (at != NULL && at != *word)
        g_hash_table_insert (versions, g_strdup (id), g_strdup (at + 1));
    }
  return g_strv_builder_end (ids);
}

static void
append_word (GString *text, const char *id, const char *version)
{
  g_string_append_printf (text, "%s%s", text->len > 0 ? " " : "", id);
  if (version != NULL && *version != '\0')
    g_string_append_printf (text, "@%s", version);
}

char *
skerry_profile_technologies_join (const char *text, GHashTable *versions)
{
  g_autoptr (GHashTable) own = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  g_auto (GStrv) ids = skerry_profile_technologies_split (text, own);
  GString *joined = g_string_new (NULL);

  for (char **id = ids; *id != NULL; id++)
    append_word (joined, *id, g_hash_table_lookup (g_hash_table_contains (own, *id) ? own : versions, *id));
  return g_string_free (joined, FALSE);
}

static gboolean
check_kind (const char *id, SkerryTechnologyKind kind, GError **error)
{
  const SkerryTechnology *row = skerry_catalog_find (id);

  if (row != NULL && row->kind == kind)
    return TRUE;
  if (kind == SKERRY_TECHNOLOGY_RUNTIME)
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("“%s” is not a runtime, such as go or python@3.12."), id);
  return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("“%s” is not a tool, such as uv or pnpm@9."), id);
}

char *
skerry_profile_technologies_tidy (const char *text, SkerryTechnologyKind kind, GError **error)
{
  g_autoptr (SkerryEnvironment) environment = skerry_environment_new ();
  g_auto (GStrv) ids = skerry_profile_technologies_split (text, environment->versions);

  for (char **id = ids; *id != NULL; id++)
    {
      if (!check_kind (*id, kind, error))
        return NULL;
      skerry_environment_set_technology (environment, *id, TRUE);
    }
  if (!skerry_environment_check_versions (environment, error))
    return NULL;

  GString *tidied = g_string_new (NULL);

  for (char **id = environment->technologies; *id != NULL; id++)
    if (g_strv_contains ((const char *const *) ids, *id))
      append_word (tidied, *id, g_hash_table_lookup (environment->versions, *id));
  return g_string_free (tidied, FALSE);
}

static void
add_package (SkerryEnvironment *environment, const char *name)
{
  g_autoptr (GStrvBuilder) packages = g_strv_builder_new ();

  g_strv_builder_addv (packages, (const char **) environment->packages);
  g_strv_builder_add (packages, name);
  g_strfreev (environment->packages);
  environment->packages = g_strv_builder_end (packages);
  skerry_environment_check_packages (environment, NULL);
}

void
skerry_profile_technologies_add (const char *text, SkerryEnvironment *environment)
{
  g_auto (GStrv) ids = skerry_profile_technologies_split (text, environment->versions);

  for (char **id = ids; *id != NULL; id++)
    {
      const SkerryTechnology *row = skerry_catalog_find (*id);

      if (row == NULL)
        continue;
      /* The catalog installs nothing for a tool that comes with every agent, but a profile's image has no agent. */
      if (row->default_version == NULL && row->packages == NULL && row->install == NULL)
        add_package (environment, *id);
      else
        skerry_environment_set_technology (environment, *id, TRUE);
      /* Every environment lists Node.js, so only a version says that it was asked for. */
      if (row->always && row->default_version != NULL && !g_hash_table_contains (environment->versions, *id))
        g_hash_table_insert (environment->versions, g_strdup (*id), g_strdup (row->default_version));
    }
}

GStrv
skerry_profile_technologies_list (const SkerryEnvironment *environment)
{
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();

  for (char **id = environment->technologies; *id != NULL; id++)
    {
      const SkerryTechnology *row = skerry_catalog_find (*id);
      const char *version = g_hash_table_lookup (environment->versions, *id);
      g_autofree char *name = g_strjoin (" ", row->title, version, NULL);

      if (!row->always || version != NULL)
        g_strv_builder_add (names, name);
    }
  return g_strv_builder_end (names);
}
