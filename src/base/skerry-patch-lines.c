#include "base/skerry-patch-lines.h"

#include <string.h>

#define MAX_DIGITS 9
/* How many added lines are tried as the successor of a removed one. */
#define LOOK_AHEAD 16
#define MIN_LIKENESS 30

typedef struct
{
  GArray *lines;
  const char *rest;
  guint numbers[2]; /* Of the next old and new line. */
  guint left[2];    /* How many more of each the hunk has announced. */
} Parser;

static SkerryPatchLine
take_line (const char **rest)
{
  const char *start = *rest;
  const char *end = strchrnul (start, '\n');
  gboolean ends_in_return = end > start && end[-1] == '\r';

  *rest = end + (*end == '\n');
  return (SkerryPatchLine){ SKERRY_PATCH_OTHER, start, end - start - ends_in_return, .ends_in_return = ends_in_return };
}

static gboolean
skip (SkerryPatchLine *line, const char *prefix)
{
  gsize length = strlen (prefix);

  if (line->length < length || strncmp (line->text, prefix, length) != 0)
    return FALSE;
  line->text += length;
  line->length -= length;
  return TRUE;
}

static gboolean
read_number (SkerryPatchLine *line, guint *number)
{
  guint digits = 0;

  for (*number = 0; digits < MAX_DIGITS && line->length > 0 && g_ascii_isdigit (*line->text); digits++)
    {
      *number = *number * 10 + g_ascii_digit_value (*line->text++);
      line->length--;
    }
  return digits > 0;
}

static gboolean
read_range (SkerryPatchLine *line, const char *prefix, guint *start, guint *count)
{
  *count = 1;
  return skip (line, prefix) && read_number (line, start) && (!skip (line, ",") || read_number (line, count));
}

static void
start_counting (Parser *self, guint new_number)
{
  *self = (Parser){ self->lines, self->rest, { 0, new_number } };
}

/* @line is what follows the first two characters. */
static void
read_hunk (Parser *self, SkerryPatchLine *line)
{
  SkerryPatchLine heading = *line;

  if (read_range (&heading, " -", &self->numbers[0], &self->left[0]) &&
      read_range (&heading, " +", &self->numbers[1], &self->left[1]) && skip (&heading, " @@"))
    *line = heading;
  else
    start_counting (self, 0);
  skip (line, " ");
  line->kind = SKERRY_PATCH_HUNK;
  line->old_number = self->numbers[0];
  line->new_number = self->numbers[1];
}

/* A tab is followed by the file's date or version. */
static void
trim_path (SkerryPatchLine *line)
{
  const char *tab = memchr (line->text, '\t', line->length);

  if (tab != NULL)
    line->length = tab - line->text;
  line->kind = SKERRY_PATCH_FILE;
}

static gboolean
is_no_file (SkerryPatchLine line)
{
  return skip (&line, "/dev/null") && line.length == 0;
}

static gboolean
read_file (Parser *self, SkerryPatchLine *line)
{
  SkerryPatchLine old = *line;

  /* A file that was written whole has only this header. */
  if (self->lines->len == 0 && skip (line, "+++ "))
    {
      trim_path (line);
      start_counting (self, 1);
      return TRUE;
    }
  if (!g_str_has_prefix (self->rest, "+++ ") || !skip (&old, "--- "))
    return FALSE;

  *line = take_line (&self->rest);
  skip (line, "+++ ");
  trim_path (&old);
  trim_path (line);

  gboolean has_git_prefix = skip (&old, "a/") || is_no_file (old);

  if (is_no_file (*line))
    *line = old;
  else if (has_git_prefix)
    skip (line, "b/");
  start_counting (self, 0);
  return TRUE;
}

/* What diff programs put before a file's header, and which says no more than that does. */
static gboolean
is_preamble (SkerryPatchLine line)
{
  return skip (&line, "Index: ") || skip (&line, "==========") || skip (&line, "diff --git ") || skip (&line, "index ");
}

static guint
count_line (Parser *self, guint side)
{
  self->left[side] -= self->left[side] > 0;
  return self->numbers[side] != 0 ? self->numbers[side]++ : 0;
}

