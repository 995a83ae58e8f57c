#include "base/skerry-masker.h"

#include <string.h>

/* A shorter line, such as a brace or a heading, is too common to hide by itself. */
#define MIN_LINE_CHARACTERS 16

typedef struct
{
  const guint8 *data;
  gsize length;
  const char *label;
  guint rank; /* Among equal ones, the lowest gives the label. */
} Pattern;

struct _SkerrySecrets
{
  GStringChunk *texts;
  GArray *patterns;
  gsize sorted;
  gboolean starts[256];
};

struct _SkerryMasker
{
  SkerrySecrets *secrets;
  GByteArray *held; /* Input that is not decided yet. */
  GString *output;
  gboolean same_length; /* Then matches must not overlap, since each one adds a whole label. */

  /* Positions in the stream. */
  guint64 held_start;
  guint64 hidden_end;
  guint64 label_end; /* Of the match that the last label stands for. */
  const char *label;
};

SkerrySecrets *
skerry_secrets_new (void)
{
  SkerrySecrets *self = g_atomic_rc_box_new0 (SkerrySecrets);

  self->texts = g_string_chunk_new (256);
  self->patterns = g_array_new (FALSE, FALSE, sizeof (Pattern));
  return self;
}

SkerrySecrets *
skerry_secrets_ref (SkerrySecrets *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
secrets_clear (SkerrySecrets *self)
{
  g_string_chunk_free (self->texts);
  g_array_unref (self->patterns);
}

void
skerry_secrets_unref (SkerrySecrets *self)
{
  g_atomic_rc_box_release_full (self, (GDestroyNotify) secrets_clear);
}

static void
add_pattern (SkerrySecrets *self, const char *label, const char *start, const char *end, gboolean is_line)
{
  Pattern pattern = { (const guint8 *) start, end - start, label, self->patterns->len + (is_line ? G_MAXINT : 0) };

  self->starts[pattern.data[0]] = TRUE;
  g_array_append_val (self->patterns, pattern);
}

static gboolean
is_long_line (const char *start, const char *end)
{
  gsize bytes = end - start;

  return (g_utf8_validate_len (start, bytes, NULL) ? (gsize) g_utf8_strlen (start, (gssize) bytes) : bytes) >=
         MIN_LINE_CHARACTERS;
}

/* Programs trim what they print, so white space around a secret does not count as part of it. */
static gboolean
trim (const char **start, const char **end)
{
  while (*start < *end && g_ascii_isspace (**start))
    (*start)++;
  while (*start < *end && g_ascii_isspace ((*end)[-1]))
    (*end)--;
  return *start < *end;
}

static void
add_line (SkerrySecrets *self, const char *label, const char *start, const char *end)
{
  const char *first = start;
  const char *last = end;

  if (!trim (&first, &last))
    return;
  end -= end[-1] == '\r';
  if (is_long_line (first, last))
    add_pattern (self, label, first, last, TRUE);
  else if (is_long_line (start, end))
    add_pattern (self, label, start, end, TRUE);
}

void
skerry_secrets_add (SkerrySecrets *self, const char *name, GBytes *value)
{
  gsize size;
  const char *data = g_bytes_get_data (value, &size);

  if (size == 0)
    return;

  g_autofree char *label_text = g_strdup_printf ("[secret:%s]", name);
  const char *label = g_string_chunk_insert_const (self->texts, label_text);
  const char *text = g_string_chunk_insert_len (self->texts, data, (gssize) size);
  const char *first = text;
  const char *last = text + size;

  if (!trim (&first, &last))
    return;
  add_pattern (self, label, first, last, FALSE);
  if (memchr (first, '\n', last - first) == NULL)
    return;

  /* A terminal turns each newline into two characters. */
  g_autoptr (GString) on_terminal = g_string_new (NULL);

  for (const char *c = first; c < last; c++)
    g_string_append_len (on_terminal, *c == '\n' ? "\r\n" : c, *c == '\n' ? 2 : 1);
  first = g_string_chunk_insert_len (self->texts, on_terminal->str, (gssize) on_terminal->len);
  add_pattern (self, label, first, first + on_terminal->len, FALSE);

  for (const char *line = text, *end; line < text + size; line = end + 1)
    {
      end = memchr (line, '\n', text + size - line) ?: text + size;
      add_line (self, label, line, end);
    }
}

gboolean
skerry_secrets_is_empty (SkerrySecrets *self)
{
  return self->patterns->len == 0;
}

static int
compare_bytes (const Pattern *a, const Pattern *b)
{
  int order = memcmp (a->data, b->data, MIN (a->length, b->length));

  return order != 0 ? order : (a->length > b->length) - (a->length < b->length);
}

static int
compare_patterns (gconstpointer a, gconstpointer b)
{
  guint rank_a = ((const Pattern *) a)->rank;
  guint rank_b = ((const Pattern *) b)->rank;

  return compare_bytes (a, b) ?: (rank_a > rank_b) - (rank_a < rank_b);
}

/* Sorted and without repeats, the patterns that share a prefix are neighbours, so match() can search them like a trie.
 */
static void
sort_patterns (SkerrySecrets *self)
{
  Pattern *patterns = (Pattern *) self->patterns->data;
  guint kept = 0;

  g_array_sort (self->patterns, compare_patterns);
  for (guint i = 0; i < self->patterns->len; i++)
    if (kept == 0 || compare_bytes (&patterns[kept - 1], &patterns[i]) != 0)
      patterns[kept++] = patterns[i];
  g_array_set_size (self->patterns, kept);
}

/* The first of a range whose byte at @depth is at least @byte. */
static const Pattern *
lower_bound (const Pattern *low, const Pattern *high, gsize depth, guint byte)
{
  while (low < high)
    {
      const Pattern *middle = low + (high - low) / 2;

      if (middle->data[depth] < byte)
        low = middle + 1;
      else
        high = middle;
    }
  return low;
}

/* The longest pattern that @data starts with. @undecided tells that a longer one may yet match. */
static const Pattern *
match (SkerrySecrets *self, const guint8 *data, gsize length, gboolean *undecided)
{
  const Pattern *low = (Pattern *) self->patterns->data;
  const Pattern *high = low + self->patterns->len;
  const Pattern *longest = NULL;

  for (gsize depth = 0; low < high; depth++)
    {
      if (high - low == 1)
        {
          gboolean agrees = memcmp (low->data + depth, data + depth, MIN (low->length, length) - depth) == 0;

          *undecided = agrees && low->length > length;
          return agrees && !*undecided ? low : longest;
        }
      if (low->length == depth)
        longest = low++;
      if (depth == length)
        {
          *undecided = TRUE;
          break;
        }
      low = lower_bound (low, high, depth, data[depth]);
      high = lower_bound (low, high, depth, data[depth] + 1U);
    }
  return longest;
}

SkerryMasker *
skerry_masker_new (SkerrySecrets *secrets)
{
  SkerryMasker *self = g_new (SkerryMasker, 1);

  if (g_once_init_enter (&secrets->sorted))
    {
      sort_patterns (secrets);
      g_once_init_leave (&secrets->sorted, TRUE);
    }
  *self = (SkerryMasker){ skerry_secrets_ref (secrets), g_byte_array_new (), g_string_new (NULL) };
  return self;
}

SkerryMasker *
skerry_masker_new_same_length (const char *secret)
{
  g_return_val_if_fail (secret != NULL && *secret != '\0', NULL);

  g_autoptr (SkerrySecrets) secrets = skerry_secrets_new ();
  gsize length = strlen (secret);
  g_autofree char *asterisks = g_strnfill (length, '*');
  const char *text = g_string_chunk_insert (secrets->texts, secret);

  add_pattern (secrets, g_string_chunk_insert (secrets->texts, asterisks), text, text + length, FALSE);

  SkerryMasker *self = skerry_masker_new (secrets);

  self->same_length = TRUE;
  return self;
}

void
skerry_masker_free (SkerryMasker *self)
{
  skerry_secrets_unref (self->secrets);
  g_byte_array_unref (self->held);
  g_string_free (self->output, TRUE);
  g_free (self);
}

/* Matches are looked for inside hidden text too, or the end of a secret that overlaps another would show. */
static void
hide (SkerryMasker *self, const Pattern *pattern, guint64 start)
{
  guint64 end = start + pattern->length;

  if (end <= self->hidden_end)
    return;
  if (start >= self->label_end || pattern->label != self->label)
    {
      g_string_append (self->output, pattern->label);
      self->label = pattern->label;
      self->label_end = end;
    }
  self->hidden_end = end;
}

static void
pass (SkerryMasker *self, gsize start, gsize end)
{
  if (self->hidden_end > self->held_start + start)
    start = self->hidden_end - self->held_start;
  if (start < end)
    g_string_append_len (self->output, (char *) self->held->data + start, (gssize) (end - start));
}

void
skerry_masker_filter (SkerryMasker *self, const guint8 **data, gsize *length, gboolean is_last)
{
  gsize passed = 0;
  gsize position = 0;

  if (skerry_secrets_is_empty (self->secrets))
    return;

  if (*length > 0)
    g_byte_array_append (self->held, *data, *length);
  g_string_truncate (self->output, 0);
  for (; position < self->held->len; position++)
    {
      if (!self->secrets->starts[self->held->data[position]])
        continue;

      gboolean undecided = FALSE;
      const Pattern *found = match (self->secrets, self->held->data + position, self->held->len - position, &undecided);

      if (undecided && !is_last)
        break;
      if (found != NULL)
        {
          pass (self, passed, position);
          hide (self, found, self->held_start + position);
          passed = position;
          if (self->same_length)
            position += found->length - 1;
        }
    }
  pass (self, passed, position);
  if (position > 0)
    g_byte_array_remove_range (self->held, 0, position);
  self->held_start += position;

  *data = (const guint8 *) self->output->str;
  *length = self->output->len;
}

char *
skerry_secrets_mask_text (SkerrySecrets *self, const char *text)
{
  g_autoptr (SkerryMasker) masker = skerry_masker_new (self);
  const guint8 *data = (const guint8 *) text;
  gsize length = strlen (text);

  skerry_masker_filter (masker, &data, &length, TRUE);
  /* A binary secret can match half a character. */
  return g_utf8_make_valid ((const char *) data, (gssize) length);
}
