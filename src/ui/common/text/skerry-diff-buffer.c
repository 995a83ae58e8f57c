#include "config.h"

#include "ui/common/text/skerry-diff-buffer.h"

#include <glib/gi18n.h>

#include "base/skerry-values.h"
#include "base/skerry-word-diff.h"
#include "ui/common/text/skerry-highlighter.h"
#include "ui/common/text/skerry-syntax.h"

/* A text view lays out a whole line at once, which for a minified file would freeze the window. */
#define MAX_LINE_BYTES 4000
#define MAX_COLORED_LINE_BYTES 1000
#define MAX_LINES 100000

#define FILL_STEP_LINES 100
#define FILL_STEP_BYTES 16000
#define PAINT_STEP_LINES 20
#define PAINT_STEP_BYTES 1500
/* After a jump into a long hunk, its syntax is read from this many lines above. */
#define LEAD_IN_LINES 500

struct _SkerryDiffBuffer
{
  GtkTextBuffer parent_instance;

  char *patch;
  char *path;
  char *omission; /* The text of the last line, if there are too many. */
  GArray *lines;
  guint last_numbers[2];
  guint filled;       /* How many lines are in the buffer. */
  GArray *is_painted; /* A guint8 for each of them. */
  guint cursor;       /* The next line for the highlighters, or G_MAXUINT if they must start anew. */

  SkerryHighlighter *highlighters[2]; /* They have read the old and the new side of the hunk up to @cursor. */
  GtkSourceLanguage *language;        /* Of the file there. */
  gboolean must_restart;
  GHashTable *color_tags; /* By colour. */
};

G_DEFINE_FINAL_TYPE (SkerryDiffBuffer, skerry_diff_buffer, GTK_TYPE_TEXT_BUFFER)

static const SkerryPatchLine *
line_at (SkerryDiffBuffer *self, guint index)
{
  return &g_array_index (self->lines, SkerryPatchLine, index);
}

static guint8 *
painted_at (SkerryDiffBuffer *self, guint index)
{
  return &g_array_index (self->is_painted, guint8, index);
}

/* What the line starts with in the buffer, or 0. */
static char
get_sign (const SkerryPatchLine *line)
{
  if (line->kind == SKERRY_PATCH_ADDED || line->kind == SKERRY_PATCH_REMOVED)
    return line->kind == SKERRY_PATCH_ADDED ? '+' : '-';
  return line->kind == SKERRY_PATCH_FILE ? 0 : ' ';
}

static gboolean
is_content (const SkerryPatchLine *line)
{
  return line->kind == SKERRY_PATCH_CONTEXT || line->kind == SKERRY_PATCH_ADDED || line->kind == SKERRY_PATCH_REMOVED;
}

/* These could break the line, hide in it, or make it read in another order than a compiler does. */
static gboolean
is_deceptive (gunichar character)
{
  return (g_unichar_iscntrl (character) && character != '\t') || character == 0x200B || character == 0xFEFF ||
         (character >= 0x2028 && character <= 0x202E) || (character >= 0x2066 && character <= 0x2069) ||
         (character >= 0xE0000 && character <= 0xE007F);
}

/* The line as it is shown, without its sign. */
static void
append_text (SkerryDiffBuffer *self, GString *text, guint index)
{
  const SkerryPatchLine *line = line_at (self, index);
  const char *end = line->text + line->length;
  const char *at = line->text;
  gsize limit = text->len + MAX_LINE_BYTES;

  if (line->kind == SKERRY_PATCH_NO_NEWLINE)
    g_string_append (text, _ ("No newline at the end of the file"));
  for (; at < end && text->len < limit; at = g_utf8_next_char (at))
    if (is_deceptive (g_utf8_get_char (at)))
      g_string_append_printf (text, "<U+%04X>", g_utf8_get_char (at));
    else
      g_string_append_len (text, at, g_utf8_next_char (at) - at);

  if (at < end)
    {
      guint rest = g_utf8_strlen (at, end - at);

      g_string_append_printf (text, ngettext ("… and %'u more character", "… and %'u more characters", rest), rest);
    }
  /* Else a change of line endings would show two lines that look the same. */
  else if (line->ends_in_return && !line_at (self, line->partner)->ends_in_return)
    g_string_append (text, "<CR>");
}

