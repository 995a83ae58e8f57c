#include "config.h"

#include "cli/subcommands/skerry-change-output.h"

#include <glib/gi18n.h>

#include "cli/io/skerry-output.h"

static void
print_patch (const char *patch)
{
  g_auto (GStrv) lines = g_strsplit (patch, "\n", -1);
  gboolean in_header = TRUE;

  for (char **line = lines; *line != NULL && (line[1] != NULL || **line != '\0'); line++)
    {
      SkerryStyle style = SKERRY_STYLE_PLAIN;

      in_header = in_header && !g_str_has_prefix (*line, "@@");
      if (in_header)
        style = SKERRY_STYLE_BOLD;
      else if (**line == '@')
        style = SKERRY_STYLE_CYAN;
      else if (**line == '+' || **line == '-')
        style = **line == '+' ? SKERRY_STYLE_GREEN : SKERRY_STYLE_RED;
      skerry_print_styled (stdout, style, "%s\n", *line);
    }
}

static char *
describe_change (JsonObject *change)
{
  const char *from = skerry_json_get_string (change, "renamedFrom");
  const char *note = skerry_json_get_string (change, "note");
  GString *text = g_string_new (NULL);

  if (from != NULL)
    g_string_append_printf (text, "%s → ", from);
  g_string_append (text, skerry_json_get_string (change, "path"));
  if (note != NULL)
    g_string_append_printf (text, " (%s)", note);
  if (skerry_json_get_boolean (change, "undone", FALSE))
    g_string_append_printf (text, " (%s)", _ ("Undone"));
  return g_string_free (text, FALSE);
}

static void
print_summary (JsonArray *changes)
{
  SkerryTable *table = skerry_table_new (4);

  for (guint i = 0; i < skerry_json_length (changes); i++)
    {
      JsonObject *change = skerry_json_object_at (changes, i);
      g_autofree char *added = g_strdup_printf ("+%d", (int) skerry_json_get_int (change, "added", 0));
      g_autofree char *removed = g_strdup_printf ("-%d", (int) skerry_json_get_int (change, "removed", 0));
      g_autofree char *label = describe_change (change);

      skerry_table_add (table, SKERRY_STYLE_PLAIN, skerry_json_get_string (change, "change"));
      skerry_table_add (table, SKERRY_STYLE_GREEN, added);
      skerry_table_add (table, SKERRY_STYLE_RED, removed);
      skerry_table_add (table, SKERRY_STYLE_PLAIN, label);
    }
  skerry_table_print (table);
}

void
skerry_print_changes (JsonArray *changes)
{
  print_summary (changes);
  for (guint i = 0; i < skerry_json_length (changes); i++)
    {
      const char *patch = skerry_json_get_string (skerry_json_object_at (changes, i), "patch");

      if (patch != NULL)
        {
          putchar ('\n');
          print_patch (patch);
        }
    }
}

void
skerry_print_omissions (JsonArray *omissions, const char *heading)
{
  if (skerry_json_length (omissions) > 0)
    skerry_print_styled (stderr, SKERRY_STYLE_YELLOW, "%s\n", heading);
  for (guint i = 0; i < skerry_json_length (omissions); i++)
    {
      JsonObject *omission = skerry_json_object_at (omissions, i);

      skerry_print (stderr, "  %s: %s\n", skerry_json_get_string (omission, "path"),
                    skerry_json_get_string (omission, "reason"));
    }
}

void
skerry_print_paths (FILE *stream, JsonObject *reply, const char *member, const char *heading)
{
  g_auto (GStrv) paths = skerry_json_dup_strv (reply, member);

  if (paths[0] != NULL)
    skerry_print_styled (stream, SKERRY_STYLE_BOLD, "%s\n", heading);
  for (char **path = paths; *path != NULL; path++)
    skerry_print (stream, "  %s\n", *path);
}

void
skerry_print_waiting (JsonObject *reply, const char *target)
{
  const char *problem = skerry_json_get_string (reply, "problem");
  guint count = skerry_json_get_int (reply, "waiting", 0);

  fflush (stdout);
  if (problem != NULL)
    skerry_print_styled (stderr, SKERRY_STYLE_YELLOW, _ ("Not all changes have reached the project. %s\n"), problem);
  if (count > 0)
    skerry_print_styled (stderr, SKERRY_STYLE_YELLOW,
                         ngettext ("%'u file waits for you: skerry review %s\n",
                                   "%'u files wait for you: skerry review %s\n", count),
                         count, target);
}
