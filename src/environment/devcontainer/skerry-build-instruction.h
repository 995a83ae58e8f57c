#pragma once

#include <glib.h>

/* One instruction of a Dockerfile, with its lines joined and its comments gone. It owns its members. */
typedef struct
{
  guint line;
  char *keyword;   /* In upper case. */
  GStrv flags;     /* Each without its two dashes. */
  char *arguments; /* On one line. */
  /* If here-documents follow: all their lines, with those that end them; and the first one's text alone. Else NULL. */
  char *documents;
  char *first_document;
} SkerryBuildInstruction;

/* Safe on untrusted text, which is UTF-8 with Unix line ends. Fails with SKERRY_ERROR_INVALID. */
GPtrArray *skerry_build_instructions_parse (const char *text, GError **error);