static void
get_range (SkerryDiffBuffer *self, guint index, SkerryTextRange range, GtkTextIter *start, GtkTextIter *end)
{
  gtk_text_buffer_get_iter_at_line_index (GTK_TEXT_BUFFER (self), start, (int) index, (int) range.start);
  gtk_text_buffer_get_iter_at_line_index (GTK_TEXT_BUFFER (self), end, (int) index, (int) range.end);
}

static void
apply_tag (SkerryDiffBuffer *self, const char *name, guint index, SkerryTextRange range)
{
  GtkTextIter start, end;

  get_range (self, index, range, &start, &end);
  gtk_text_buffer_apply_tag_by_name (GTK_TEXT_BUFFER (self), name, &start, &end);
}

gboolean
skerry_diff_buffer_fill (SkerryDiffBuffer *self)
{
  g_autoptr (GString) text = g_string_new (NULL);
  guint first = self->filled;
  guint last = MIN (self->lines->len, first + FILL_STEP_LINES);
  GtkTextIter end;

  if (first == last)
    return FALSE;
  for (; self->filled < last && text->len < FILL_STEP_BYTES; self->filled++)
    {
      char sign = get_sign (line_at (self, self->filled));

      if (self->filled > 0)
        g_string_append_c (text, '\n');
      if (sign != 0)
        g_string_append_c (text, sign);
      append_text (self, text, self->filled);
    }
  gtk_text_buffer_get_end_iter (GTK_TEXT_BUFFER (self), &end);
  gtk_text_buffer_insert (GTK_TEXT_BUFFER (self), &end, text->str, (int) text->len);

  g_array_set_size (self->is_painted, self->filled);

  /* These change the size of a line, so they cannot wait until it is painted. */
  for (guint i = first; i < self->filled; i++)
    {
      const SkerryPatchLine *line = line_at (self, i);

      if (get_sign (line) != 0)
        apply_tag (self, "sign", i, (SkerryTextRange){ 0, 1 });
      if (!is_content (line))
        apply_tag (self, line->kind == SKERRY_PATCH_FILE ? "file" : "aside", i, (SkerryTextRange){ 0, G_MAXINT });
    }
  return TRUE;
}

static void
mark_ranges (SkerryDiffBuffer *self, const char *tag, guint index, GArray *ranges)
{
  for (guint i = 0; i < ranges->len; i++)
    {
      SkerryTextRange range = g_array_index (ranges, SkerryTextRange, i);

      apply_tag (self, tag, index, (SkerryTextRange){ range.start + 1, range.end + 1 });
    }
}

/* Marks only this line, since its partner may not be in the buffer yet. */
static void
mark_words (SkerryDiffBuffer *self, guint index)
{
  guint partner = line_at (self, index)->partner;

  if (partner == index || *painted_at (self, index))
    return;

  g_autoptr (GString) before = g_string_new (NULL);
  g_autoptr (GString) after = g_string_new (NULL);
  g_autoptr (GArray) removed = g_array_new (FALSE, FALSE, sizeof (SkerryTextRange));
  g_autoptr (GArray) added = g_array_new (FALSE, FALSE, sizeof (SkerryTextRange));

  append_text (self, before, MIN (index, partner));
  append_text (self, after, MAX (index, partner));
  skerry_word_diff (before->str, after->str, removed, added);
  if (index < partner)
    mark_ranges (self, "removed-word", index, removed);
  else
    mark_ranges (self, "added-word", index, added);
}

