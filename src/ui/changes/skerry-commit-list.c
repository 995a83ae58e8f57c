#include "ui/changes/skerry-commit-list.h"

#include "base/skerry-times.h"
#include "ui/changes/skerry-omission-list.h"
#include "ui/compat/skerry-dialogs.h"
#include "workspace/git/skerry-git-commits.h"

#include <glib/gi18n.h>

char *
skerry_commit_list_summarize (GPtrArray *commits)
{
  guint count = commits != NULL ? commits->len : 0;

  if (count == 0)
    return NULL;
  if (count >= SKERRY_MAX_LISTED_COMMITS)
    return g_strdup_printf (ngettext ("At least %u commit stays in the sandbox",
                                      "At least %u commits stay in the sandbox", count),
                            count);
  return g_strdup_printf (ngettext ("%u commit stays in the sandbox", "%u commits stay in the sandbox", count), count);
}

static char *
describe_commit (const SkerryGitCommit *commit)
{
  g_autoptr (GDateTime) time = g_date_time_new_from_unix_utc (commit->time);
  g_autofree char *when = skerry_format_moment (skerry_date_time_to_us (time));
  const char *const facts[] = { commit->repository, commit->branch, commit->author, when };
  GString *text = g_string_new (NULL);

  g_string_printf (text, "%s\n%.7s", commit->subject, commit->id);
  for (gsize i = 0; i < G_N_ELEMENTS (facts); i++)
    if (*facts[i] != '\0')
      g_string_append_printf (text, " · %s", facts[i]);
  return g_string_free (text, FALSE);
}

void
skerry_commit_list_present (GtkWidget *parent, GPtrArray *commits)
{
  const SkerryResponse responses[] = { { "close", _ ("_Close") }, { NULL } };
  const char *heading = _ ("Commits in the Sandbox");
  g_autoptr (GPtrArray) texts = g_ptr_array_new_with_free_func (g_free);

  for (guint i = 0; i < commits->len; i++)
    g_ptr_array_add (texts, describe_commit (commits->pdata[i]));
  skerry_alert_async (parent, heading,
                      _ ("Your repository does not have these commits, and deleting the sandbox removes them. Changes "
                         "to files reach the project all the "
                         "same, where you can commit them yourself."),
                      skerry_label_list_new (texts, heading), responses, NULL, NULL);
}
