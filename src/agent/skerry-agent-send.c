#include "config.h"

#include <glib/gi18n.h>

#include "agent/skerry-agent-private.h"
#include "base/skerry-error.h"

typedef struct
{
  SkerryChatSession *session;
  SkerryRequestBatch *batch;
} Sending;

static void
sending_free (gpointer data)
{
  Sending *sending = data;

  g_object_unref (sending->session);
  g_clear_pointer (&sending->batch, skerry_request_batch_unref);
  g_free (sending);
}

static void
fail (GTask *task, GError *error)
{
  Sending *sending = g_task_get_task_data (task);

  skerry_chat_session_set_prompt_phase (sending->session, SKERRY_CHAT_PROMPT_NONE);
  g_task_return_error (task, error);
}

static void
sent_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  Sending *sending = g_task_get_task_data (task);
  GError *error = NULL;

  if (!skerry_agent_finish (SKERRY_AGENT (source), result, &error))
    {
      fail (task, error);
      return;
    }
  if (sending->session->prompt == SKERRY_CHAT_PROMPT_SENDING)
    skerry_chat_session_set_prompt_phase (sending->session, SKERRY_CHAT_PROMPT_ACCEPTED);
  g_task_return_boolean (task, TRUE);
}

static void
hook_returned_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  Sending *sending = g_task_get_task_data (task);
  const SkerryChatNotice *notice = sending->session->notice;
  GError *error = NULL;

  g_task_propagate_boolean (G_TASK (result), &error);
  if (error == NULL && notice != NULL && notice->aborted)
    skerry_fail (&error, SKERRY_ERROR_FAILED, "%s", notice->text);

  if (error != NULL)
    fail (task, error);
  else
    skerry_agent_run_async (SKERRY_AGENT (source), g_steal_pointer (&sending->batch), g_task_get_cancellable (task),
                            sent_cb, g_object_ref (task));
}

static const SkerryChatModel *
pick_model (SkerryChatCatalog *catalog, SkerryChatSession *session, GError **error)
{
  const SkerryChatModel *model = skerry_chat_catalog_find_model (catalog, session->model);

  return model ? model : skerry_chat_catalog_resolve_model (catalog, NULL, NULL, error);
}

static const char *
pick_mode (SkerryChatCatalog *catalog, SkerryChatSession *session)
{
  gboolean offered = session->mode != NULL && g_strv_contains (skerry_chat_catalog_get_modes (catalog), session->mode);

  return offered ? session->mode : NULL;
}

void
skerry_agent_send_async (SkerryAgent *self, SkerryChatSession *session, const SkerryChatPrompt *prompt,
                         GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (self, cancellable, callback, user_data);
  SkerryChatCatalog *catalog = skerry_chat_state_get_catalog (self->state);
  GError *error = NULL;
  const SkerryChatModel *model = pick_model (catalog, session, &error);

  if (model == NULL)
    {
      g_task_return_error (task, error);
      return;
    }

  Sending *sending = g_new (Sending, 1);
  GTask *hook_task = g_task_new (self, cancellable, hook_returned_cb, g_object_ref (task));

  *sending = (Sending){ g_object_ref (session), skerry_agent_new_request_batch (self) };
  g_task_set_task_data (task, sending, sending_free);
  self->protocol->prompt (sending->batch, session, prompt, model, pick_mode (catalog, session));
  skerry_chat_session_set_prompt_phase (session, SKERRY_CHAT_PROMPT_SENDING);

  if (self->hook != NULL)
    self->hook (self, prompt->text, hook_task, self->hook_data);
  else
    {
      g_task_return_boolean (hook_task, TRUE);
      g_object_unref (hook_task);
    }
}
