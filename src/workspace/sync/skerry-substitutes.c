#include "workspace/sync/skerry-substitutes.h"

#include "workspace/rules/skerry-drafts.h"
#include "workspace/rules/skerry-secret-filter.h"
#include "workspace/sync/skerry-sqlite-files.h"

/* The names besides its own under which a file is filtered, or NULL. */
static GStrv
find_other_names (const SkerrySubstitutes *self, const char *path)
{
  g_auto (GStrv) aliases = skerry_aliases_find (self->aliases, path);
  g_auto (GStrv) originals = skerry_drafts_find_originals (path, self->hidden);

  if (originals == NULL)
    return g_steal_pointer (&aliases);

  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();

  if (aliases != NULL)
    g_strv_builder_addv (names, (const char **) aliases);
  for (char **original = originals; *original != NULL; original++)
    {
      g_auto (GStrv) more = skerry_aliases_find (self->aliases, *original);

      g_strv_builder_add (names, *original);
      if (more != NULL)
        g_strv_builder_addv (names, (const char **) more);
    }
  return g_strv_builder_end (names);
}

static GBytes *
filter (const SkerrySubstitutes *self, const char *path, GBytes *content, gboolean is_tracked)
{
  GBytes *substitute = skerry_secret_filter_apply (self->rules, path, content, is_tracked);
  g_auto (GStrv) aliases = find_other_names (self, path);

  if (aliases == NULL || (substitute != NULL && g_bytes_get_size (substitute) == 0) ||
      g_strv_contains ((const char *const *) self->rules->let_in, path))
    return substitute;
  /* Under its own name, only what looks like a token may have been cut out. */
  for (char **alias = aliases; *alias != NULL; alias++)
    {
      GBytes *other = skerry_secret_filter_apply (self->rules, *alias, content, is_tracked);

      if (other == NULL)
        continue;
      g_clear_pointer (&substitute, g_bytes_unref);
      substitute = other;
      if (g_bytes_get_size (other) == 0)
        break;
    }
  return substitute;
}

static GBytes *
find (const SkerrySubstitutes *self, const char *path, GBytes *content)
{
  g_autoptr (GBytes) substitute = filter (self, path, content, FALSE);

  if (substitute != NULL && skerry_git_mirror_is_tracked (self->git, path))
    return filter (self, path, content, TRUE);
  return g_steal_pointer (&substitute);
}

GBytes *
skerry_substitutes_find (const SkerrySubstitutes *self, const char *path, GBytes *content)
{
  g_autofree char *database = skerry_sqlite_dup_database (path);
  GBytes *substitute = find (self, path, content);

  /* The log of a database holds its data too. */
  return substitute == NULL && database != NULL ? find (self, database, NULL) : substitute;
}
