#pragma once

#include <glib.h>

typedef enum
{
  SKERRY_BLOCK_TEXT,
  SKERRY_BLOCK_HEADING,
  SKERRY_BLOCK_CODE,
  SKERRY_BLOCK_TABLE,
  SKERRY_BLOCK_RULE,
} SkerryBlockKind;

#define SKERRY_BLOCK_CELL_END "\x1f"
#define SKERRY_MAX_BLOCKS 4000

typedef struct
{
  SkerryBlockKind kind;
  /* Label markup; for a table each cell's, ended by the above; for code, the code itself. */
  GString *text;
  /* A list item's marker, a heading's level, code's language, or a letter of "lcr" for each column of a table. */
  char *detail;
  guint indent; /* How many lists it is in. */
  gboolean quoted;
  gsize source; /* Where its first word is in the text that was parsed, or 0. */
} SkerryBlock;

/* An empty array of SkerryBlock. */
GArray *skerry_blocks_new (void);

/* Both give such an array, of blocks of bounded size; after about @room of them comes only a note. Nothing in @text
 * becomes markup but by Markdown's own rules, images become links, and only http and https addresses do. */
GArray *skerry_markdown_parse (const char *text, guint room);
GArray *skerry_markdown_parse_plain (const char *text);