/* The lines of one side that are painted in one step. */
typedef struct
{
  SkerryDiffBuffer *buffer;
  guint side;
  guint indexes[PAINT_STEP_LINES];
} Batch;

static void
color_cb (guint line, guint start, guint end, const char *color, gpointer user_data)
{
  const Batch *batch = user_data;
  SkerryDiffBuffer *self = batch->buffer;
  guint index = batch->indexes[line];
  GtkTextTag *tag = g_hash_table_lookup (self->color_tags, color);
  GtkTextIter from, to;

  /* A line that both sides have gets the colours of the new one. */
  if (*painted_at (self, index) || (batch->side == 0 && line_at (self, index)->kind == SKERRY_PATCH_CONTEXT))
    return;
  if (tag == NULL)
    {
      tag = gtk_text_buffer_create_tag (GTK_TEXT_BUFFER (self), NULL, "foreground", color, NULL);
      g_hash_table_insert (self->color_tags, g_strdup (color), tag);
    }
  get_range (self, index, (SkerryTextRange){ start + 1, end + 1 }, &from, &to);
  gtk_text_buffer_apply_tag (GTK_TEXT_BUFFER (self), tag, &from, &to);
}

static void
color_side (SkerryDiffBuffer *self, guint side, guint end)
{
  g_autoptr (GString) text = g_string_new (NULL);
  Batch batch = { self, side };
  guint count = 0;

  if (self->must_restart)
    skerry_highlighter_restart (self->highlighters[side], self->language);
  for (guint i = self->cursor; i < end; i++)
    {
      const SkerryPatchLine *line = line_at (self, i);

      if (line->kind == (side == 0 ? SKERRY_PATCH_ADDED : SKERRY_PATCH_REMOVED))
        continue;
      if (line->length <= MAX_COLORED_LINE_BYTES)
        append_text (self, text, i);
      g_string_append_c (text, '\n');
      batch.indexes[count++] = i;
    }
  skerry_highlighter_read (self->highlighters[side], text->str, color_cb, &batch);
}

static gboolean
is_header (const SkerryPatchLine *line)
{
  return line->kind == SKERRY_PATCH_FILE || line->kind == SKERRY_PATCH_HUNK;
}

/* Takes up the language of the file that the line @index is in. */
static void
find_language (SkerryDiffBuffer *self, guint index)
{
  while (index > 0 && line_at (self, index)->kind != SKERRY_PATCH_FILE)
    index--;

  const SkerryPatchLine *line = line_at (self, index);
  g_autofree char *path = line->kind == SKERRY_PATCH_FILE ? g_strndup (line->text, line->length) : NULL;

  self->language = skerry_syntax_guess_language (path ?: self->path);
}

/* Has the highlighters start anew, at the hunk of the line @index or as far towards it as they have time for. */
static void
seek (SkerryDiffBuffer *self, guint index)
{
  self->cursor = index;
  while (self->cursor > 0 && index - self->cursor < LEAD_IN_LINES && !is_header (line_at (self, self->cursor)))
    self->cursor--;
  find_language (self, self->cursor);
  self->must_restart = TRUE;
}

/* Paints a few lines from the cursor on, or passes one that is no content. */
static void
advance (SkerryDiffBuffer *self)
{
  guint limit = MIN (self->filled, self->cursor + PAINT_STEP_LINES);
  guint end = self->cursor;

  if (line_at (self, end)->kind == SKERRY_PATCH_FILE)
    find_language (self, end);
  self->must_restart |= is_header (line_at (self, end));
  for (gsize size = 0; end < limit && size < PAINT_STEP_BYTES && is_content (line_at (self, end)); end++)
    {
      mark_words (self, end);
      size += line_at (self, end)->length;
    }
  if (end > self->cursor)
    {
      color_side (self, 0, end);
      color_side (self, 1, end);
      self->must_restart = FALSE;
    }
  for (end = MAX (end, self->cursor + 1); self->cursor < end; self->cursor++)
    *painted_at (self, self->cursor) = TRUE;
}

