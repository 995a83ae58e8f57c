#include "config.h"

#include "cli/io/skerry-questions.h"

#include <glib/gi18n.h>

#include "base/skerry-json.h"
#include "cli/io/skerry-input.h"
#include "cli/io/skerry-output.h"

static void
print_question (JsonObject *question)
{
  JsonArray *options = skerry_json_get_array (question, "options");

  skerry_print_styled (stderr, SKERRY_STYLE_YELLOW, _ ("The agent asks: %s\n"),
                       skerry_json_get_string (question, "text"));
  for (guint i = 0; i < skerry_json_length (options); i++)
    {
      JsonObject *option = skerry_json_object_at (options, i);
      g_autofree char *label = skerry_make_printable (skerry_json_get_string (option, "label") ?: "", TRUE);
      g_autofree char *description = skerry_make_printable (skerry_json_get_string (option, "description") ?: "", TRUE);

      skerry_print (stderr, "  %u. %s", i + 1, label);
      skerry_print_styled (stderr, SKERRY_STYLE_DIM, "  %s\n", description);
    }
}

/* The options that @line numbers, or NULL if it is anything else. */
static JsonArray *
parse_choices (JsonObject *question, const char *line)
{
  JsonArray *options = skerry_json_get_array (question, "options");
  g_auto (GStrv) words = g_strsplit_set (line, ", ", -1);
  g_autoptr (JsonArray) values = json_array_new ();
  guint64 number;

  for (char **word = words; *word != NULL; word++)
    {
      if (**word == '\0')
        continue;
      if (skerry_json_length (options) == 0 ||
          !g_ascii_string_to_unsigned (*word, 10, 1, skerry_json_length (options), &number, NULL))
        return NULL;
      json_array_add_string_element (values,
                                     skerry_json_get_string (skerry_json_object_at (options, number - 1), "value"));
    }
  return json_array_get_length (values) > 0 ? g_steal_pointer (&values) : NULL;
}

static JsonArray *
ask (JsonObject *question, GCancellable *cancellable)
{
  gboolean multiple = skerry_json_get_boolean (question, "multiple", FALSE);
  gboolean free_answer = skerry_json_get_boolean (question, "freeAnswer", FALSE);
  const char *prompts[2][2] = {
    { _ ("A number, or nothing to decline:"), _ ("A number, your own answer, or nothing to decline:") },
    { _ ("Numbers, or nothing to decline:"), _ ("Numbers, your own answer, or nothing to decline:") },
  };

  print_question (question);
  while (TRUE)
    {
      g_autofree char *line = skerry_input_ask (prompts[multiple][free_answer], cancellable);

      if (line == NULL || *line == '\0')
        return NULL;

      g_autoptr (JsonArray) values = parse_choices (question, line);

      if (values == NULL && free_answer)
        json_array_add_string_element (values = json_array_new (), line);
      if (values != NULL && (multiple || json_array_get_length (values) == 1))
        return g_steal_pointer (&values);
    }
}

JsonArray *
skerry_questions_ask (JsonArray *questions, GCancellable *cancellable)
{
  g_autoptr (JsonArray) answers = json_array_new ();

  for (guint i = 0; i < skerry_json_length (questions); i++)
    {
      JsonArray *values = ask (skerry_json_object_at (questions, i), cancellable);

      if (values == NULL)
        return NULL;
      json_array_add_array_element (answers, values);
    }
  return g_steal_pointer (&answers);
}
