#include "workspace/devcontainer/skerry-devcontainer-suggestion.h"

#include "base/skerry-json.h"
#include "base/skerry-values.h"
#include "environment/skerry-catalog.h"

/* The words, besides its ID, by which an image, a Dockerfile or a feature shows that it has a technology. */
static const char *const signs[][2] = {
  { "node", "nodejs|nvm|universal" },
  { "python", "anaconda|miniconda|miniforge|pyenv|universal" },
  { "dotnet", "universal" },
  { "go", "golang|universal" },
  { "java", "jdk|openjdk|temurin|maven|gradle|sdkman|universal" },
  { "ruby", "rails|rbenv|rvm|universal" },
  { "php", "universal" },
  { "rust", "rustup|cargo" },
  { "maven", "universal" },
  { "gradle", "universal" },
  { "bundler", "ruby|rails" },
  { "composer", "devcontainers/php" },
};

/* What the image is built from, without comments. */
static char *
dup_evidence (const SkerryDevcontainerReading *reading)
{
  g_autoptr (GRegex) comment = g_regex_new ("^\\s*#.*", G_REGEX_MULTILINE, 0, NULL);
  g_autofree char *dockerfile =
      g_regex_replace_literal (comment, skerry_json_get_string (reading->snapshot->recipe, "dockerfile") ?: "", -1, 0,
                               "", 0, NULL);
  JsonObject *features =
      skerry_json_get_object (skerry_json_get_object (reading->snapshot->recipe, "features"), "features");
  g_autoptr (GList) ids = features != NULL ? json_object_get_members (features) : NULL;
  GString *text = g_string_new (dockerfile);

  g_string_append_printf (text, "\n%s", skerry_json_get_string (reading->snapshot->recipe, "image") ?: "");
  for (GList *id = ids; id != NULL; id = id->next)
    g_string_append_printf (text, "\n%s", (char *) id->data);
  return g_string_free (text, FALSE);
}

static gboolean
brings (const char *evidence, const char *id)
{
  const char *others = id;

  for (gsize i = 0; i < G_N_ELEMENTS (signs); i++)
    if (g_str_equal (signs[i][0], id))
      others = signs[i][1];

  g_autofree char *pattern = g_strdup_printf ("(?<![a-z])(%s|%s)(?![a-z])", id, others);

  return g_regex_match_simple (pattern, evidence, G_REGEX_CASELESS, 0);
}

/* Skerry's would come first in the PATH, and hide the one that the image has set up. A tool that stays brings its
 * runtime all the same, which then had better be of the project's version. */
static void
leave_out_brought (SkerryEnvironment *environment, const char *evidence)
{
  g_auto (GStrv) ids = g_strdupv (environment->technologies);
  g_autoptr (GHashTable) needed = g_hash_table_new (g_str_hash, g_str_equal);

  for (char **id = ids; *id != NULL; id++)
    if (skerry_catalog_find (*id)->runtime != NULL && !brings (evidence, *id))
      g_hash_table_add (needed, (char *) skerry_catalog_find (*id)->runtime);
  for (char **id = ids; *id != NULL; id++)
    if (skerry_catalog_find (*id)->default_version != NULL && brings (evidence, *id) &&
        !g_hash_table_contains (needed, *id))
      {
        skerry_environment_set_technology (environment, *id, FALSE);
        g_hash_table_remove (environment->versions, *id);
      }
}

void
skerry_devcontainer_suggest (const SkerryDevcontainerReading *reading, SkerryEnvironment *environment)
{
  const SkerryDevcontainer *description = reading->description;
  g_autofree char *evidence = dup_evidence (reading);

  environment->devcontainer = skerry_devcontainer_copy (description);
  leave_out_brought (environment, evidence);
  if (*description->setup != '\0')
    skerry_take_string (&environment->setup, g_strdup (description->setup));
  if (*description->start != '\0')
    skerry_take_string (&environment->start, g_strdup (description->start));
}
