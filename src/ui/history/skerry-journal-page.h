#pragma once

#include "workspace/history/skerry-journals.h"

#include <adwaita.h>

/* The subpage with the changes of one folder's commands, or of a deleted sandbox. */
#define SKERRY_TYPE_JOURNAL_PAGE (skerry_journal_page_get_type ())
G_DECLARE_FINAL_TYPE (SkerryJournalPage, skerry_journal_page, SKERRY, JOURNAL_PAGE, GtkBox)

GtkWidget *skerry_journal_page_new (const SkerryJournalInfo *info);
