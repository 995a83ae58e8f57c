#include "config.h"

#include "ui/chat/transcript/skerry-markdown.h"

#include <glib/gi18n.h>
#include <md4c.h>
#include <pango/pango.h>

/* A label is laid out whole each time that it changes, so long text is spread over several. */
#define MAX_TEXT 4000
#define JOINED_TEXT 1500
#define MAX_COLUMNS 16
#define MAX_CELLS 240
#define MAX_DEPTH 16
#define MAX_ADDRESS 2000
#define PARAGRAPH_BREAK "\n<span size=\"xx-small\">\n</span>"

/* Without a scheme it needs a port. The path ends before the punctuation of the sentence. */
#define LOCAL_HOST "(?:localhost|127\\.0\\.0\\.1|0\\.0\\.0\\.0|\\[::1?\\])"
#define LOCAL_LINK                          \
  "(?<![\\w./@:=-])(?:https?://" LOCAL_HOST \
  "(?::\\d{1,5})?|localhost:\\d{2,5})(?![.:]?[\\w@-])(?:/(?:[!#-&(-;=?-~]{0,500}[\\w/=#&%+-])?)?"

typedef struct
{
  char *open;
  const char *close;
} Span;

typedef struct
{
  const char *source;
  gsize source_length;
  guint room;
  GArray *blocks;
  SkerryBlock *block; /* The last one, while text goes to it. */
  gsize length;       /* Of its text, or its current cell's, without markup. */
  gboolean joinable;  /* The last block holds only paragraphs, and another may follow in it. */
  char *marker;       /* For the next block. */
  guint numbers[MAX_DEPTH];
  guint n_lists;
  guint n_quotes;
  Span spans[MAX_DEPTH];
  guint n_spans;
  guint link_depth; /* Of the span that is a link, as links do not nest; else 0. */
  GString *columns;
  guint column;
  guint n_cells;
} Reader;

static void
clear_block (gpointer data)
{
  SkerryBlock *block = data;

  g_string_free (block->text, TRUE);
  g_free (block->detail);
}

static SkerryBlock *
last_block (Reader *self)
{
  return &g_array_index (self->blocks, SkerryBlock, self->blocks->len - 1);
}

/* Takes @detail. */
static void
push_block (Reader *self, SkerryBlockKind kind, char *detail)
{
  SkerryBlock block = { kind, g_string_new (NULL), detail, MIN (self->n_lists, MAX_DEPTH), self->n_quotes > 0 };

  g_array_append_val (self->blocks, block);
  self->block = last_block (self);
  self->length = 0;
  self->joinable = FALSE;
}

static void
begin_block (Reader *self, SkerryBlockKind kind, char *detail)
{
  if (self->marker != NULL)
    push_block (self, SKERRY_BLOCK_TEXT, g_steal_pointer (&self->marker));
  push_block (self, kind, detail);
}

static void
ensure_text_block (Reader *self)
{
  if (self->block != NULL)
    return;
  if (self->joinable && self->length < JOINED_TEXT)
    {
      self->block = last_block (self);
      g_string_append (self->block->text, PARAGRAPH_BREAK);
    }
  else
    push_block (self, SKERRY_BLOCK_TEXT, g_steal_pointer (&self->marker));
}

static void
split_block (Reader *self)
{
  for (guint i = MIN (self->n_spans, MAX_DEPTH); i > 0; i--)
    g_string_append (self->block->text, self->spans[i - 1].close);
  push_block (self, SKERRY_BLOCK_TEXT, NULL);
  for (guint i = 0; i < MIN (self->n_spans, MAX_DEPTH); i++)
    g_string_append (self->block->text, self->spans[i].open);
}

/* md4c gives some text, such as line breaks, from strings of its own. */
static void
note_source (Reader *self, const char *text)
{
  gsize offset = (guintptr) text - (guintptr) self->source;

  if (self->block->source == 0 && offset < self->source_length)
    self->block->source = offset;
}

static void
append_escaped (Reader *self, const char *text, gsize length)
{
  g_autofree char *escaped = g_markup_escape_text (text, length);

  note_source (self, text);
  g_string_append (self->block->text, escaped);
  self->length += length;
}

