#pragma once

#include "profiles/skerry-profiles.h"

/* Profiles and servers as one JSON document, which is also the format of the administrator's file. */

#define SKERRY_TRANSFER_MAX_SIZE (16 * 1024 * 1024)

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

/* Without secrets and without what is locked. The second is the text of a file. */
JsonObject *skerry_profiles_export (SkerryProfiles *self);
char *skerry_profiles_export_text (SkerryProfiles *self);

/* The whole of @file is checked before anything is stored. */
void skerry_profiles_import_async (SkerryProfiles *self, GBytes *file, gboolean replace, GAsyncReadyCallback callback,
                                   gpointer user_data);
SkerryImportReport *skerry_profiles_import_finish (SkerryProfiles *self, GAsyncResult *result, GError **error);
