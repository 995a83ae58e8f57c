#include "config.h"

#include <glib/gi18n.h>

#include "agent/skerry-agent-private.h"
#include "base/skerry-error.h"

#define MAX_TITLE_LENGTH 100

SkerryRequestBatch *
skerry_agent_new_request_batch (SkerryAgent *self)
{
  return skerry_request_batch_new (self->protocol, self->state);
}

static void
ran_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  GError *error = NULL;

  if (skerry_request_batch_run_finish (result, &error))
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, error);
}

void
skerry_agent_run_async (SkerryAgent *self, SkerryRequestBatch *batch, GCancellable *cancellable,
                        GAsyncReadyCallback callback, gpointer user_data)
{
  GTask *task = g_task_new (self, cancellable, callback, user_data);

  g_task_set_task_data (task, batch, (GDestroyNotify) skerry_request_batch_unref);
  skerry_request_batch_run_async (batch, self->http, cancellable, ran_cb, task);
}

static SkerryRequestBatch *
finish_batch (SkerryAgent *self, GAsyncResult *result, GError **error)
{
  return skerry_agent_finish (self, result, error) ? g_task_get_task_data (G_TASK (result)) : NULL;
}

static void
restarted_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  GError *error = NULL;
  int status;
  g_autoptr (GBytes) output = skerry_link_capture_finish (SKERRY_LINK (source), result, &status, &error);

  if (output != NULL)
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, error);
}

void
skerry_agent_restart_async (SkerryAgent *self, GCancellable *cancellable, GAsyncReadyCallback callback,
                            gpointer user_data)
{
  g_auto (GStrv) command = skerry_agent_kind_dup_restart_command (self->kind);

  skerry_link_capture_async (self->link, (const char *const *) command, SKERRY_CHAT_MAX_LABEL, cancellable,
                             restarted_cb, g_task_new (self, cancellable, callback, user_data));
}

void
skerry_agent_load_older_async (SkerryAgent *self, SkerryChatSession *session, GCancellable *cancellable,
                               GAsyncReadyCallback callback, gpointer user_data)
{
  SkerryRequestBatch *batch = skerry_agent_new_request_batch (self);

  skerry_opencode_queue_load_older (batch, session);
  skerry_agent_run_async (self, batch, cancellable, callback, user_data);
}

/* One trimmed line, which may be empty. */
static char *
tidy_title (const char *title, GError **error)
{
  g_autofree char *tidy = g_strstrip (g_strdelimit (g_strdup (title ? title : ""), "\r\n\t", ' '));

  if (g_utf8_strlen (tidy, -1) <= MAX_TITLE_LENGTH)
    return g_steal_pointer (&tidy);
  skerry_fail (error, SKERRY_ERROR_INVALID, _ ("A session’s title can have at most %d characters"), MAX_TITLE_LENGTH);
  return NULL;
}

void
skerry_agent_create_session_async (SkerryAgent *self, const char *title, const char *provider, const char *model,
                                   GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data)
{
  GError *error = NULL;
  g_autofree char *tidy = tidy_title (title, &error);
  const SkerryChatModel *chosen = NULL;

  if (tidy != NULL && (provider != NULL || model != NULL))
    chosen = skerry_chat_catalog_resolve_model (skerry_chat_state_get_catalog (self->state), provider, model, &error);
  if (tidy == NULL || error != NULL)
    {
      g_task_report_error (self, callback, user_data, skerry_agent_create_session_async, error);
      return;
    }

  SkerryRequestBatch *batch = skerry_agent_new_request_batch (self);

  skerry_opencode_queue_create_session (batch, *tidy != '\0' ? tidy : NULL, chosen);
  skerry_agent_run_async (self, batch, cancellable, callback, user_data);
}

SkerryChatSession *
skerry_agent_create_session_finish (SkerryAgent *self, GAsyncResult *result, GError **error)
{
  SkerryRequestBatch *batch = finish_batch (self, result, error);

  if (batch != NULL && batch->created == NULL)
    skerry_fail (error, SKERRY_ERROR_FAILED, _ ("OpenCode made no session. Delete some old ones and try again."));
  return batch ? g_steal_pointer (&batch->created) : NULL;
}