gboolean
skerry_diff_buffer_paint (SkerryDiffBuffer *self, guint first_line, guint last_line)
{
  for (guint i = first_line; i <= last_line && i < self->filled; i++)
    if (!*painted_at (self, i))
      {
        if (self->cursor > i || i - self->cursor > LEAD_IN_LINES)
          seek (self, i);
        advance (self);
        return TRUE;
      }
  return FALSE;
}

void
skerry_diff_buffer_forget_colors (SkerryDiffBuffer *self)
{
  GHashTableIter iter;
  gpointer tag;

  for (g_hash_table_iter_init (&iter, self->color_tags); g_hash_table_iter_next (&iter, NULL, &tag);)
    gtk_text_tag_table_remove (gtk_text_buffer_get_tag_table (GTK_TEXT_BUFFER (self)), tag);
  g_hash_table_remove_all (self->color_tags);
  for (guint i = 0; i < self->filled; i++)
    *painted_at (self, i) = FALSE;
  self->cursor = G_MAXUINT;
}

static gboolean
are_equal (const SkerryPatchLine *a, const SkerryPatchLine *b)
{
  return a->kind == b->kind && a->length == b->length && a->ends_in_return == b->ends_in_return &&
         a->partner == b->partner && memcmp (a->text, b->text, a->length) == 0;
}

/* How many lines of the buffer are also the first of @lines, and need no other marks there. */
static guint
count_kept (SkerryDiffBuffer *self, GArray *lines)
{
  guint same = 0;
  guint kept = 0;

  while (same < MIN (self->lines->len, lines->len) &&
         are_equal (line_at (self, same), &g_array_index (lines, SkerryPatchLine, same)))
    same++;
  while (kept < MIN (same, self->filled) && line_at (self, kept)->partner < same)
    kept++;
  return kept;
}

static void
truncate_lines (SkerryDiffBuffer *self, guint count)
{
  GtkTextIter start, end;

  if (count == self->filled)
    return;
  gtk_text_buffer_get_iter_at_line (GTK_TEXT_BUFFER (self), &start, (int) count);
  gtk_text_iter_backward_char (&start);
  gtk_text_buffer_get_end_iter (GTK_TEXT_BUFFER (self), &end);
  gtk_text_buffer_delete (GTK_TEXT_BUFFER (self), &start, &end);
  self->filled = count;
  g_array_set_size (self->is_painted, count);
  if (self->cursor >= count)
    self->cursor = G_MAXUINT;
}

/* Nothing is left out before a hunk that starts its file, so it needs no line to say so. */
static void
drop_opening_hunks (GArray *lines)
{
  SkerryPatchLine *all = &g_array_index (lines, SkerryPatchLine, 0);
  guint kept = 0;

  for (guint i = 0; i < lines->len; i++)
    if (all[i].kind != SKERRY_PATCH_HUNK || all[i].length > 0 || MAX (all[i].old_number, all[i].new_number) != 1)
      {
        all[kept] = all[i];
        all[kept].partner -= i - kept;
        kept++;
      }
  g_array_set_size (lines, kept);
}

static void
find_last_numbers (SkerryDiffBuffer *self)
{
  self->last_numbers[0] = self->last_numbers[1] = 0;
  for (guint i = 0; i < self->lines->len; i++)
    {
      self->last_numbers[0] = MAX (self->last_numbers[0], line_at (self, i)->old_number);
      self->last_numbers[1] = MAX (self->last_numbers[1], line_at (self, i)->new_number);
    }
}

