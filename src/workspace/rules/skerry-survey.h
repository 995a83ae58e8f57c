#pragma once

#include "workspace/skerry-disk.h"

/* What a first copy of a project would hold, so that the user can be told and asked before anything is built. It only
 * informs: the sync decides about each file again as it enters. It never changes, so any thread may read it. */
typedef struct _SkerrySurvey SkerrySurvey;

typedef struct
{
  char *path;
  gboolean is_partial; /* It enters without the secret, instead of empty. */
} SkerrySurveySecret;

typedef struct
{
  char *path;
  guint64 size;
  gboolean is_folder;
} SkerrySurveyPart;

/* Blocks. Lists all of @project, a real path, but for dependency folders and caches. Every name is judged. Files whose
 * names say nothing are read only on this computer, and only while that is quick. */
SkerrySurvey *skerry_survey_new (const char *project, SkerryDisk *disk, GCancellable *cancellable, GError **error);
SkerrySurvey *skerry_survey_ref (SkerrySurvey *self);
void skerry_survey_unref (SkerrySurvey *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerrySurvey, skerry_survey_unref)

/* The SkerrySurveySecret that no pattern in @let_in names, in order. The survey keeps the items. */
GPtrArray *skerry_survey_list_secrets (const SkerrySurvey *self, GStrv let_in);

/* Whether a file, folder or pattern names anything that is there now. */
gboolean skerry_survey_has_match (const SkerrySurvey *self, const char *pattern);

/* The SkerrySurveyPart at the top of the project that bring a copy past SKERRY_MAX_COPY_SIZE, largest first; or "."
 * alone if that would be many. Paths in @settled do not count. @size, which may be NULL, receives what does. */
GPtrArray *skerry_survey_list_large (const SkerrySurvey *self, GStrv settled, guint64 *size);
