#pragma once

#include <glib.h>

/* What `skerry doctor` has found: the outcome of each check, and facts for a bug report. One thread at a time may use
 * it. Passwords in addresses are removed from every text that it is given. */
typedef struct _SkerryReport SkerryReport;

typedef enum
{
  SKERRY_CHECK_OK,
  SKERRY_CHECK_WARNING, /* Skerry works, but not all of it. */
  SKERRY_CHECK_PROBLEM,
} SkerryCheckStatus;

SkerryReport *skerry_report_new (void);
void skerry_report_free (SkerryReport *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryReport, skerry_report_free)

/* @id names a check in JSON, and @title in text. The calls up to the next one are about this check. */
void skerry_report_begin_check (SkerryReport *self, const char *id, const char *title);
/* Adds a line. The check's status is the worst of its lines'. */
void skerry_report_say (SkerryReport *self, SkerryCheckStatus status, const char *format, ...) G_GNUC_PRINTF (3, 4);
/* Adds a line on what to do. */
void skerry_report_advise (SkerryReport *self, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* Facts are not translated, since they are for Skerry's developers. */
void skerry_report_add_fact (SkerryReport *self, const char *name, const char *format, ...) G_GNUC_PRINTF (3, 4);

gboolean skerry_report_has_problem (SkerryReport *self);
void skerry_report_print (SkerryReport *self);
void skerry_report_print_json (SkerryReport *self);
