#pragma once

#include "workspace/detect/skerry-version-requests.h"

/* One reading of what a project needs. Detectors look at one folder at a time through it, and tell it what they find.
 * Names are relative to that folder. It is for one worker thread, and whatever reads the project blocks. */
typedef struct _SkerryDetection SkerryDetection;

/* The arguments must outlive it. */
SkerryDetection *skerry_detection_new (SkerryProjectFiles *files, SkerryDisk *disk, SkerryEnvironment *environment);
void skerry_detection_free (SkerryDetection *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryDetection, skerry_detection_free)

/* Turns to @folder, a path in the project. */
void skerry_detection_enter (SkerryDetection *self, const char *folder);
/* Writes the versions and commands into the environment, and into @sources the file that decided each version. */
void skerry_detection_finish (SkerryDetection *self, GHashTable *sources);

/* Blocks. Each as its namesake in skerry-project-files.h. */
const char *const *skerry_detection_list (SkerryDetection *self, const char *name);
gboolean skerry_detection_has (SkerryDetection *self, const char *name);
JsonObject *skerry_detection_read_object (SkerryDetection *self, const char *name);
/* Blocks. The same, but "" if there is no such text. */
const char *skerry_detection_read_text (SkerryDetection *self, const char *name);
/* Blocks. The same for a file that may be much larger. */
const char *skerry_detection_read_lockfile (SkerryDetection *self, const char *name);
/* Blocks. The text of each element at @path, such as "project/properties/java.version". An empty part is any name. */
GStrv skerry_detection_read_xml (SkerryDetection *self, const char *name, const char *path);
/* Blocks. The name that matches the first of @patterns, which spaces part, that any name matches. Else NULL. */
const char *skerry_detection_find (SkerryDetection *self, const char *patterns);

void skerry_detection_add_problem (SkerryDetection *self, const char *name, const GError *error);
void skerry_detection_need (SkerryDetection *self, const char *id);
void skerry_detection_need_package (SkerryDetection *self, const char *package);

/* The file @name wants the technology @id within @range. It does not make @id needed. NULL or "" asks for nothing, and
 * what is not a range becomes a problem. */
void skerry_detection_request (SkerryDetection *self, const char *id, SkerryRequestKind kind, const char *range,
                               SkerryRangeSyntax syntax, const char *name);
/* The same for @version or anything newer. */
void skerry_detection_request_minimum (SkerryDetection *self, const char *id, SkerryRequestKind kind,
                                       const char *version, const char *name);

/* Each adds a command that is to run in the folder. Pass what comes from the project through skerry_quote_word(). */
void skerry_detection_add_setup (SkerryDetection *self, const char *format, ...) G_GNUC_PRINTF (2, 3);
void skerry_detection_add_check (SkerryDetection *self, const char *format, ...) G_GNUC_PRINTF (2, 3);
gboolean skerry_detection_has_check (SkerryDetection *self);

/* @word as one argument in a shell command, never an option, with quotes only if it needs them. */
char *skerry_quote_word (const char *word);
/* What the first group of @pattern matches in @text, which may be NULL, or else NULL. ^ and $ match at each line. */
char *skerry_dup_match (const char *pattern, const char *text);
/* Whether @text has the name of a package whole, and not as a part of a longer one. */
gboolean skerry_mentions_package (const char *text, const char *package);
