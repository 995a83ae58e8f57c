#include "workspace/rules/skerry-cuts.h"

typedef struct
{
  const char *start;
  const char *end;
  const char *replacement;
} Cut;

GArray *
skerry_cuts_new (void)
{
  return g_array_new (FALSE, FALSE, sizeof (Cut));
}

void
skerry_cuts_add (GArray *cuts, const char *start, const char *end, const char *replacement)
{
  Cut cut = { start, end, replacement };

  g_array_append_val (cuts, cut);
}

/* Of two that start together, the longer comes first. The sort is stable, so of equal ones the earlier does. */
static int
compare_cuts (gconstpointer first, gconstpointer second)
{
  const Cut *a = first;
  const Cut *b = second;

  if (a->start != b->start)
    return a->start < b->start ? -1 : 1;
  return (a->end < b->end) - (a->end > b->end);
}

GBytes *
skerry_cuts_apply (GArray *cuts, const char *text, gsize length)
{
  if (cuts->len == 0)
    return NULL;

  GString *result = g_string_sized_new (length);
  const char *done = text;

  g_array_sort (cuts, compare_cuts);
  for (guint i = 0; i < cuts->len; i++)
    {
      const Cut *cut = &g_array_index (cuts, Cut, i);

      if (cut->start >= done)
        {
          g_string_append_len (result, done, cut->start - done);
          g_string_append (result, cut->replacement);
        }
      done = MAX (done, cut->end);
    }
  g_string_append_len (result, done, text + length - done);
  return g_string_free_to_bytes (result);
}