void
skerry_diff_buffer_set_patch (SkerryDiffBuffer *self, const char *patch, const char *path)
{
  char *text = g_strdup (patch ?: "");
  char *omission = NULL;
  guint omitted = 0;
  GArray *lines = skerry_patch_lines_parse (text, MAX_LINES, &omitted);

  if (lines->len > 0)
    drop_opening_hunks (lines);
  if (omitted > 0)
    {
      omission = g_strdup_printf (ngettext ("… and %'u more line", "… and %'u more lines", omitted), omitted);

      SkerryPatchLine last = { SKERRY_PATCH_OTHER, omission, strlen (omission), .partner = lines->len };

      g_array_append_val (lines, last);
    }
  truncate_lines (self, g_str_equal (self->path, path ?: "") ? count_kept (self, lines) : 0);
  g_array_unref (self->lines);
  self->lines = lines;
  skerry_take_string (&self->patch, text);
  skerry_take_string (&self->omission, omission);
  skerry_take_string (&self->path, g_strdup (path ?: ""));
  find_last_numbers (self);
}

const char *
skerry_diff_buffer_get_patch (SkerryDiffBuffer *self)
{
  return self->patch;
}

const SkerryPatchLine *
skerry_diff_buffer_get_line (SkerryDiffBuffer *self, guint index)
{
  return index < self->filled ? line_at (self, index) : NULL;
}

guint
skerry_diff_buffer_get_last_number (SkerryDiffBuffer *self, guint side)
{
  return self->last_numbers[side];
}

char *
skerry_diff_buffer_dup_selection (SkerryDiffBuffer *self)
{
  GString *text = g_string_new (NULL);
  GtkTextIter at, end;

  gtk_text_buffer_get_selection_bounds (GTK_TEXT_BUFFER (self), &at, &end);
  for (GtkTextIter next = at; gtk_text_iter_compare (&at, &end) < 0; at = next)
    {
      if (gtk_text_iter_starts_line (&at) && get_sign (line_at (self, gtk_text_iter_get_line (&at))) != 0)
        gtk_text_iter_forward_char (&at);
      gtk_text_iter_forward_line (&next);

      g_autofree char *part = gtk_text_iter_get_text (&at, gtk_text_iter_compare (&next, &end) < 0 ? &next : &end);

      g_string_append (text, part);
    }
  return g_string_free (text, FALSE);
}

static void
skerry_diff_buffer_constructed (GObject *object)
{
  static const char *const tags[] = { "sign", "file", "aside", "added-word", "removed-word" };

  G_OBJECT_CLASS (skerry_diff_buffer_parent_class)->constructed (object);
  gtk_text_buffer_set_enable_undo (GTK_TEXT_BUFFER (object), FALSE);
  for (gsize i = 0; i < G_N_ELEMENTS (tags); i++)
    gtk_text_buffer_create_tag (GTK_TEXT_BUFFER (object), tags[i], NULL);
}

static void
skerry_diff_buffer_finalize (GObject *object)
{
  SkerryDiffBuffer *self = SKERRY_DIFF_BUFFER (object);

  g_free (self->patch);
  g_free (self->path);
  g_free (self->omission);
  g_array_unref (self->lines);
  g_array_unref (self->is_painted);
  skerry_highlighter_free (self->highlighters[0]);
  skerry_highlighter_free (self->highlighters[1]);
  g_hash_table_unref (self->color_tags);
  G_OBJECT_CLASS (skerry_diff_buffer_parent_class)->finalize (object);
}

static void
skerry_diff_buffer_class_init (SkerryDiffBufferClass *klass)
{
  G_OBJECT_CLASS (klass)->constructed = skerry_diff_buffer_constructed;
  G_OBJECT_CLASS (klass)->finalize = skerry_diff_buffer_finalize;
}

static void
skerry_diff_buffer_init (SkerryDiffBuffer *self)
{
  self->patch = g_strdup ("");
  self->path = g_strdup ("");
  self->lines = g_array_new (FALSE, FALSE, sizeof (SkerryPatchLine));
  self->is_painted = g_array_new (FALSE, TRUE, sizeof (guint8));
  self->cursor = G_MAXUINT;
  self->highlighters[0] = skerry_highlighter_new ();
  self->highlighters[1] = skerry_highlighter_new ();
  self->color_tags = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
}
