#include "config.h"

#include "cli/subcommands/skerry-environment-output.h"

#include <glib/gi18n.h>

#include "base/skerry-json.h"
#include "cli/io/skerry-output.h"
#include "cli/subcommands/skerry-spec-fields.h"

static void
append_item (GString *text, JsonNode *item, JsonObject *fields, JsonObject *survey)
{
  g_autofree char *name = skerry_spec_fields_dup_item_name (item);
  const char *image = skerry_json_get_string (skerry_json_as_object (item), "image");
  const char *version = skerry_json_get_string (skerry_json_get_object (fields, "versions"), name);
  const char *suggested = skerry_json_get_string (skerry_json_get_object (survey, "versions"), name);
  const char *source = skerry_json_get_string (skerry_json_get_object (survey, "versionSources"), name);

  g_string_append_printf (text, "%s%s", text->len > 0 ? ", " : "", name);
  if (image != NULL)
    g_string_append_printf (text, " (%s)", image);
  else if (version != NULL && *version != '\0')
    g_string_append_printf (text, " %s", version);
  if (source != NULL && version != NULL && g_strcmp0 (version, suggested) == 0)
    g_string_append_printf (text, " (%s)", source);
}

static void
add_line (GStrvBuilder *lines, const char *label, const char *value)
{
  if (value != NULL && *value != '\0')
    g_strv_builder_add_many (lines, label, value, NULL);
}

static void
add_list (GStrvBuilder *lines, const char *label, JsonObject *fields, const char *field, JsonObject *survey)
{
  JsonArray *items = skerry_json_get_array (fields, field);
  g_autoptr (GString) text = g_string_new (NULL);

  /* A Debian package may have a runtime's name, but never its version. */
  for (guint i = 0; i < skerry_json_length (items); i++)
    append_item (text, json_array_get_element (items, i), g_str_equal (field, "packages") ? NULL : fields, survey);
  add_line (lines, label, text->str);
}

/* The lines after the first have no label. */
static void
add_command (GStrvBuilder *lines, const char *label, const char *command)
{
  g_auto (GStrv) parts = g_strsplit (command != NULL ? command : "", "\n", -1);

  for (char **part = parts; *part != NULL; part++)
    add_line (lines, part == parts ? label : "", *part);
}

GStrv
skerry_describe_environment (JsonObject *fields, JsonObject *survey)
{
  g_autoptr (GStrvBuilder) lines = g_strv_builder_new ();

  add_line (lines, _ ("Dev container"),
            skerry_json_get_string (skerry_json_get_object (fields, "devcontainer"), "path"));
  add_list (lines, _ ("Runtimes"), fields, "runtimes", survey);
  add_list (lines, _ ("Tools"), fields, "tools", survey);
  add_list (lines, _ ("Services"), fields, "services", survey);
  add_list (lines, _ ("Packages"), fields, "packages", survey);
  add_command (lines, _ ("Set-up"), skerry_json_get_string (fields, "setup"));
  add_command (lines, _ ("At each start"), skerry_json_get_string (fields, "onStart"));
  add_command (lines, _ ("Check"), skerry_json_get_string (fields, "check"));
  add_list (lines, _ ("Forwarded ports"), fields, "forwards", survey);
  return g_strv_builder_end (lines);
}

static void
print_lines (GStrv lines)
{
  glong width = 0;

  for (char **line = lines; *line != NULL; line += 2)
    width = MAX (width, g_utf8_strlen (*line, -1));
  for (char **line = lines; *line != NULL; line += 2)
    {
      skerry_print_styled (stderr, SKERRY_STYLE_BOLD, "%s", line[0]);
      skerry_print (stderr, "%*s%s\n", (int) (width - g_utf8_strlen (*line, -1)) + 2, "", line[1]);
    }
}

static void
print_devcontainer_notes (JsonObject *devcontainer)
{
  JsonArray *ignored = skerry_json_get_array (devcontainer, "ignored");

  if (skerry_json_get_boolean (devcontainer, "buildsOnline", FALSE))
    skerry_print (stderr, "%s\n", _ ("The dev container’s build runs in the container engine, with an open network."));
  for (guint i = 0; i < skerry_json_length (ignored); i++)
    skerry_print (stderr, _ ("The dev container’s %s is ignored: %s\n"),
                  skerry_json_get_string (skerry_json_object_at (ignored, i), "name"),
                  skerry_json_get_string (skerry_json_object_at (ignored, i), "reason"));
}

static void
print_compose_notes (JsonObject *compose, JsonObject *fields)
{
  JsonArray *offered = skerry_json_get_array (compose, "services");
  g_auto (GStrv) ignored = skerry_json_dup_strv (compose, "ignored");
  g_autoptr (GString) others = g_string_new (NULL);

  for (guint i = 0; i < skerry_json_length (offered); i++)
    if (skerry_spec_fields_find_item (skerry_json_get_array (fields, "services"),
                                      skerry_json_get_string (skerry_json_object_at (offered, i), "name")) < 0)
      append_item (others, json_array_get_element (offered, i), NULL, NULL);
  if (others->len > 0)
    skerry_print (stderr, _ ("The compose file also has %s; --service NAME adds one.\n"), others->str);
  for (char **note = ignored; *note != NULL; note++)
    skerry_print (stderr, _ ("In the compose file, %s\n"), *note);
}

void
skerry_print_environment (JsonObject *fields, JsonObject *survey)
{
  g_auto (GStrv) lines = skerry_describe_environment (fields, survey);
  g_auto (GStrv) problems = skerry_json_dup_strv (survey, "problems");

  print_lines (lines);
  print_devcontainer_notes (skerry_json_get_object (fields, "devcontainer"));
  print_compose_notes (skerry_json_get_object (survey, "compose"), fields);
  for (char **problem = problems; *problem != NULL; problem++)
    skerry_print_styled (stderr, SKERRY_STYLE_YELLOW, "%s\n", *problem);
}
