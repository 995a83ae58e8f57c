#include "ui/history/skerry-journal-text.h"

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

static char *
format_time (gint64 seconds, const char *format)
{
  g_autoptr (GDateTime) time = seconds != 0 ? g_date_time_new_from_unix_local (seconds) : NULL;

  return time != NULL ? g_date_time_format (time, format) : NULL;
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
  gint64 end = info->retired + SKERRY_RETENTION_SECONDS;
  g_autofree char *when = NULL;

  if (info->retired != 0)
    /* Translators: When a history will be removed, in the format of g_date_time_format(). */
    when = format_time (end, _ ("Kept until %-d %B"));
  else
    when = format_time (MAX (info->last_turn, info->last_change / G_USEC_PER_SEC), _ ("%-d %b, %H:%M:%S"));
  return g_strjoin (" · ", owner, when, NULL);
}
