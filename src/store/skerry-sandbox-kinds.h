#pragma once

#include <glib.h>

/* The kinds of record that belong to a sandbox and have its ID. Deleting the sandbox deletes these and no others: an
 * adopted container takes its ID from a label, so a profile or a job can have the same one. SkerryProfiles deletes the
 * sandbox's variables and files itself, because their secrets are in the keyring. */

#define SKERRY_RECORD_KIND "sandbox"
#define SKERRY_HOST_RULES_KIND "host-rules"
#define SKERRY_REQUESTS_KIND "requests"
#define SKERRY_TOKENS_KIND "tokens"
#define SKERRY_BUDGET_KIND "budget"
#define SKERRY_RESUMPTIONS_KIND "resumptions"
#define SKERRY_QUEUE_KIND "queue"
#define SKERRY_NOTES_KIND "notes"
#define SKERRY_REFUSALS_KIND "refusals"
#define SKERRY_NETWORK_LOG_KIND "network-log"
#define SKERRY_MARKS_KIND "marks"
#define SKERRY_NOTIFIED_KIND "notified"
#define SKERRY_DISK_PAUSE_KIND "disk-pause"
#define SKERRY_SETUP_KIND "setup"
#define SKERRY_TURNS_KIND "turns"
#define SKERRY_DRAFT_KIND "draft"
#define SKERRY_DRAFT_FILES_KIND "draft-files"

/* For skerry_store_delete(). */
#define SKERRY_SANDBOX_KINDS                                                                                        \
  ((const char *const[]){ SKERRY_RECORD_KIND, SKERRY_HOST_RULES_KIND, SKERRY_REQUESTS_KIND, SKERRY_DRAFT_KIND,      \
                          SKERRY_DRAFT_FILES_KIND, SKERRY_BUDGET_KIND, SKERRY_TOKENS_KIND, SKERRY_RESUMPTIONS_KIND, \
                          SKERRY_NOTES_KIND, SKERRY_REFUSALS_KIND, SKERRY_NETWORK_LOG_KIND, SKERRY_MARKS_KIND,      \
                          SKERRY_NOTIFIED_KIND, SKERRY_DISK_PAUSE_KIND, SKERRY_SETUP_KIND, SKERRY_QUEUE_KIND,       \
                          SKERRY_TURNS_KIND, NULL })

/* In place of a sandbox's ID, for the host rules that hold in all of them. */
#define SKERRY_HOST_RULES_ALL "all"
/* The same for the limits of all of them together. */
#define SKERRY_BUDGET_ALL SKERRY_HOST_RULES_ALL

/* Whether a label's text (or NULL) may be a sandbox's ID, which ends up in paths and addresses and names records and
 * keys. */
gboolean skerry_is_sandbox_id (const char *id);