void
skerry_agent_rename_session_async (SkerryAgent *self, SkerryChatSession *session, const char *title,
                                   GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data)
{
  GError *error = NULL;
  g_autofree char *tidy = tidy_title (title, &error);

  if (tidy != NULL && *tidy == '\0')
    skerry_fail (&error, SKERRY_ERROR_INVALID, _ ("A session’s title cannot be empty"));
  if (error != NULL)
    {
      g_task_report_error (self, callback, user_data, skerry_agent_rename_session_async, error);
      return;
    }

  SkerryRequestBatch *batch = skerry_agent_new_request_batch (self);

  skerry_opencode_queue_rename_session (batch, session, tidy);
  skerry_agent_run_async (self, batch, cancellable, callback, user_data);
}

void
skerry_agent_delete_session_async (SkerryAgent *self, SkerryChatSession *session, GCancellable *cancellable,
                                   GAsyncReadyCallback callback, gpointer user_data)
{
  SkerryRequestBatch *batch = skerry_agent_new_request_batch (self);

  skerry_opencode_queue_delete_session (batch, session);
  skerry_agent_run_async (self, batch, cancellable, callback, user_data);
}

void
skerry_agent_abort_async (SkerryAgent *self, SkerryChatSession *session, GCancellable *cancellable,
                          GAsyncReadyCallback callback, gpointer user_data)
{
  SkerryRequestBatch *batch = skerry_agent_new_request_batch (self);

  /* No event ends a turn that has not begun. */
  if (session->prompt != SKERRY_CHAT_PROMPT_NONE)
    skerry_chat_session_set_notice (session, skerry_chat_notice_new_aborted ());
  skerry_opencode_queue_abort (batch, session);
  skerry_agent_run_async (self, batch, cancellable, callback, user_data);
}

void
skerry_agent_decide_async (SkerryAgent *self, SkerryChatRequest *request, SkerryChatDecision decision,
                           GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data)
{
  SkerryRequestBatch *batch = skerry_agent_new_request_batch (self);

  self->protocol->decide (batch, request, decision);
  skerry_agent_run_async (self, batch, cancellable, callback, user_data);
}

void
skerry_agent_answer_async (SkerryAgent *self, SkerryChatRequest *request, GPtrArray *answers, GCancellable *cancellable,
                           GAsyncReadyCallback callback, gpointer user_data)
{
  g_return_if_fail (answers->len == request->questions->len);

  SkerryRequestBatch *batch = skerry_agent_new_request_batch (self);

  self->protocol->answer (batch, request, answers);
  skerry_agent_run_async (self, batch, cancellable, callback, user_data);
}

void
skerry_agent_export_async (SkerryAgent *self, SkerryChatSession *session, GCancellable *cancellable,
                           GAsyncReadyCallback callback, gpointer user_data)
{
  SkerryRequestBatch *batch = skerry_agent_new_request_batch (self);

  skerry_opencode_queue_export (batch, session);
  skerry_agent_run_async (self, batch, cancellable, callback, user_data);
}

JsonArray *
skerry_agent_export_finish (SkerryAgent *self, GAsyncResult *result, GError **error)
{
  SkerryRequestBatch *batch = finish_batch (self, result, error);

  if (batch == NULL)
    return NULL;

  JsonArray *messages = json_array_sized_new (batch->exported->len);

  for (guint i = batch->exported->len; i > 0; i--)
    json_array_add_object_element (messages, json_object_ref (g_ptr_array_index (batch->exported, i - 1)));
  return messages;
}

void
skerry_agent_find_files_async (SkerryAgent *self, const char *query, GCancellable *cancellable,
                               GAsyncReadyCallback callback, gpointer user_data)
{
  SkerryRequestBatch *batch = skerry_agent_new_request_batch (self);

  skerry_opencode_queue_find_files (batch, query);
  skerry_agent_run_async (self, batch, cancellable, callback, user_data);
}

GStrv
skerry_agent_find_files_finish (SkerryAgent *self, GAsyncResult *result, GError **error)
{
  SkerryRequestBatch *batch = finish_batch (self, result, error);

  return batch ? g_strv_builder_end (batch->files) : NULL;
}