static void
read_content (Parser *self, SkerryPatchLine *line, gboolean is_in_hunk)
{
  if (skip (line, "+"))
    line->kind = SKERRY_PATCH_ADDED;
  else if (skip (line, "-"))
    line->kind = SKERRY_PATCH_REMOVED;
  else if (skip (line, " ") || (line->length == 0 && is_in_hunk))
    line->kind = SKERRY_PATCH_CONTEXT;
  else if (skip (line, "\\ No newline at end of file"))
    line->kind = SKERRY_PATCH_NO_NEWLINE;

  if (line->kind == SKERRY_PATCH_CONTEXT || line->kind == SKERRY_PATCH_REMOVED)
    line->old_number = count_line (self, 0);
  if (line->kind == SKERRY_PATCH_CONTEXT || line->kind == SKERRY_PATCH_ADDED)
    line->new_number = count_line (self, 1);
}

static void
read_line (Parser *self)
{
  SkerryPatchLine line = take_line (&self->rest);
  /* There, "--- a" is a removed line that began with two dashes. */
  gboolean is_in_hunk = self->left[0] + self->left[1] > 0;

  if (!is_in_hunk && is_preamble (line))
    return;
  if (skip (&line, "@@"))
    read_hunk (self, &line);
  else if (is_in_hunk || !read_file (self, &line))
    read_content (self, &line, is_in_hunk);
  line.partner = self->lines->len;
  g_array_append_val (self->lines, line);
}

/* A bit for each run of three characters in a line, leaving aside spaces. */
typedef struct
{
  guint64 words[4];
} Signature;

static Signature
get_signature (const SkerryPatchLine *line)
{
  Signature signature = { 0 };
  guint32 run = 0;

  for (guint i = 0; i < line->length; i++)
    if (line->text[i] != ' ' && line->text[i] != '\t')
      {
        run = (run << 8 | (guchar) line->text[i]) & 0xffffff;

        guint bit = (run * 2654435761U) >> 24;

        signature.words[bit / 64] |= G_GUINT64_CONSTANT (1) << (bit % 64);
      }
  return signature;
}

/* In percent. */
static int
measure_likeness (const Signature *a, const Signature *b)
{
  int both = 0;
  int either = 0;

  for (gsize i = 0; i < G_N_ELEMENTS (a->words); i++)
    {
      both += __builtin_popcountll (a->words[i] & b->words[i]);
      either += __builtin_popcountll (a->words[i] | b->words[i]);
    }
  return either > 0 ? both * 100 / either : 0;
}

/* The one of @count signatures that is most like @line, or @count if none is much like it. */
static guint
find_successor (const SkerryPatchLine *line, const Signature *signatures, guint count)
{
  Signature own = get_signature (line);
  guint best = count;
  int best_likeness = MIN_LIKENESS;

  for (guint i = 0; i < MIN (count, LOOK_AHEAD); i++)
    {
      int likeness = measure_likeness (&own, &signatures[i]);

      if (likeness > best_likeness)
        {
          best = i;
          best_likeness = likeness;
        }
    }
  return best;
}

static guint
skip_run (GArray *lines, guint index, SkerryPatchKind kind)
{
  while (index < lines->len && g_array_index (lines, SkerryPatchLine, index).kind == kind)
    index++;
  return index;
}

/* Pairs the removed lines from @start with the added ones after them, and returns where those end. */
static guint
pair_run (GArray *array, guint start)
{
  SkerryPatchLine *lines = &g_array_index (array, SkerryPatchLine, 0);
  guint removed_end = skip_run (array, start, SKERRY_PATCH_REMOVED);
  guint first = skip_run (array, removed_end, SKERRY_PATCH_NO_NEWLINE);
  guint end = skip_run (array, first, SKERRY_PATCH_ADDED);
  gboolean are_as_many = removed_end - start == end - first;

  if (start == removed_end || first == end)
    return end;

  g_autofree Signature *signatures = g_new0 (Signature, end - first);

  for (guint i = first; i < end && !are_as_many; i++)
    signatures[i - first] = get_signature (&lines[i]);
  for (guint i = start, next = first; i < removed_end; i++)
    {
      guint successor = next + (are_as_many ? 0 : find_successor (&lines[i], signatures + (next - first), end - next));

      if (successor == end)
        continue;
      lines[i].partner = successor;
      lines[successor].partner = i;
      next = successor + 1;
    }
  return end;
}

GArray *
skerry_patch_lines_parse (const char *patch, guint most, guint *omitted)
{
  Parser parser = { g_array_new (FALSE, FALSE, sizeof (SkerryPatchLine)), patch };

  while (*parser.rest != '\0' && parser.lines->len < most)
    read_line (&parser);
  for (*omitted = 0; *parser.rest != '\0'; ++*omitted)
    take_line (&parser.rest);
  for (guint i = 0; i < parser.lines->len;)
    i = MAX (pair_run (parser.lines, i), i + 1);
  return parser.lines;
}