/* How much of @text goes into @room bytes: up to a line's end, else a word's, else a character's. */
static gsize
fitting_length (const char *text, gsize room)
{
  const char *end = memrchr (text, '\n', room);

  if (end == NULL)
    end = memrchr (text, ' ', room);
  if (end == NULL)
    g_utf8_validate_len (text, room, &end);
  return end - text;
}

static void
append_text (Reader *self, const char *text, gsize length)
{
  ensure_text_block (self);
  while (self->length + length > MAX_TEXT)
    {
      gsize fits = fitting_length (text, MAX_TEXT - self->length);

      append_escaped (self, text, fits);
      if (self->block->kind == SKERRY_BLOCK_TABLE)
        return;
      fits += g_ascii_isspace (text[fits]) ? 1 : 0;
      text += fits;
      length -= fits;
      split_block (self);
    }
  append_escaped (self, text, length);
}

/* Pango knows the numeric entities and those of XML; others stay as they were written. */
static char *
decode_entity (const char *text, gsize length)
{
  char *decoded;

  if (length == strlen ("&nbsp;") && strncmp (text, "&nbsp;", length) == 0)
    return g_strdup ("\u00a0");
  return pango_parse_markup (text, length, 0, NULL, &decoded, NULL, NULL) ? decoded : g_strndup (text, length);
}

static Span
link_span (Reader *self, const MD_ATTRIBUTE *target)
{
  g_autoptr (GString) address = g_string_new_len (target->text, target->size);
  const char *scheme = g_uri_peek_scheme (address->str);

  if (self->link_depth > 0 || address->len > MAX_ADDRESS ||
      (g_strcmp0 (scheme, "https") != 0 && g_strcmp0 (scheme, "http") != 0))
    return (Span){ g_strdup (""), "" };

  g_string_replace (address, "&amp;", "&", 0);
  self->link_depth = self->n_spans;

  /* The tooltip shows where a link really goes, and is markup itself. */
  g_autofree char *tooltip = g_markup_escape_text (address->str, -1);

  return (Span){ g_markup_printf_escaped ("<a href=\"%s\" title=\"%s\">", address->str, tooltip), "</a>" };
}

static void
append_link (Reader *self, const char *text, gsize length, gboolean has_scheme)
{
  g_autofree char *address = g_strdup_printf ("%s%.*s", has_scheme ? "" : "http://", (int) length, text);
  Span span = link_span (self, &(MD_ATTRIBUTE){ address, strlen (address) });

  g_string_append (self->block->text, span.open);
  append_escaped (self, text, length);
  g_string_append (self->block->text, span.close);
  g_free (span.open);
  self->link_depth = 0;
}

/* md4c links only hosts with a dot in them, and none in a code span, where agents like to put a server's address. */
static void
append_with_local_links (Reader *self, const char *text, gsize length)
{
  static GRegex *pattern;
  g_autoptr (GMatchInfo) match = NULL;
  int done = 0;

  if (g_once_init_enter (&pattern))
    g_once_init_leave (&pattern, g_regex_new (LOCAL_LINK, G_REGEX_RAW, G_REGEX_MATCH_DEFAULT, NULL));
  for (g_regex_match_full (pattern, text, (gssize) length, 0, G_REGEX_MATCH_DEFAULT, &match, NULL);
       g_match_info_matches (match); g_match_info_next (match, NULL))
    {
      int start, end;

      g_match_info_fetch_pos (match, 0, &start, &end);
      append_text (self, text + done, start - done);
      done = start;
      if (self->length + end - start > MAX_TEXT)
        break;
      append_link (self, text + start, end - start, text[start] == 'h');
      done = end;
    }
  append_text (self, text + done, length - done);
}

static int
text_cb (MD_TEXTTYPE type, const char *text, MD_SIZE length, void *data)
{
  Reader *self = data;

  if (self->block != NULL && self->block->kind == SKERRY_BLOCK_CODE)
    {
      note_source (self, text);
      g_string_append_len (self->block->text, text, length);
    }
  else if (self->column > MAX_COLUMNS)
    return 0;
  else if (type == MD_TEXT_ENTITY)
    {
      g_autofree char *decoded = decode_entity (text, length);

      append_text (self, decoded, strlen (decoded));
    }
  else if (self->link_depth == 0)
    append_with_local_links (self, text, length);
  else
    append_text (self, text, length);
  return 0;
}

