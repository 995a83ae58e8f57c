#include "base/skerry-word-diff.h"

#include <string.h>

/* Comparing takes a step for each pair of words. Past this, all between the first and last difference is marked. */
#define MAX_PAIRS 40000

typedef struct
{
  SkerryTextRange range;
  gboolean is_kept;
} Word;

typedef struct
{
  const char *text;
  GArray *words;
  guint first; /* The words from here to before @last are still to be compared. */
  guint last;
} Side;

static gboolean
is_letter (char byte)
{
  return g_ascii_isalnum (byte) || byte == '_' || (guchar) byte >= 0x80;
}

/* A word is a run of letters, a run of spaces, or one other character. */
static GArray *
split (const char *text)
{
  GArray *words = g_array_new (FALSE, FALSE, sizeof (Word));

  for (guint start = 0, end; text[start] != '\0'; start = end)
    {
      for (end = start + 1; is_letter (text[start]) ? is_letter (text[end])
                                                    : g_ascii_isspace (text[start]) && g_ascii_isspace (text[end]);)
        end++;

      Word word = { { start, end } };

      g_array_append_val (words, word);
    }
  return words;
}

static Word *
word_at (const Side *side, guint index)
{
  return &g_array_index (side->words, Word, index);
}

static gboolean
are_equal (const Side *a, guint i, const Side *b, guint j)
{
  SkerryTextRange first = word_at (a, i)->range;
  SkerryTextRange second = word_at (b, j)->range;

  return first.end - first.start == second.end - second.start &&
         memcmp (a->text + first.start, b->text + second.start, first.end - first.start) == 0;
}

static void
keep (Side *a, guint i, Side *b, guint j)
{
  word_at (a, i)->is_kept = word_at (b, j)->is_kept = TRUE;
}

/* Keeps the longest sequence of words that both have. */
static void
keep_common (Side *a, Side *b)
{
  gsize rows = a->last - a->first;
  gsize columns = b->last - b->first;

  if (rows == 0 || columns == 0 || rows * columns > MAX_PAIRS)
    return;

  gsize width = columns + 1;
  g_autofree guint16 *lengths = g_new0 (guint16, (rows + 1) * width);

  for (gsize i = rows; i-- > 0;)
    for (gsize j = columns; j-- > 0;)
      {
        guint16 *cell = &lengths[i * width + j];

        *cell = are_equal (a, a->first + i, b, b->first + j) ? cell[width + 1] + 1 : MAX (cell[width], cell[1]);
      }
  for (gsize i = 0, j = 0; i < rows && j < columns;)
    if (are_equal (a, a->first + i, b, b->first + j))
      keep (a, a->first + i++, b, b->first + j++);
    else if (lengths[(i + 1) * width + j] >= lengths[i * width + j + 1])
      i++;
    else
      j++;
}

/* Whether a third of it is kept, leaving aside spaces. */
static gboolean
is_recognizable (const Side *side)
{
  guint all = 0;
  guint kept = 0;

  for (guint i = 0; i < side->words->len; i++)
    {
      const Word *word = word_at (side, i);
      guint length = g_ascii_isspace (side->text[word->range.start]) ? 0 : word->range.end - word->range.start;

      all += length;
      kept += word->is_kept ? length : 0;
    }
  return kept * 3 >= all;
}

static void
collect (const Side *side, GArray *ranges)
{
  SkerryTextRange *last = NULL;

  for (guint i = 0; i < side->words->len; i++)
    {
      const Word *word = word_at (side, i);

      if (word->is_kept)
        continue;
      /* A phrase reads better as one mark than with gaps at its spaces. */
      if (last != NULL && last->end + (side->text[last->end] == ' ') >= word->range.start)
        last->end = word->range.end;
      else
        {
          g_array_append_val (ranges, word->range);
          last = &g_array_index (ranges, SkerryTextRange, ranges->len - 1);
        }
    }
}

void
skerry_word_diff (const char *before, const char *after, GArray *removed, GArray *added)
{
  g_autoptr (GArray) old_words = split (before);
  g_autoptr (GArray) new_words = split (after);
  Side a = { before, old_words, 0, old_words->len };
  Side b = { after, new_words, 0, new_words->len };

  while (a.first < a.last && b.first < b.last && are_equal (&a, a.first, &b, b.first))
    keep (&a, a.first++, &b, b.first++);
  while (a.first < a.last && b.first < b.last && are_equal (&a, a.last - 1, &b, b.last - 1))
    keep (&a, --a.last, &b, --b.last);
  keep_common (&a, &b);
  if (!is_recognizable (&a) && !is_recognizable (&b))
    return;
  collect (&a, removed);
  collect (&b, added);
}
