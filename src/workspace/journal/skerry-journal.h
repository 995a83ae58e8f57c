#pragma once

#include <gio/gio.h>
#include <git2.h>
#include <sqlite3.h>

/* The SQLite database of one workspace: what was written to the project, the bytes of every version, and the last state
 * on which project and copy agreed. The schema is in skerry-journal.c. A SkerryWorkspace owns it, and lends it to one
 * thread at a time.
 *
 * A statement that fails makes all later ones do nothing, and the next commit fails with its cause. So callers need not
 * check each step, but must commit before they act on what they stored or read. */
typedef struct _SkerryJournal SkerryJournal;

/* A file, link or folder at one moment. All zero for a path that does not exist. */
typedef struct
{
  guint32 mode;
  guint64 size;
  gint64 modified; /* In nanoseconds since 1970. */
  git_oid oid;     /* Of the content; see skerry-content.h. Zero for a folder. */
} SkerryVersion;

/* Whether they have the same mode and content. */
gboolean skerry_version_equal (const SkerryVersion *a, const SkerryVersion *b);

/* Blocks. */
SkerryJournal *skerry_journal_open (const char *folder, GError **error);
void skerry_journal_free (SkerryJournal *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryJournal, skerry_journal_free)
/* Blocks. Whether its file has been removed or replaced since it was opened. */
gboolean skerry_journal_is_gone (SkerryJournal *self);
/* Blocks. Whether @size more bytes leave some of its disk free for other programs. */
gboolean skerry_journal_has_room (SkerryJournal *self, guint64 size);
/* Blocks. The first statement begins a transaction, and this ends it. With @durable it outlasts a power cut. */
gboolean skerry_journal_commit (SkerryJournal *self, gboolean durable, GError **error);
/* Blocks. The same in the middle of long work. A failure is left for the next commit to report. */
void skerry_journal_commit_so_far (SkerryJournal *self);
/* Blocks. Takes back all since the last commit, and forgets any failure. */
void skerry_journal_roll_back (SkerryJournal *self);

/* Blocks. Prepares @sql, a string literal, and binds a value for each letter of @types: "i" a gint64, "t" text, "p" a
 * path (a string, stored as a blob), "o" a git_oid *, "b" a GBytes *, and "v" a SkerryVersion *, which fills the four
 * parameters mode, size, modified and oid. The statement belongs to the journal, and lasts until the next commit or
 * use of the same @sql. */
sqlite3_stmt *skerry_journal_query (SkerryJournal *self, const char *sql, const char *types, ...);
/* Blocks. Whether @statement has another row. */
gboolean skerry_journal_step (SkerryJournal *self, sqlite3_stmt *statement);
/* Blocks. Runs a statement, and gives the first column of its first row, or 0. */
gint64 skerry_journal_run (SkerryJournal *self, const char *sql, const char *types, ...);
const char *skerry_column_path (sqlite3_stmt *statement, int column);
git_oid skerry_column_oid (sqlite3_stmt *statement, int column);
/* From four columns, in the order above. */
SkerryVersion skerry_column_version (sqlite3_stmt *statement, int first);

/* Blocks. Small values by name. A missing one is 0 or NULL. */
gint64 skerry_journal_get_number (SkerryJournal *self, const char *name);
/* Blocks. */
void skerry_journal_set_number (SkerryJournal *self, const char *name, gint64 value);
/* Blocks. */
char *skerry_journal_dup_text (SkerryJournal *self, const char *name);
/* Blocks. */
void skerry_journal_set_text (SkerryJournal *self, const char *name, const char *value);

/* Blocks. Notes, under the latest checkpoint, that @path in the project is about to change, and returns the row. The
 * content of both versions must be stored. Commit durably before making the change. */
gint64 skerry_journal_begin_write (SkerryJournal *self, const char *path, const SkerryVersion *before,
                                   const SkerryVersion *after);
/* Blocks. If the change was not made, its row goes. If it carries on from the row before, they become one. */
void skerry_journal_end_write (SkerryJournal *self, gint64 row, gboolean was_made);

/* Content that may no longer be used. skerry_journal_sweep() removes it unless a row still names it. */
void skerry_journal_release (SkerryJournal *self, const git_oid *oid);
/* Blocks. */
void skerry_journal_sweep (SkerryJournal *self);
