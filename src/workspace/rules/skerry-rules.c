#include "config.h"

#include "workspace/rules/skerry-rules.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"

/* Raise it when the filter learns of more secrets, so that the files in each copy are looked at again. */
#define FILTER_VERSION 4

SkerryRules *
skerry_rules_new (void)
{
  SkerryRules *self = g_atomic_rc_box_new (SkerryRules);

  *self = (SkerryRules){
    .hidden = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free),
    .let_in = g_new0 (char *, 1),
    .carried = g_new0 (char *, 1),
    .left_out = g_new0 (char *, 1),
    .repository = g_strdup (""),
  };
  return self;
}

SkerryRules *
skerry_rules_ref (SkerryRules *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
rules_clear (gpointer data)
{
  SkerryRules *self = data;

  g_hash_table_unref (self->hidden);
  g_strfreev (self->let_in);
  g_strfreev (self->carried);
  g_strfreev (self->left_out);
  g_free (self->repository);
}

void
skerry_rules_unref (SkerryRules *self)
{
  g_atomic_rc_box_release_full (self, rules_clear);
}

void
skerry_rules_leave_out (SkerryRules *self, const char *path)
{
  guint length = g_strv_length (self->left_out);

  if (g_strv_contains ((const char *const *) self->left_out, path))
    return;
  self->left_out = g_renew (char *, self->left_out, length + 2);
  self->left_out[length] = g_strdup (path);
  self->left_out[length + 1] = NULL;
}

gboolean
skerry_rules_tidy_path (char *path, GError **error)
{
  if (strlen (path) >= PATH_MAX || g_regex_match_simple ("^(/|$)|(^|/)\\.\\.(/|$)|[[:cntrl:]]", path, 0, 0))
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("“%s” is not a path inside the project, such as config/.env."),
                        path);

  g_autofree char *tidy = g_canonicalize_filename (path, "/");

  g_strlcpy (path, tidy[1] != '\0' ? tidy + 1 : ".", strlen (path) + 1);
  return TRUE;
}

char *
skerry_rules_dup_fingerprint (const SkerryRules *self)
{
  g_autoptr (GList) patterns = g_list_sort (g_hash_table_get_keys (self->hidden), (GCompareFunc) strcmp);
  g_autoptr (GString) text = g_string_new (NULL);
  const GStrv lists[] = { self->let_in, self->carried, self->left_out };

  g_string_printf (text, "%d %d %d %s", FILTER_VERSION, self->commits_come_out, self->for_commands, self->repository);
  for (GList *pattern = patterns; pattern != NULL; pattern = pattern->next)
    g_string_append_printf (text, "%c%s%c%s", '\0', (char *) pattern->data, '\0',
                            (char *) g_hash_table_lookup (self->hidden, pattern->data));
  for (gsize i = 0; i < G_N_ELEMENTS (lists); i++)
    for (char **path = lists[i]; *path != NULL; path++)
      g_string_append_printf (text, "%c%zu%s", '\0', i, *path);
  return g_compute_checksum_for_string (G_CHECKSUM_SHA256, text->str, (gssize) text->len);
}
