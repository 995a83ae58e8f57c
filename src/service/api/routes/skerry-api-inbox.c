#include "config.h"

#include "service/api/routes/skerry-api-inbox.h"

#include <glib/gi18n.h>

#include "base/skerry-json.h"
#include "base/skerry-thread.h"
#include "service/inbox/skerry-inbox.h"
#include "service/skerry-engine-advice.h"

#define DEFAULT_WAIT_SECONDS 10
#define MAX_WAIT_SECONDS 180
#define WAIT_KEY "skerry-inbox-wait"

/* A request that waits for the inbox to be complete. The request owns it. */
typedef struct
{
  SkerryApiRequest *request;
  SkerryInbox *inbox;
  gboolean clears;
  guint timeout;
} Wait;

static JsonNode *
describe_time (gint64 microseconds)
{
  g_autoptr (GDateTime) second = g_date_time_new_from_unix_utc (microseconds / G_USEC_PER_SEC);
  g_autofree char *text = second != NULL ? g_date_time_format_iso8601 (second) : NULL;

  return skerry_json_string (text);
}

static JsonNode *
describe_duration (gint64 microseconds)
{
  gint64 milliseconds = microseconds / 1000;

  return microseconds >= 0 ? skerry_json_double ((double) milliseconds / 1000) : NULL;
}

static JsonNode *
describe_usage (const SkerryUsage *usage)
{
  return skerry_json_object (skerry_json_new ("dollars", skerry_json_double (usage->dollars), "tokens",
                                              skerry_json_int (skerry_token_counts_sum (&usage->tokens)),
                                              "unpricedTokens", skerry_json_int (usage->unpriced_tokens), "requests",
                                              skerry_json_int (usage->requests), NULL));
}

static const char *
name_subject (SkerryInboxKind kind)
{
  static const char *const names[SKERRY_INBOX_JOB + 1] = {
    [SKERRY_INBOX_PERMISSION] = "requestId", [SKERRY_INBOX_QUESTION] = "requestId",
    [SKERRY_INBOX_DISK] = "pausedId",        [SKERRY_INBOX_HOST] = "host",
    [SKERRY_INBOX_FILES] = "journalId",      [SKERRY_INBOX_JOB] = "jobId",
  };

  return names[kind];
}

static JsonObject *
describe_entry (const SkerryInboxEntry *entry)
{
  g_autofree char *facts = skerry_inbox_entry_dup_facts (entry);
  g_autofree char *files = skerry_inbox_entry_dup_files (entry);
  g_autofree char *summary = g_strjoin (" · ", facts, files, NULL);
  /* clang-format off */
  JsonObject *object = skerry_json_new (
      "id", skerry_json_string (entry->id),
      "section", skerry_json_string (skerry_inbox_section_to_string (entry->section)),
      "kind", skerry_json_string (skerry_inbox_kind_to_string (entry->kind)),
      "sandboxId", skerry_json_string (entry->sandbox_id),
      "profile", skerry_json_string (entry->profile_id),
      "sessionId", skerry_json_string (entry->session_id),
      "place", skerry_json_string (entry->place),
      "topic", skerry_json_string (entry->topic),
      "title", skerry_json_string (entry->title),
      "text", skerry_json_string (entry->text),
      "lastWords", skerry_json_string (entry->words),
      "time", describe_time (entry->time),
      "seconds", describe_duration (entry->duration),
      "turns", entry->n_turns > 0 ? skerry_json_int (entry->n_turns) : NULL,
      "usage", entry->usage.requests > 0 ? describe_usage (&entry->usage) : NULL,
      "files", skerry_json_int (entry->n_files),
      "checkpoint", entry->checkpoint != 0 ? skerry_json_int (entry->checkpoint) : NULL,
      "summary", skerry_json_string (summary),
      "canDismiss", skerry_json_boolean (skerry_inbox_entry_can_dismiss (entry)),
      NULL);
  /* clang-format on */

  if (name_subject (entry->kind) != NULL)
    json_object_set_string_member (object, name_subject (entry->kind), entry->subject);
  return object;
}

static JsonObject *
describe_inbox (SkerryInbox *inbox, SkerryEngine *engine)
{
  const GPtrArray *entries = skerry_inbox_get_entries (inbox);
  const SkerryEngineAdvice *problem = skerry_engine_advice_find (skerry_engine_get_state (engine));
  SkerryInboxCost cost = skerry_inbox_get_cost (inbox);
  g_autofree char *summary = skerry_inbox_cost_describe (&cost);
  JsonArray *list = json_array_new ();

  for (guint i = 0; i < entries->len; i++)
    json_array_add_object_element (list, describe_entry (entries->pdata[i]));

  JsonObject *usage =
      skerry_json_new ("listed", describe_usage (&cost.listed), "today", describe_usage (&cost.today), "yesterday",
                       describe_usage (&cost.yesterday), "summary", skerry_json_string (summary), NULL);

  return skerry_json_new ("entries", skerry_json_array (list), "usage", skerry_json_object (usage), "complete",
                          skerry_json_boolean (skerry_inbox_is_complete (inbox)), "problem",
                          skerry_json_string (problem != NULL ? _ (problem->title) : NULL), NULL);
}

static void
wait_free (gpointer data)
{
  Wait *wait = data;

  g_signal_handlers_disconnect_by_data (wait->inbox, wait);
  g_clear_handle_id (&wait->timeout, g_source_remove);
  g_object_unref (wait->inbox);
  g_free (wait);
}

