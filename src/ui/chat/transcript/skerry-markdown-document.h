#pragma once

#include "ui/chat/transcript/skerry-markdown.h"

/* The blocks of a text that grows at its end, of which only the last few are parsed again when it does. */
typedef struct
{
  GArray *blocks; /* SkerryBlock */
  gboolean plain;
  GString *text;
  guint n_settled;
  gsize settled_length; /* Of the text that those blocks came from. */
} SkerryMarkdownDocument;

/* How many blocks, from the start, an update left as they were, and how many it changed in their text at most. */
typedef struct
{
  guint n_equal;
  guint n_alike;
} SkerryMarkdownChange;

/* With @plain, the text is not read as Markdown. */
SkerryMarkdownDocument *skerry_markdown_document_new (gboolean plain);
void skerry_markdown_document_free (SkerryMarkdownDocument *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryMarkdownDocument, skerry_markdown_document_free)

/* A @finished text is parsed whole, since a link may be defined far from where it is used. */
SkerryMarkdownChange skerry_markdown_document_update (SkerryMarkdownDocument *self, const char *text,
                                                      gboolean finished);