static Span
new_span (Reader *self, MD_SPANTYPE type, void *detail)
{
  switch (type)
    {
    case MD_SPAN_EM:
      return (Span){ g_strdup ("<i>"), "</i>" };
    case MD_SPAN_STRONG:
      return (Span){ g_strdup ("<b>"), "</b>" };
    case MD_SPAN_DEL:
      return (Span){ g_strdup ("<s>"), "</s>" };
    case MD_SPAN_A:
      return link_span (self, &((MD_SPAN_A_DETAIL *) detail)->href);
    case MD_SPAN_IMG:
      return link_span (self, &((MD_SPAN_IMG_DETAIL *) detail)->src);
    default:
      return (Span){ g_strdup ("<span font_family=\"monospace\" size=\"90%\" bgcolor=\"#888\" bgalpha=\"18%\" "
                               "insert_hyphens=\"false\">"),
                     "</span>" };
    }
}

static int
enter_span_cb (MD_SPANTYPE type, void *detail, void *data)
{
  Reader *self = data;

  ensure_text_block (self);
  if (++self->n_spans <= MAX_DEPTH)
    {
      self->spans[self->n_spans - 1] =
          self->column > MAX_COLUMNS ? (Span){ g_strdup (""), "" } : new_span (self, type, detail);
      g_string_append (self->block->text, self->spans[self->n_spans - 1].open);
    }
  return 0;
}

static int
leave_span_cb (MD_SPANTYPE type, void *detail, void *data)
{
  Reader *self = data;

  if (self->link_depth == self->n_spans)
    self->link_depth = 0;
  if (self->n_spans > 0 && --self->n_spans < MAX_DEPTH)
    {
      g_string_append (self->block->text, self->spans[self->n_spans].close);
      g_free (self->spans[self->n_spans].open);
    }
  return 0;
}

/* md4c 0.4 leaves some spans open. */
static void
close_spans (Reader *self)
{
  while (self->n_spans > 0)
    leave_span_cb (MD_SPAN_EM, NULL, self);
}

static char *
next_marker (Reader *self, const MD_BLOCK_LI_DETAIL *item)
{
  guint *number = &self->numbers[MIN (self->n_lists, MAX_DEPTH) - 1];

  if (item->is_task)
    return g_strdup (item->task_mark == ' ' ? "☐" : "☑");
  return *number > 0 ? g_strdup_printf ("%u.", (*number)++ - 1) : g_strdup ("•");
}

static void
enter_table_part (Reader *self, MD_BLOCKTYPE type, const MD_BLOCK_TD_DETAIL *cell)
{
  if (type == MD_BLOCK_TR && self->n_cells >= MAX_CELLS)
    {
      push_block (self, SKERRY_BLOCK_TABLE, g_strdup (self->columns->str));
      self->n_cells = 0;
    }
  if ((type != MD_BLOCK_TH && type != MD_BLOCK_TD) || ++self->column > MAX_COLUMNS)
    return;

  self->length = 0;
  self->n_cells++;
  if (type == MD_BLOCK_TH)
    {
      g_string_append_c (self->columns, cell->align == MD_ALIGN_RIGHT    ? 'r'
                                        : cell->align == MD_ALIGN_CENTER ? 'c'
                                                                         : 'l');
      g_string_append (self->block->text, "<b>");
    }
}

static void
leave_table_part (Reader *self, MD_BLOCKTYPE type)
{
  if (type == MD_BLOCK_TR)
    self->column = 0;
  else if (type == MD_BLOCK_THEAD)
    self->block->detail = g_strdup (self->columns->str);
  else if (type != MD_BLOCK_TBODY && self->column <= MAX_COLUMNS)
    g_string_append (self->block->text, type == MD_BLOCK_TH ? "</b>" SKERRY_BLOCK_CELL_END : SKERRY_BLOCK_CELL_END);
}

