#include "ui/history/skerry-journal-text.h"

#include "base/skerry-times.h"
#include "ui/common/skerry-core.h"
#include "ui/common/skerry-widgets.h"

#include <glib/gi18n.h>

gboolean
skerry_journal_info_is_apart (const SkerryJournalInfo *info)
{
  return info->origin == SKERRY_ORIGIN_COMMANDS || info->retired != 0;
}

static char *
dup_folder (const SkerryJournalInfo *info)
{
  if (info->server == NULL)
    return skerry_dup_display_path (info->project);

  SkerryServer *server = skerry_servers_find (skerry_get_servers (), info->server, NULL);
  g_autofree char *path =
      g_strconcat (server != NULL ? skerry_server_get_name (server) : info->server, ":", info->project, NULL);

  return g_utf8_make_valid (path, -1);
}

static char *
dup_profile_name (const char *id)
{
  SkerryProfile *profile = skerry_profiles_find (skerry_get_profiles (), id);

  return g_strdup (profile != NULL ? skerry_profile_get_name (profile) : id);
}

char *
skerry_journal_info_dup_title (const SkerryJournalInfo *info)
{
  return info->origin == SKERRY_ORIGIN_COMMANDS ? dup_folder (info) : g_strdup (info->name);
}

char *
skerry_journal_info_dup_subtitle (const SkerryJournalInfo *info)
{
  g_autofree char *owner = info->origin == SKERRY_ORIGIN_COMMANDS ? dup_profile_name (info->name) : dup_folder (info);
  g_autofree char *end = skerry_format_day ((info->retired + SKERRY_RETENTION_SECONDS) * G_USEC_PER_SEC);
  gint64 last = MAX (info->last_turn * G_USEC_PER_SEC, info->last_change);
  g_autofree char *when = NULL;

  if (info->retired != 0)
    /* Translators: %s is the day on which a history will be removed. */
    when = g_strdup_printf (_ ("Kept until %s"), end);
  else if (last != 0)
    when = skerry_format_moment (last);
  return g_strjoin (" · ", owner, when, NULL);
}
