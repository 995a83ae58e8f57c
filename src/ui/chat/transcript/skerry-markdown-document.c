#include "ui/chat/transcript/skerry-markdown-document.h"

#include <string.h>

#define SETTLE_LENGTH 1024
#define SETTLE_TRIES 3

static SkerryBlock *
block_at (GArray *blocks, guint index)
{
  return &g_array_index (blocks, SkerryBlock, index);
}

static GArray *
parse_from (SkerryMarkdownDocument *self, gsize offset, guint n_before)
{
  const char *text = self->text->str + offset;

  return self->plain ? skerry_markdown_parse_plain (text) : skerry_markdown_parse (text, SKERRY_MAX_BLOCKS - n_before);
}

/* Compares the blocks from @first on with @tail. */
static SkerryMarkdownChange
compare (GArray *blocks, guint first, GArray *tail)
{
  SkerryMarkdownChange change = { first, first };

  for (; change.n_alike < MIN (blocks->len, first + tail->len); change.n_alike++)
    {
      const SkerryBlock *old = block_at (blocks, change.n_alike);
      const SkerryBlock *new = block_at (tail, change.n_alike - first);

      if (old->kind != new->kind || old->indent != new->indent || old->quoted != new->quoted ||
          g_strcmp0 (old->detail, new->detail) != 0)
        break;
      if (change.n_equal == change.n_alike && g_string_equal (old->text, new->text))
        change.n_equal++;
    }
  return change;
}

/* Settles the blocks before @index if the rest come out the same when parsed on their own, from @offset. */
static gboolean
settle_at (SkerryMarkdownDocument *self, guint index, gsize offset)
{
  g_autoptr (GArray) tail = parse_from (self, offset, index);

  if (index + tail->len != self->blocks->len || compare (self->blocks, index, tail).n_equal != self->blocks->len)
    return FALSE;
  self->n_settled = index;
  self->settled_length = offset;
  return TRUE;
}

static gsize
find_line_start (SkerryMarkdownDocument *self, gsize offset)
{
  while (offset > self->settled_length && self->text->str[offset - 1] != '\n')
    offset--;
  return offset;
}

/* The last block is no place to cut, since its line may yet turn out to belong to the one before. */
static void
settle (SkerryMarkdownDocument *self)
{
  int tries = SETTLE_TRIES;

  for (guint i = self->blocks->len; i > self->n_settled + 2 && tries > 0; i--)
    {
      const SkerryBlock *block = block_at (self->blocks, i - 2);
      gsize first_word = self->settled_length + block->source;
      gsize line = find_line_start (self, first_word);

      if (block->source == 0 || block->indent > (block->kind == SKERRY_BLOCK_TEXT && block->detail != NULL))
        continue;
      /* Code begins at its fence, and a long paragraph is split within a line. */
      if (block->kind == SKERRY_BLOCK_CODE && line > self->settled_length)
        line = find_line_start (self, line - 1);
      if (settle_at (self, i - 2, line) || (line != first_word && settle_at (self, i - 2, first_word)))
        return;
      tries--;
    }
}

SkerryMarkdownChange
skerry_markdown_document_update (SkerryMarkdownDocument *self, const char *text, gboolean finished)
{
  gboolean extends = strncmp (text, self->text->str, self->text->len) == 0;
  gboolean full = !self->plain && self->blocks->len > SKERRY_MAX_BLOCKS;

  if (!extends || (finished && self->n_settled > 0))
    {
      g_string_truncate (self->text, 0);
      self->settled_length = self->n_settled = 0;
    }
  else if (full || text[self->text->len] == '\0')
    return (SkerryMarkdownChange){ self->blocks->len, self->blocks->len };
  g_string_append (self->text, text + self->text->len);

  g_autoptr (GArray) tail = parse_from (self, self->settled_length, self->n_settled);
  SkerryMarkdownChange change = compare (self->blocks, self->n_settled, tail);
  gsize count;
  g_autofree SkerryBlock *blocks = g_array_steal (tail, &count);

  g_array_set_size (self->blocks, self->n_settled);
  g_array_append_vals (self->blocks, blocks, count);
  if (!finished && self->text->len - self->settled_length > SETTLE_LENGTH && self->blocks->len < SKERRY_MAX_BLOCKS)
    settle (self);
  return change;
}

SkerryMarkdownDocument *
skerry_markdown_document_new (gboolean plain)
{
  SkerryMarkdownDocument *self = g_new (SkerryMarkdownDocument, 1);

  *self = (SkerryMarkdownDocument){ .blocks = skerry_blocks_new (), .plain = plain, .text = g_string_new (NULL) };
  return self;
}

void
skerry_markdown_document_free (SkerryMarkdownDocument *self)
{
  g_array_unref (self->blocks);
  g_string_free (self->text, TRUE);
  g_free (self);
}
