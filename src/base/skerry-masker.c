#include "config.h"

#include "base/skerry-masker.h"

#include <glib/gi18n.h>
#include <string.h>

#include "base/skerry-json.h"

/* A shorter line, such as a brace or a heading, is too common to hide by itself. */
#define MIN_LINE_CHARACTERS 16
/* A shorter value is all over ordinary text and code. */
#define MIN_DISTINCT_BYTES 4
/* A hunk's header quotes an earlier line, cut to 80 bytes and then trimmed. So a long quote may end inside a secret. */
#define MIN_CUT_QUOTE 64
#define LABEL_START "[secret:"

typedef struct
{
  const guint8 *data;
  gsize length;
  const char *label;
  guint rank; /* Among equal ones, the lowest gives the label. */
} Pattern;

typedef struct
{
  const char *name;
  const char *label;
  const char *text;
  gsize size;
} Value;

/* What a JSON writer escapes beyond what it must. */
typedef struct
{
  gboolean non_ascii;
  gboolean slash;
  gboolean html;
} EscapeStyle;

static const EscapeStyle escape_styles[] = {
  { 0 },                                /* JavaScript, jq */
  { .non_ascii = TRUE },                /* Python */
  { .non_ascii = TRUE, .slash = TRUE }, /* PHP */
  { .html = TRUE },                     /* Go */
};

