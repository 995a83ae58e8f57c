#pragma once

#include "agent/chat/skerry-chat-request.h"
#include "gateway/budget/skerry-usage.h"

/* One line of the inbox, as it was when the inbox last looked. The inbox owns it, on the main thread, and anybody may
 * read its members. Its text is in the user's language, and much of it is untrusted. Any string but @id, @place and
 * @title may be NULL. */

/* In the order in which they are shown. */
typedef enum
{
  SKERRY_INBOX_NEEDS_YOU,
  SKERRY_INBOX_FAILED,
  SKERRY_INBOX_FINISHED,
  SKERRY_INBOX_WORKING,
  SKERRY_N_INBOX_SECTIONS
} SkerryInboxSection;

/* Of those that need the user, the most pressing comes first. The comments say what an entry's subject is. */
typedef enum
{
  SKERRY_INBOX_PERMISSION, /* The request's ID. */
  SKERRY_INBOX_QUESTION,   /* The same. */
  SKERRY_INBOX_BUDGET,     /* The key of the limit's SkerryBudgetAlert. */
  SKERRY_INBOX_DISK,       /* The ID of the paused sandbox. */
  SKERRY_INBOX_STUCK,
  SKERRY_INBOX_HOST,  /* The host's title. */
  SKERRY_INBOX_FILES, /* The ID of the journal in which they wait. */
  SKERRY_INBOX_PROBLEM,
  SKERRY_INBOX_SETUP,
  SKERRY_INBOX_CHECK,
  SKERRY_INBOX_TURN,
  SKERRY_INBOX_JOB, /* The job's ID. */
} SkerryInboxKind;

typedef struct
{
  char *id; /* The same for as long as it is about the same thing. It gives nothing of that away. */
  SkerryInboxSection section;
  SkerryInboxKind kind;
  char *subject;

  char *sandbox_id;
  char *profile_id; /* For commands, in place of a sandbox. */
  char *session_id;
  char *place; /* The name of the sandbox, or the folder or profile of commands. */
  char *topic; /* The session's title, or the command. */
  char *title; /* What has happened, or is asked. */
  char *text;  /* More on that. For a permission, all that it covers, a line each. */
  char *words; /* The agent's last, or a command's last line. */

  gint64 time;     /* When it arose, ended or, while it works, began. In microseconds since 1970. */
  gint64 duration; /* Or -1. */
  guint n_turns;
  SkerryUsage usage;
  guint n_files;
  guint n_checkpoints; /* How many lists of changes those files are the sum of. */
  guint checkpoint;    /* The latest of those. */

  SkerryChatRequest *request;
  char *offer;         /* The label of the answer that lets the work go on, where that is not always the same. */
  gboolean is_asked;   /* It stays until it is answered, and cannot be dismissed. */
  gboolean is_aborted; /* It counts as finished, but its last turn was aborted. */
} SkerryInboxEntry;

/* Adds an entry to @entries. The strings up to NULL tell it from all others of its kind. */
SkerryInboxEntry *skerry_inbox_entries_add (GPtrArray *entries, SkerryInboxSection section, SkerryInboxKind kind,
                                            const char *first_key, ...) G_GNUC_NULL_TERMINATED;
void skerry_inbox_entry_free (SkerryInboxEntry *self);
gboolean skerry_inbox_entry_can_dismiss (const SkerryInboxEntry *self);
/* The order of the inbox, for an array of entries. */
int skerry_inbox_entry_compare (gconstpointer a, gconstpointer b);

/* "2 Jan, 03:14 · 4 min 2 s · $0.35" */
char *skerry_inbox_entry_dup_facts (const SkerryInboxEntry *self);
/* "3 files changed", or NULL if none did. */
char *skerry_inbox_entry_dup_files (const SkerryInboxEntry *self);

/* As the socket API spells them, and as a heading. */
const char *skerry_inbox_kind_to_string (SkerryInboxKind kind);
const char *skerry_inbox_section_to_string (SkerryInboxSection section);
const char *skerry_inbox_section_get_title (SkerryInboxSection section);
