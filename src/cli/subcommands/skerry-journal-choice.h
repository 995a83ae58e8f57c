#pragma once

#include "cli/skerry-cli.h"

/* Finds the journals that `diff`, `undo`, `checkpoints` and `review` are about. */

typedef struct
{
  char *route;     /* Such as "/sandboxes/NAME" or "/journals/ID". */
  char *arguments; /* What names it on the command line. */
  char *title;     /* NULL if the user named it. */
  char *project;   /* Likewise. */
} SkerryJournalChoice;

#define SKERRY_JOURNAL_OPTION(place)                                                                            \
  {                                                                                                             \
    "journal", 0, 0, G_OPTION_ARG_FILENAME, (place), N_ ("Use this journal, of commands or a deleted sandbox"), \
        N_ ("ID")                                                                                               \
  }

/* SkerryJournalChoice: the sandbox that the first argument names, or @journal, or else those of the nearest project
 * that holds the working folder, the latest change first. It is never empty, and NULL after saying why. */
GPtrArray *skerry_choose_journals (SkerryCli *cli, const char *journal);
/* As in git, a path starts at the working folder if that is what picked the sandbox; else at the top of the project. */
char *skerry_dup_typed_path (SkerryCli *cli, const char *journal, const char *typed);
