#include "environment/devcontainer/skerry-devcontainer-text.h"

#include "base/skerry-json.h"
#include "base/skerry-paths.h"
#include "environment/devcontainer/skerry-build-words.h"

#define PLAIN_CHARACTERS "A-Za-z0-9_./:=@,+%-"

typedef void (*AppendFunc) (GString *text, const char *piece);

/* The next ${…} of @text, parted at its colons, or NULL. @start and @end receive where it is. */
static GStrv
find_variable (const char *text, const char **start, const char **end)
{
  *start = strstr (text, "${");
  *end = *start != NULL ? strchr (*start, '}') : NULL;
  if (*end == NULL)
    return NULL;

  g_autofree char *inside = g_strndup (*start + 2, (*end)++ - *start - 2);

  return *inside != '\0' ? g_strsplit (inside, ":", 3) : g_strdupv ((char *[]){ "", NULL });
}

static const char *
look_up (GStrv variable, const SkerryDevcontainerScope *scope, gboolean *lacks_value)
{
  /* Where the project is on this computer is none of the sandbox's business, and would lead nowhere inside. */
  const char *values[][2] = {
    { "localWorkspaceFolder", SKERRY_WORKSPACE },
    { "localWorkspaceFolderBasename", scope->project_name },
    { "containerWorkspaceFolder", scope->working_folder },
    { "containerWorkspaceFolderBasename", scope->working_folder_name },
    { "devcontainerId", scope->id },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (values); i++)
    if (g_str_equal (*variable, values[i][0]))
      return values[i][1];
  if (!g_str_equal (*variable, "localEnv") && !g_str_equal (*variable, "env"))
    return NULL;
  if (g_strv_length (variable) == 3)
    return variable[2];
  if (lacks_value != NULL)
    *lacks_value = TRUE;
  return "";
}

char *
skerry_devcontainer_substitute (const char *text, const SkerryDevcontainerScope *scope, gboolean *lacks_value)
{
  GString *result = g_string_new (NULL);
  const char *start, *end;

  for (GStrv variable; (variable = find_variable (text, &start, &end)) != NULL; g_strfreev (variable), text = end)
    {
      const char *value = look_up (variable, scope, lacks_value);

      g_string_append_len (result, text, (value != NULL ? start : end) - text);
      g_string_append (result, value ?: "");
    }
  return g_string_free (g_string_append (result, text), FALSE);
}

/* A shell and a Dockerfile have the same words for a variable with a default. @escape appends all else. */
static void
append_with_references (GString *result, const char *text, AppendFunc escape)
{
  const char *start, *end;

  for (GStrv variable; (variable = find_variable (text, &start, &end)) != NULL; g_strfreev (variable), text = end)
    {
      gboolean is_reference = g_str_equal (*variable, "containerEnv") && variable[1] != NULL &&
                              g_regex_match_simple ("^[A-Za-z_][A-Za-z0-9_]*$", variable[1], G_REGEX_DOLLAR_ENDONLY, 0);
      g_autofree char *before = g_strndup (text, (is_reference ? start : end) - text);

      escape (result, before);
      if (!is_reference)
        continue;
      g_string_append_printf (result, "${%s%s", variable[1], variable[2] != NULL ? ":-" : "");
      escape (result, variable[2] ?: "");
      g_string_append_c (result, '}');
    }
  escape (result, text);
}

char *
skerry_devcontainer_format_value (const char *value)
{
  GString *result = g_string_new ("\"");

  append_with_references (result, value, skerry_build_words_escape);
  return g_string_free (g_string_append_c (result, '"'), FALSE);
}

static void
append_plain (GString *text, const char *piece)
{
  g_string_append (text, piece);
}

static void
append_in_double_quotes (GString *text, const char *piece)
{
  for (const char *c = piece; *c != '\0'; c++)
    g_string_append_printf (text, "%s%c", strchr ("\"$\\`", *c) != NULL ? "\\" : "", *c);
}

/* Each command has a shell of its own, so that a `cd` does not outlast it and its last status counts. */
static void
append_script (GString *line, const char *text)
{
  g_autoptr (GString) script = g_string_new (NULL);

  append_with_references (script, text, append_plain);
  if (g_regex_match_simple ("^(?!(cd|exec|exit|export|set|source|umask|\\.)( |$))[^= ]+( |$)", script->str, 0, 0) &&
      g_regex_match_simple ("^[ " PLAIN_CHARACTERS "]+$", script->str, G_REGEX_DOLLAR_ENDONLY, 0))
    {
      g_string_append (line, script->str);
      return;
    }

  g_autofree char *quoted = g_shell_quote (script->str);

  g_string_append_printf (line, "sh -c %s", quoted);
}

static void
append_word (GString *line, const char *word)
{
  g_string_append (line, line->len > 0 ? " " : "");
  if (g_regex_match_simple ("^[" PLAIN_CHARACTERS "]+$", word, G_REGEX_DOLLAR_ENDONLY, 0))
    {
      g_string_append (line, word);
      return;
    }
  g_string_append_c (line, '"');
  append_with_references (line, word, append_in_double_quotes);
  g_string_append_c (line, '"');
}

static char *
format_one (JsonNode *node, const SkerryDevcontainerScope *scope, gboolean *lacks_value)
{
  g_autoptr (GString) line = g_string_new (NULL);
  JsonArray *words = skerry_json_as_array (node);

  if (skerry_json_as_string (node) != NULL)
    {
      g_autofree char *script = skerry_devcontainer_substitute (skerry_json_as_string (node), scope, lacks_value);

      if (*g_strstrip (script) != '\0')
        append_script (line, script);
    }
  else if (words == NULL && !JSON_NODE_HOLDS_NULL (node))
    return NULL;

  for (guint i = 0; i < skerry_json_length (words); i++)
    {
      const char *text = skerry_json_as_string (json_array_get_element (words, i));
      g_autofree char *word = text != NULL ? skerry_devcontainer_substitute (text, scope, lacks_value) : NULL;

      if (word == NULL)
        return NULL;
      append_word (line, word);
    }
  return g_string_free (g_steal_pointer (&line), FALSE);
}

char *
skerry_devcontainer_format_command (JsonNode *node, const SkerryDevcontainerScope *scope, gboolean *lacks_value)
{
  if (!JSON_NODE_HOLDS_OBJECT (node))
    return format_one (node, scope, lacks_value);

  g_autoptr (GList) commands = json_object_get_values (json_node_get_object (node));
  g_autoptr (GString) lines = g_string_new (NULL);

  if (g_list_length (commands) == 1)
    return format_one (commands->data, scope, lacks_value);

  /* The specification runs an object's commands side by side, and one may wait for another. */
  for (GList *command = commands; command != NULL; command = command->next)
    {
      g_autofree char *line = format_one (command->data, scope, lacks_value);

      if (line == NULL)
        return NULL;
      if (*line != '\0')
        g_string_append_printf (lines, "%s & jobs=%s\n", line, lines->len > 0 ? "\"$jobs $!\"" : "$!");
    }
  if (lines->len > 0)
    g_string_append (lines, "failed=0; for job in $jobs; do wait \"$job\" || failed=1; done; [ $failed = 0 ]");
  return g_string_free (g_steal_pointer (&lines), FALSE);
}
