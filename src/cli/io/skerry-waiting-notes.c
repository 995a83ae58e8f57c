#include "config.h"

#include "cli/io/skerry-waiting-notes.h"

#include <glib/gi18n.h>

#include "base/skerry-json.h"
#include "cli/io/skerry-output.h"
#include "profiles/skerry-profiles.h"

char *
skerry_dup_allow_command (const char *profile, const char *host)
{
  GString *command = g_string_new ("skerry allow");
  gboolean is_plain = host[strspn (host, G_CSET_a_2_z G_CSET_DIGITS "-_.:")] == '\0';
  g_autofree char *word = is_plain ? g_strdup (host) : g_shell_quote (host);

  if (profile != NULL && !g_str_equal (profile, SKERRY_GENERAL_PROFILE))
    g_string_append_printf (command, " --profile %s", profile);
  /* The sandbox chose the name, which must not pass for an option. */
  g_string_append_printf (command, "%s %s", *host == '-' ? " --" : "", word);
  return g_string_free (command, FALSE);
}

/* One command for each host, so that allowing the one that is needed does not allow the others. */
static void
print_refused_hosts (JsonObject *reply, const char *profile)
{
  g_auto (GStrv) hosts = skerry_json_dup_strv (reply, "refusedHosts");

  for (char **host = hosts; *host != NULL; host++)
    {
      g_autofree char *command = skerry_dup_allow_command (profile, *host);

      skerry_print_styled (stderr, SKERRY_STYLE_YELLOW,
                           _ ("skerry: The network guard refused %s. To allow it, type: %s\n"), *host, command);
    }
}

void
skerry_print_waiting_notes (JsonObject *reply, const char *profile)
{
  guint held = (guint) skerry_json_get_int (reply, "held", 0);
  guint conflicts = (guint) skerry_json_get_int (reply, "conflicts", 0);
  const char *problem = skerry_json_get_string (reply, "problem");

  print_refused_hosts (reply, profile);
  if (held > 0)
    skerry_print_styled (
        stderr, SKERRY_STYLE_YELLOW,
        ngettext ("skerry: %u file that this computer would run waits for your yes. See “skerry review”.\n",
                  "skerry: %u files that this computer would run wait for your yes. See “skerry review”.\n", held),
        held);
  if (conflicts > 0)
    skerry_print_styled (stderr, SKERRY_STYLE_YELLOW,
                         ngettext ("skerry: You and a command both changed %u file, and your version stays. See "
                                   "“skerry review”.\n",
                                   "skerry: You and a command both changed %u files, and your versions stay. See "
                                   "“skerry review”.\n",
                                   conflicts),
                         conflicts);
  if (problem != NULL && skerry_json_get_boolean (reply, "unsent", FALSE))
    skerry_print_styled (stderr, SKERRY_STYLE_RED,
                         _ ("skerry: The changes could not come out. %s\n"
                            "They are safe in the sandbox. To try again, type “skerry run -- true”.\n"),
                         problem);
  else if (problem != NULL)
    skerry_print_styled (stderr, SKERRY_STYLE_YELLOW, "skerry: %s\n", problem);
}

const char *
skerry_describe_wait (const char *waiting)
{
  static const char *const labels[][2] = {
    { "user", N_ ("waiting for you") },
    { "host", N_ ("waiting to reach a host") },
    { "budget", N_ ("waiting for more budget") },
    { "network", N_ ("waiting for the network") },
    { "provider", N_ ("waiting for the provider") },
    { "rate-limit", N_ ("waiting out a rate limit") },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (labels); i++)
    if (g_strcmp0 (waiting, labels[i][0]) == 0)
      return _ (labels[i][1]);
  return waiting;
}
