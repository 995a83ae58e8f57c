#pragma once

#include "workspace/history/skerry-journals.h"

/* A journal in words. */

/* Whether it belongs on the History page, since no sandbox in the sidebar shows it. */
gboolean skerry_journal_info_is_apart (const SkerryJournalInfo *info);
/* The folder in which commands ran, or the name of the deleted sandbox. */
char *skerry_journal_info_dup_title (const SkerryJournalInfo *info);
/* Whose it is, and when it was used or how long it is kept. */
char *skerry_journal_info_dup_subtitle (const SkerryJournalInfo *info);