static int
enter_block_cb (MD_BLOCKTYPE type, void *detail, void *data)
{
  Reader *self = data;

  close_spans (self);
  if (self->blocks->len >= self->room && self->column == 0)
    return -1;
  if (type > MD_BLOCK_TABLE)
    {
      enter_table_part (self, type, detail);
      return 0;
    }

  self->block = NULL;
  self->joinable &= type == MD_BLOCK_P;
  if (type == MD_BLOCK_QUOTE)
    self->n_quotes++;
  else if ((type == MD_BLOCK_UL || type == MD_BLOCK_OL) && self->n_lists++ < MAX_DEPTH)
    self->numbers[self->n_lists - 1] = type == MD_BLOCK_OL ? ((MD_BLOCK_OL_DETAIL *) detail)->start + 1 : 0;
  else if (type == MD_BLOCK_LI)
    {
      g_free (self->marker);
      self->marker = next_marker (self, detail);
    }
  else if (type == MD_BLOCK_HR)
    begin_block (self, SKERRY_BLOCK_RULE, NULL);
  else if (type == MD_BLOCK_H)
    begin_block (self, SKERRY_BLOCK_HEADING, g_strdup_printf ("%u", ((MD_BLOCK_H_DETAIL *) detail)->level));
  else if (type == MD_BLOCK_CODE)
    {
      const MD_ATTRIBUTE *language = &((MD_BLOCK_CODE_DETAIL *) detail)->lang;

      begin_block (self, SKERRY_BLOCK_CODE, g_strndup (language->text, language->size));
    }
  else if (type == MD_BLOCK_TABLE)
    {
      begin_block (self, SKERRY_BLOCK_TABLE, NULL);
      g_string_truncate (self->columns, 0);
      self->n_cells = 0;
    }
  return 0;
}

static int
leave_block_cb (MD_BLOCKTYPE type, void *detail, void *data)
{
  Reader *self = data;

  close_spans (self);
  if (type > MD_BLOCK_TABLE)
    {
      leave_table_part (self, type);
      return 0;
    }

  if (type == MD_BLOCK_CODE && g_str_has_suffix (self->block->text->str, "\n"))
    g_string_truncate (self->block->text, self->block->text->len - 1);
  else if (type == MD_BLOCK_QUOTE)
    self->n_quotes--;
  else if (type == MD_BLOCK_UL || type == MD_BLOCK_OL)
    self->n_lists--;
  else if (type == MD_BLOCK_LI && self->marker != NULL)
    push_block (self, SKERRY_BLOCK_TEXT, g_steal_pointer (&self->marker));
  self->joinable = type == MD_BLOCK_P && self->block != NULL;
  self->block = NULL;
  return 0;
}

GArray *
skerry_blocks_new (void)
{
  GArray *blocks = g_array_new (FALSE, FALSE, sizeof (SkerryBlock));

  g_array_set_clear_func (blocks, clear_block);
  return blocks;
}

GArray *
skerry_markdown_parse (const char *text, guint room)
{
  static const MD_PARSER parser = {
    .flags = MD_DIALECT_GITHUB | MD_FLAG_NOHTML,
    .enter_block = enter_block_cb,
    .leave_block = leave_block_cb,
    .enter_span = enter_span_cb,
    .leave_span = leave_span_cb,
    .text = text_cb,
  };
  g_autoptr (GString) columns = g_string_new (NULL);
  Reader reader = { text, strlen (text), room, skerry_blocks_new (), .columns = columns };

  md_parse (text, reader.source_length, &parser, &reader);
  if (reader.blocks->len >= room)
    {
      const char *note = _ ("The rest is too long to show. Copy Message, in the context menu, has all of it.");

      push_block (&reader, SKERRY_BLOCK_TEXT, NULL);
      append_escaped (&reader, note, strlen (note));
    }
  g_free (reader.marker);
  return reader.blocks;
}

GArray *
skerry_markdown_parse_plain (const char *text)
{
  Reader reader = { text, strlen (text), .blocks = skerry_blocks_new () };

  append_text (&reader, text, reader.source_length);
  return reader.blocks;
}
