#pragma once

#include "profiles/transfer/skerry-profiles-file.h"

/* Lists of IDs, ready to show. */
typedef struct
{
  GStrv added;
  GStrv replaced;
  GStrv skipped;      /* Locked, or there already with other settings and @replace was not given. */
  GStrv needs_values; /* “ID: NAME” for each sensitive variable or file, whose value no export holds. */
} SkerryImportReport;

void skerry_import_report_free (SkerryImportReport *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryImportReport, skerry_import_report_free)

/* One import of a file of profiles and servers. SkerryProfiles owns it and runs it as one change: prepared on the main
 * thread, then written on a worker. */
typedef struct _SkerryImport SkerryImport;

/* @records and @servers must outlive it. */
SkerryImport *skerry_import_new (SkerryProfileRecords *records, SkerryServers *servers, GBytes *file, gboolean replace);
void skerry_import_free (SkerryImport *self);

/* Checks the whole file, chooses what to take from it, and adds its servers. */
gboolean skerry_import_prepare (SkerryImport *self, GError **error);
/* Blocks. Stores the chosen profiles and instruction. */
gboolean skerry_import_write (SkerryImport *self, GError **error);
/* Call it once, after both have succeeded. */
SkerryImportReport *skerry_import_take_report (SkerryImport *self);
