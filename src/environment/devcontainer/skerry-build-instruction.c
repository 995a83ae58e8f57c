#include "config.h"

#include "environment/devcontainer/skerry-build-instruction.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "environment/devcontainer/skerry-build-words.h"

static void
instruction_free (gpointer data)
{
  SkerryBuildInstruction *self = data;

  g_free (self->keyword);
  g_strfreev (self->flags);
  g_free (self->arguments);
  g_free (self->documents);
  g_free (self->first_document);
  g_free (self);
}

static gboolean
is_blank_or_comment (const char *line)
{
  line += strspn (line, " \t");
  return *line == '\0' || *line == '#';
}

/* Takes the lines of one instruction from @next on. */
static char *
join_lines (char ***next)
{
  GString *text = g_string_new (NULL);
  gboolean goes_on = TRUE;

  for (; goes_on && **next != NULL; (*next)++)
    if (!is_blank_or_comment (**next))
      {
        g_autofree char *line = g_strchomp (g_strdup (**next));

        goes_on = g_str_has_suffix (line, "\\");
        g_string_append_len (text, line, (gssize) strlen (line) - goes_on);
      }
  return g_strstrip (g_string_free (text, FALSE));
}

/* Takes a word and the space after it from @text. */
static char *
take_word (const char **text)
{
  gsize length = strcspn (*text, " \t");
  char *word = g_strndup (*text, length);

  *text += length;
  *text += strspn (*text, " \t");
  return word;
}

static SkerryBuildInstruction *
instruction_new (const char *text, guint line)
{
  SkerryBuildInstruction *self = g_new0 (SkerryBuildInstruction, 1);
  g_autoptr (GStrvBuilder) flags = g_strv_builder_new ();
  g_autofree char *keyword = take_word (&text);

  while (g_str_has_prefix (text, "--"))
    {
      g_autofree char *flag = take_word (&text);

      g_strv_builder_add (flags, flag + 2);
    }
  self->line = line;
  self->keyword = g_ascii_strup (keyword, -1);
  self->flags = g_strv_builder_end (flags);
  self->arguments = g_strdup (text);
  return self;
}

/* Takes the lines up to the one that is @name. */
static gboolean
take_document (SkerryBuildInstruction *self, const char *name, gboolean strips_tabs, char ***next, GString *documents)
{
  g_autoptr (GString) body = g_string_new (NULL);

  while (**next != NULL)
    {
      const char *line = *(*next)++;

      g_string_append_printf (documents, "%s\n", line);
      line += strips_tabs ? strspn (line, "\t") : 0;
      if (g_str_equal (line, name))
        {
          if (self->first_document == NULL)
            self->first_document = g_strdup (body->str);
          return TRUE;
        }
      g_string_append_printf (body, "%s\n", line);
    }
  return FALSE;
}

static gboolean
take_documents (SkerryBuildInstruction *self, char ***next, GError **error)
{
  if (!g_strv_contains ((const char *[]){ "RUN", "COPY", "ADD", NULL }, self->keyword) ||
      strstr (self->arguments, "<<") == NULL)
    return TRUE;

  g_autoptr (GRegex) start = g_regex_new ("^[0-9]*<<(-?)(['\"]?)([^<'\"]+)\\2$", 0, 0, NULL);
  g_auto (GStrv) words = skerry_build_words_split (self->arguments);
  g_autoptr (GString) documents = g_string_new (NULL);

  for (char **word = words; *word != NULL; word++)
    {
      /* A space may come before the name. What follows a shift in arithmetic is seldom a bare name. */
      gboolean is_parted = word[1] != NULL && g_regex_match_simple ("^[0-9]*<<-?$", *word, 0, 0) &&
                           g_regex_match_simple ("^['\"]?[A-Za-z_][A-Za-z0-9_-]*['\"]?$", word[1], 0, 0);
      g_autofree char *whole = g_strconcat (*word, is_parted ? word[1] : "", NULL);
      g_autoptr (GMatchInfo) match = NULL;
      g_auto (GStrv) parts = g_regex_match (start, whole, 0, &match) ? g_match_info_fetch_all (match) : NULL;

      if (parts != NULL && !take_document (self, parts[3], *parts[1] != '\0', next, documents))
        return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("Line %u: the here-document never ends."), self->line);
    }
  if (documents->len > 0)
    self->documents = g_strdup (documents->str);
  return TRUE;
}

GPtrArray *
skerry_build_instructions_parse (const char *text, GError **error)
{
  g_autoptr (GPtrArray) instructions = g_ptr_array_new_with_free_func (instruction_free);
  g_auto (GStrv) lines = g_strsplit (text, "\n", -1);

  for (char **next = lines; *next != NULL;)
    {
      if (is_blank_or_comment (*next))
        {
          next++;
          continue;
        }

      guint line = next - lines + 1;
      g_autofree char *joined = join_lines (&next);
      SkerryBuildInstruction *instruction = instruction_new (joined, line);

      g_ptr_array_add (instructions, instruction);
      if (!take_documents (instruction, &next, error))
        return NULL;
    }
  return g_steal_pointer (&instructions);
}