struct _SkerrySecrets
{
  GStringChunk *texts;
  GArray *values;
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
  self->values = g_array_new (FALSE, FALSE, sizeof (Value));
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
  g_array_unref (self->values);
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

static void
add_copy (SkerrySecrets *self, const char *label, const GString *text, gboolean is_line)
{
  const char *copy = g_string_chunk_insert_len (self->texts, text->str, (gssize) text->len);

  add_pattern (self, label, copy, copy + text->len, is_line);
}

/* @text is valid UTF-8. */
static GString *
escape (const char *text, gsize length, const EscapeStyle *style)
{
  GString *escaped = g_string_sized_new (length);

  for (const char *c = text; c < text + length; c = g_utf8_next_char (c))
    {
      gunichar character = g_utf8_get_char (c);

      if (style->non_ascii && character > 0xFFFF)
        g_string_append_printf (escaped, "\\u%04x\\u%04x", 0xD800 + ((character - 0x10000) >> 10),
                                0xDC00 + (character & 0x3FF));
      else if ((style->non_ascii && character > 0x7F) || (style->html && (*c == '<' || *c == '>' || *c == '&')))
        g_string_append_printf (escaped, "\\u%04x", character);
      else if (style->slash && *c == '/')
        g_string_append (escaped, "\\/");
      else
        skerry_json_append_escaped (escaped, c, g_utf8_next_char (c) - c);
    }
  return escaped;
}

/* Adds each spelling that JSON writers have for a text, and theirs in turn, @depth times over. */
static void
add_escaped (SkerrySecrets *self, const char *label, const char *text, gsize length, gboolean is_line, guint depth)
{
  gsize plainest = length;

  for (gsize i = 0; depth > 0 && i < G_N_ELEMENTS (escape_styles); i++)
    {
      g_autoptr (GString) escaped = escape (text, length, &escape_styles[i]);

      /* Each style escapes all that the first does, and escapes only add bytes. So the same length is the same text. */
      if (escaped->len == plainest)
        continue;
      if (i == 0)
        plainest = escaped->len;
      add_copy (self, label, escaped, is_line);
      add_escaped (self, label, escaped->str, escaped->len, is_line, depth - 1);
    }
}

/* Adds a text as it is, as it is in a JSON string, and as it is in a string inside such a string. */
static void
add_spellings (SkerrySecrets *self, const char *label, const char *start, const char *end, gboolean is_line)
{
  add_pattern (self, label, start, end, is_line);
  if (g_utf8_validate_len (start, end - start, NULL))
    add_escaped (self, label, start, end - start, is_line, 2);
}

/* Adds a text of several lines with @separator in place of each newline. */
static void
add_joined (SkerrySecrets *self, const char *label, const char *start, const char *end, const char *separator)
{
  g_autoptr (GString) joined = g_string_new (NULL);

  for (const char *c = start; c < end; c++)
    g_string_append_len (joined, *c == '\n' ? separator : c, *c == '\n' ? -1 : 1);
  add_copy (self, label, joined, FALSE);
}

/* Adds the part from @start to @end of the file @text as an agent's tool for reading files shows it, with "N: " before
 * each line and no carriage return after it. */
static void
add_numbered (SkerrySecrets *self, const char *label, const char *text, const char *start, const char *end)
{
  g_autoptr (GString) numbered = g_string_new (NULL);
  guint line = 1;

  for (const char *c = text; c < end; c++)
    {
      line += *c == '\n';
      if (c < start || (c[0] == '\r' && c[1] == '\n'))
        continue;
      g_string_append_c (numbered, *c);
      if (*c == '\n')
        g_string_append_printf (numbered, "%u: ", line);
    }
  add_copy (self, label, numbered, FALSE);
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
    add_spellings (self, label, first, last, TRUE);
  else if (is_long_line (start, end))
    add_spellings (self, label, start, end, TRUE);
}

static const char *
get_label (SkerrySecrets *self, const char *name)
{
  g_autofree char *label = g_strconcat (LABEL_START, name, "]", NULL);

  return g_string_chunk_insert_const (self->texts, label);
}

static void
note_value (SkerrySecrets *self, const char *name, const char *text, gsize size)
{
  Value value = { g_string_chunk_insert_const (self->texts, name), get_label (self, name), text, size };

  g_array_append_val (self->values, value);
}

static void
add_value (SkerrySecrets *self, const char *name, const char *data, gsize size)
{
  const char *label = get_label (self, name);
  const char *text = g_string_chunk_insert_len (self->texts, data, (gssize) size);
  const char *first = text;
  const char *last = text + size;

  if (!trim (&first, &last))
    return;
  note_value (self, name, text, size);
  add_spellings (self, label, first, last, FALSE);
  if (memchr (first, '\n', last - first) == NULL)
    return;

  /* A terminal turns each newline into two characters. */
  add_joined (self, label, first, last, "\r\n");
  /* A diff marks each line as added, removed or unchanged. */
  add_joined (self, label, first, last, "\n+");
  add_joined (self, label, first, last, "\n-");
  add_joined (self, label, first, last, "\n ");
  add_numbered (self, label, text, first, last);

  for (const char *line = text, *end; line < text + size; line = end + 1)
    {
      end = memchr (line, '\n', text + size - line) ?: text + size;
      add_line (self, label, line, end);
    }
}

void
skerry_secrets_add (SkerrySecrets *self, const char *name, GBytes *value)
{
  gsize size;
  const char *data = g_bytes_get_data (value, &size);

  if (size > 0)
    add_value (self, name, data, size);
}

/* Unlike g_utf8_make_valid(), it keeps NUL, which JSON can hold. */
static GString *
make_valid (const char *text, gsize size)
{
  GString *valid = g_string_sized_new (size);

  for (const char *start = text, *end; start < text + size; start = end + 1)
    {
      gboolean is_valid = g_utf8_validate_len (start, text + size - start, &end);

      g_string_append_len (valid, start, end - start);
      if (!is_valid)
        g_string_append_unichar (valid, *end == '\0' ? 0 : 0xFFFD);
    }
  return valid;
}

static gboolean
is_common (const char *start, const char *end)
{
  static const char *const words[] = { "true", "false", "null", "none", NULL };
  g_autofree char *lower = g_ascii_strdown (start, end - start);

  return end - start < MIN_DISTINCT_BYTES ||
         (strlen (lower) == (gsize) (end - start) && g_strv_contains (words, lower));
}

static void
add_assignment (SkerrySecrets *self, const char *name, const char *start, const char *end)
{
  g_autofree char *masked = g_strconcat (name, "=", get_label (self, name), NULL);
  g_autoptr (GString) assignment = g_string_new (name);

  note_value (self, name, g_string_chunk_insert_len (self->texts, start, end - start), end - start);
  g_string_append_c (assignment, '=');
  g_string_append_len (assignment, start, end - start);
  add_copy (self, g_string_chunk_insert_const (self->texts, masked), assignment, FALSE);
}

/* A text that is replaced with itself is safe from the matches inside it. */
static void
protect (SkerrySecrets *self, const char *text)
{
  add_pattern (self, text, text, text + strlen (text), FALSE);
}

SkerrySecrets *
skerry_secrets_new_for_conversation (SkerrySecrets *all)
{
  g_return_val_if_fail (all != NULL, NULL);

  SkerrySecrets *self = skerry_secrets_new ();

  for (guint i = 0; i < all->values->len; i++)
    {
      const Value *value = &g_array_index (all->values, Value, i);
      g_autoptr (GString) valid = make_valid (value->text, value->size);
      const char *first = valid->str;
      const char *last = valid->str + valid->len;

      trim (&first, &last);
      if (is_common (first, last))
        add_assignment (self, value->name, first, last);
      else
        add_value (self, value->name, valid->str, valid->len);
      protect (self, get_label (self, value->name));
    }
  return self;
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

  return skerry_masker_new_same_lengths ((const char *[]){ secret, NULL });
}

SkerryMasker *
skerry_masker_new_same_lengths (const char *const *secrets)
{
  g_autoptr (SkerrySecrets) all = skerry_secrets_new ();

  for (; *secrets != NULL; secrets++)
    {
      gsize length = strlen (*secrets);
      g_autofree char *asterisks = g_strnfill (length, '*');
      const char *text = g_string_chunk_insert (all->texts, *secrets);

      add_pattern (all, g_string_chunk_insert (all->texts, asterisks), text, text + length, FALSE);
    }

  SkerryMasker *self = skerry_masker_new (all);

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

static char *
mask_text (SkerrySecrets *self, const char *text, gboolean is_finished)
{
  g_autoptr (SkerryMasker) masker = skerry_masker_new (self);
  const guint8 *data = (const guint8 *) text;
  gsize length = strlen (text);

  skerry_masker_filter (masker, &data, &length, is_finished);
  /* A binary secret can match half a character. */
  return g_utf8_make_valid ((const char *) data, (gssize) length);
}

char *
skerry_secrets_mask_text (SkerrySecrets *self, const char *text)
{
  return mask_text (self, text, TRUE);
}

char *
skerry_secrets_mask_unfinished_text (SkerrySecrets *self, const char *text)
{
  return mask_text (self, text, FALSE);
}

static gboolean
has_label (SkerrySecrets *self, const char *line)
{
  for (guint i = 0; strstr (line, LABEL_START) != NULL && i < self->values->len; i++)
    if (strstr (line, g_array_index (self->values, Value, i).label) != NULL)
      return TRUE;
  return FALSE;
}

/* A model may write the label that it read in place of the value. Once masked, the two would look the same. */
static char *
point_out_written_labels (SkerrySecrets *self, const char *hunk)
{
  g_auto (GStrv) lines = g_strsplit (hunk, "\n", -1);
  GString *text = g_string_new (NULL);

  for (char **line = lines; *line != NULL; line++)
    {
      if (line != lines)
        g_string_append_c (text, '\n');
      g_string_append (text, *line);
      if (**line == '+' && has_label (self, *line))
        g_string_append_printf (text, "\n\\ %s", _ ("The line above contains the marker itself, not the hidden value"));
    }
  return g_string_free (text, FALSE);
}

char *
skerry_secrets_mask_patch (SkerrySecrets *self, const char *patch)
{
  if (skerry_secrets_is_empty (self))
    return g_strdup (patch);

  g_auto (GStrv) hunks = g_strsplit (patch, "\n@@ ", -1);
  GString *masked = g_string_new (hunks[0]);

  for (guint i = 1; hunks[0] != NULL && hunks[i] != NULL; i++)
    {
      const char *range = hunks[i];
      const char *range_end = range + strcspn (range, "@\n");
      const char *body = range + strcspn (range, "\n");
      g_autofree char *quote = g_strndup (range_end, body - range_end);
      g_autofree char *masked_quote = mask_text (self, quote, strlen (quote) < MIN_CUT_QUOTE);
      g_autofree char *annotated = point_out_written_labels (self, body);
      g_autofree char *lines = mask_text (self, annotated, TRUE);

      g_string_append_printf (masked, "\n@@ %.*s%s%s", (int) (range_end - range), range, masked_quote, lines);
    }
  return g_string_free (masked, FALSE);
}
