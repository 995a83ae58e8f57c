#include "config.h"

#include "cli/io/skerry-waiting-notes.h"

#include <glib/gi18n.h>

#include "base/skerry-json.h"
#include "cli/io/skerry-output.h"

void
skerry_print_waiting_notes (JsonObject *reply)
{
  guint held = (guint) skerry_json_get_int (reply, "held", 0);
  guint conflicts = (guint) skerry_json_get_int (reply, "conflicts", 0);
  const char *problem = skerry_json_get_string (reply, "problem");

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