static void
stop_waiting (SkerryApiRequest *request)
{
  g_object_set_data (G_OBJECT (request), WAIT_KEY, NULL);
}

static void
answer_cb (gpointer data)
{
  Wait *wait = data;
  g_autoptr (SkerryApiRequest) request = g_object_ref (wait->request);
  SkerryInbox *inbox = skerry_service_get_inbox (request->service);
  gboolean clears = wait->clears;

  wait->timeout = 0;
  stop_waiting (request);
  skerry_inbox_refresh (inbox);

  JsonObject *reply = describe_inbox (inbox, skerry_service_get_engine (request->service));

  if (clears)
    {
      skerry_inbox_dismiss_section (inbox, SKERRY_INBOX_FAILED);
      skerry_inbox_dismiss_section (inbox, SKERRY_INBOX_FINISHED);
    }
  skerry_api_request_reply (request, SKERRY_API_OK, skerry_json_object (reply));
}

static void
inbox_changed_cb (Wait *wait)
{
  if (!skerry_inbox_is_complete (wait->inbox))
    return;
  g_clear_handle_id (&wait->timeout, g_source_remove);
  wait->timeout = skerry_call_soon (answer_cb, wait);
}

/* A core that has only just started does not know yet what its agents are waiting for. */
static void
answer_when_complete (SkerryApiRequest *request, gboolean clears)
{
  guint seconds = DEFAULT_WAIT_SECONDS;

  if (!skerry_api_request_read_count (request, "wait", MAX_WAIT_SECONDS, &seconds))
    return;

  Wait *wait = g_new (Wait, 1);

  *wait = (Wait){ request, g_object_ref (skerry_service_get_inbox (request->service)), clears };
  wait->timeout = g_timeout_add_once (seconds * 1000, answer_cb, wait);
  g_object_set_data_full (G_OBJECT (request), WAIT_KEY, wait, wait_free);
  g_signal_connect (request, "answered", G_CALLBACK (stop_waiting), NULL);
  g_signal_connect_swapped (wait->inbox, "changed", G_CALLBACK (inbox_changed_cb), wait);
  skerry_inbox_refresh (wait->inbox);
}

void
skerry_api_show_inbox (SkerryApiRequest *request)
{
  answer_when_complete (request, FALSE);
}

void
skerry_api_clear_inbox (SkerryApiRequest *request)
{
  answer_when_complete (request, TRUE);
}

void
skerry_api_dismiss_entry (SkerryApiRequest *request)
{
  g_autoptr (GError) error = NULL;

  if (skerry_inbox_dismiss (skerry_service_get_inbox (request->service),
                            skerry_json_get_string (request->body, "entry"), &error))
    skerry_api_request_succeed (request);
  else
    skerry_api_request_fail (request, error);
}

static JsonNode *
describe_undos (const SkerryTurnRecord *record)
{
  JsonArray *list = json_array_new ();

  for (guint i = 0; i < record->undos->len; i++)
    {
      const SkerryUndoMark *mark = &g_array_index (record->undos, SkerryUndoMark, i);
      g_autofree char *text = skerry_undo_mark_describe (mark);

      if (mark->follows)
        json_array_add_object_element (list, skerry_json_new ("time", describe_time (mark->time), "checkpoint",
                                                              skerry_json_int (mark->checkpoint), "files",
                                                              skerry_json_int (mark->n_files), "text",
                                                              skerry_json_string (text), NULL));
    }
  return skerry_json_array (list);
}

static JsonObject *
describe_turn (const SkerryTurnRecord *record)
{
  guint checkpoint = skerry_turn_record_get_checkpoint (record);
  gboolean is_counted = record->outcome != SKERRY_TURN_OPEN && !record->needs_count;

  /* clang-format off */
  return skerry_json_new (
      "promptId", skerry_json_string (record->prompt_ids->len > 0 ? record->prompt_ids->pdata[0] : NULL),
      "lastMessageId", skerry_json_string (record->last_message_id),
      "startedAt", describe_time (record->started),
      "seconds", describe_duration (skerry_turn_record_get_duration (record)),
      "outcome", skerry_json_string (skerry_turn_outcome_to_string (record->outcome)),
      "reason", skerry_json_string (record->reason),
      "lastWords", skerry_json_string (record->words),
      "usage", record->usage.requests > 0 ? describe_usage (&record->usage) : NULL,
      "unread", skerry_json_boolean (record->unread),
      "checkpoint", checkpoint != 0 ? skerry_json_int (checkpoint) : NULL,
      "files", is_counted ? skerry_json_int (record->n_files) : NULL,
      "undoneFiles", skerry_json_int (skerry_turn_record_count_undone (record)),
      "undos", describe_undos (record),
      NULL);
  /* clang-format on */
}

void
skerry_api_list_turns (SkerryApiRequest *request)
{
  const GPtrArray *turns = skerry_turn_log_get_turns (skerry_sandbox_get_turn_log (request->sandbox),
                                                      skerry_json_get_string (request->body, "sessionId"));
  JsonArray *list = json_array_new ();

  for (guint i = 0; turns != NULL && i < turns->len; i++)
    json_array_add_object_element (list, describe_turn (turns->pdata[i]));
  skerry_api_request_reply (request, SKERRY_API_OK, skerry_json_array (list));
}
