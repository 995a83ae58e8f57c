#include "config.h"

#include "agent/archive/skerry-stored-agent.h"

#include <glib/gi18n.h>

#include "agent/archive/skerry-message-json.h"
#include "base/skerry-error.h"
#include "base/skerry-json.h"

/* As much as a running agent may send for one export. */
#define MAX_EXPORT_SIZE (128 * 1024 * 1024)

struct _SkerryStoredAgent
{
  SkerryAgent parent_instance;

  SkerryChatArchive *archive;
  char *sandbox_id;
};

G_DEFINE_FINAL_TYPE (SkerryStoredAgent, skerry_stored_agent, SKERRY_TYPE_AGENT)

static const SkerryAgentKind kind = { .id = "stored", .title = "The archive", .name = "Skerry" };

/* One page on its way, or for an export each of them in turn. */
typedef struct
{
  GTask *task; /* May be NULL. */
  SkerryChatSession *session;
  gboolean newest;
  GPtrArray *exported; /* JsonObject, newest first; or NULL. */
  gsize exported_size;
} Reading;

static void
reading_free (Reading *reading)
{
  g_clear_object (&reading->task);
  g_object_unref (reading->session);
  g_clear_pointer (&reading->exported, g_ptr_array_unref);
  g_free (reading);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Reading, reading_free)

static Reading *
reading_new (GTask *task, SkerryChatSession *session, gboolean newest)
{
  Reading *reading = g_new0 (Reading, 1);

  g_set_object (&reading->task, task);
  reading->session = g_object_ref (session);
  reading->newest = newest;
  return reading;
}

/* A cursor is the time and the ID of the oldest message so far. */
static char *
dup_cursor (JsonArray *page)
{
  JsonObject *oldest = skerry_json_object_at (page, SKERRY_ARCHIVE_PAGE - 1);

  if (oldest == NULL)
    return NULL;
  return g_strdup_printf ("%" G_GINT64_FORMAT " %s", skerry_message_json_get_created (oldest),
                          skerry_message_json_get_id (oldest) ?: "");
}

static void
request_page (SkerryAgent *agent, const char *cursor, GAsyncReadyCallback callback, Reading *reading)
{
  SkerryStoredAgent *self = SKERRY_STORED_AGENT (agent);
  char *id = NULL;
  gint64 created = cursor != NULL ? g_ascii_strtoll (cursor, &id, 10) : G_MAXINT64;

  skerry_chat_archive_read_page_async (self->archive, self->sandbox_id, skerry_chat_session_get_id (reading->session),
                                       created, id != NULL ? id + 1 : "",
                                       reading->task ? g_task_get_cancellable (reading->task) : NULL, callback,
                                       reading);
}

static void
page_read_cb (GObject *archive, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (Reading) reading = user_data;
  g_autoptr (GError) error = NULL;
  g_autoptr (JsonArray) page = skerry_chat_archive_finish (SKERRY_CHAT_ARCHIVE (archive), result, &error);
  g_autofree char *cursor = dup_cursor (page);

  if (page == NULL)
    {
      if (reading->task != NULL)
        g_task_return_error (reading->task, g_steal_pointer (&error));
      else
        skerry_chat_session_fail_to_load (reading->session);
      return;
    }

  /* The session may have been released meanwhile. */
  if (reading->newest || skerry_chat_session_has_older (reading->session))
    {
      skerry_chat_session_begin_page (reading->session);
      for (guint i = 0; i < skerry_json_length (page); i++)
        {
          SkerryChatMessage *message = skerry_message_from_json (skerry_json_object_at (page, i));

          if (message != NULL)
            skerry_chat_history_add (skerry_chat_session_get_history (reading->session), message);
        }
      skerry_chat_session_end_page (reading->session, reading->newest, cursor);
    }
  if (reading->task != NULL)
    g_task_return_boolean (reading->task, TRUE);
}

static void
skerry_stored_agent_reload (SkerryAgent *agent, SkerryChatSession *session)
{
  if (session == NULL)
    return;
  skerry_chat_session_set_stale (session, FALSE);
  request_page (agent, NULL, page_read_cb, reading_new (NULL, session, TRUE));
}

static void
skerry_stored_agent_load_older (SkerryAgent *agent, SkerryChatSession *session, GTask *task)
{
  request_page (agent, skerry_chat_history_get_cursor (skerry_chat_session_get_history (session)), page_read_cb,
                reading_new (task, session, FALSE));
}

static void
skerry_stored_agent_read_page (SkerryAgent *agent, SkerryChatSession *copy, const char *cursor, GTask *task)
{
  request_page (agent, cursor, page_read_cb, reading_new (task, copy, TRUE));
}

static void
page_exported_cb (GObject *archive, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (Reading) reading = user_data;
  GTask *task = reading->task;
  GError *error = NULL;
  g_autoptr (JsonArray) page = skerry_chat_archive_finish (SKERRY_CHAT_ARCHIVE (archive), result, &error);
  g_autofree char *cursor = dup_cursor (page);

  for (guint i = 0; i < skerry_json_length (page); i++)
    {
      g_autofree char *printed =
          reading->exported_size <= MAX_EXPORT_SIZE ? skerry_json_print (skerry_json_object_at (page, i)) : NULL;

      reading->exported_size += strlen (printed ?: "");
      g_ptr_array_add (reading->exported, json_object_ref (skerry_json_object_at (page, i)));
    }

  if (page == NULL)
    g_task_return_error (task, error);
  else if (reading->exported_size > MAX_EXPORT_SIZE)
    g_task_return_new_error (task, SKERRY_ERROR, SKERRY_ERROR_TOO_LARGE, _ ("The session is too long to export"));
  else if (cursor != NULL)
    request_page (g_task_get_source_object (task), cursor, page_exported_cb, g_steal_pointer (&reading));
  else
    {
      JsonArray *messages = json_array_sized_new (reading->exported->len);

      for (guint i = reading->exported->len; i > 0; i--)
        json_array_add_object_element (messages, json_object_ref (reading->exported->pdata[i - 1]));
      g_task_return_pointer (task, messages, (GDestroyNotify) json_array_unref);
    }
}

static void
skerry_stored_agent_export_session (SkerryAgent *agent, SkerryChatSession *session, GTask *task)
{
  Reading *reading = reading_new (task, session, FALSE);

  reading->exported = g_ptr_array_new_with_free_func ((GDestroyNotify) json_object_unref);
  request_page (agent, NULL, page_exported_cb, reading);
}

static void
read_session (SkerryChatState *state, JsonObject *stored)
{
  SkerryChatSession *session = skerry_chat_state_ensure_session (state, skerry_json_get_string (stored, "id"), NULL,
                                                                 skerry_json_get_int (stored, "created", 0));

  if (session == NULL)
    return;
  skerry_chat_session_set_updated (session, skerry_json_get_int (stored, "updated", 0));
  skerry_chat_session_set_title (session, skerry_json_get_string (stored, "title"));
  skerry_chat_session_set_usage (session, (SkerryChatUsage){ skerry_json_get_double (stored, "tokens", 0),
                                                             skerry_json_get_double (stored, "cost", 0) });
  skerry_chat_session_report_effort (session, skerry_json_get_string (stored, "effort"));
  skerry_chat_session_report_choice (session, skerry_json_get_string (stored, "model"),
                                     skerry_json_get_string (stored, "mode"));
  if (!skerry_json_get_boolean (stored, "whole", FALSE))
    skerry_chat_session_set_notice (session, skerry_chat_notice_new_incomplete ());
}

static void
listed_cb (GObject *archive, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  SkerryAgent *agent = g_task_get_source_object (task);
  GError *error = NULL;
  g_autoptr (JsonArray) sessions = skerry_chat_archive_finish (SKERRY_CHAT_ARCHIVE (archive), result, &error);

  for (guint i = 0; i < skerry_json_length (sessions); i++)
    read_session (skerry_agent_get_state (agent), skerry_json_object_at (sessions, i));
  skerry_agent_set_status (agent, TRUE, error != NULL ? error->message : NULL);
  if (error != NULL)
    g_task_return_error (task, error);
  else
    g_task_return_boolean (task, TRUE);
}

static void
skerry_stored_agent_refresh (SkerryAgent *agent, GTask *task)
{
  SkerryStoredAgent *self = SKERRY_STORED_AGENT (agent);

  skerry_chat_archive_list_sessions_async (self->archive, self->sandbox_id, g_task_get_cancellable (task), listed_cb,
                                           g_object_ref (task));
}

static void
refuse (SkerryAgent *agent, GTask *task)
{
  g_task_return_new_error (task, SKERRY_ERROR, SKERRY_ERROR_CONFLICT, _ ("The sandbox is not running"));
}

static void
skerry_stored_agent_create_session (SkerryAgent *agent, const char *title, const SkerryChatModel *model, GTask *task)
{
  refuse (agent, task);
}

static void
skerry_stored_agent_abort (SkerryAgent *agent, SkerryChatSession *session, GTask *task)
{
  refuse (agent, task);
}

static void
skerry_stored_agent_finalize (GObject *object)
{
  SkerryStoredAgent *self = SKERRY_STORED_AGENT (object);

  g_object_unref (self->archive);
  g_free (self->sandbox_id);
  G_OBJECT_CLASS (skerry_stored_agent_parent_class)->finalize (object);
}

/* It has no models and no requests, so nothing is ever sent to it or decided. */
static void
skerry_stored_agent_class_init (SkerryStoredAgentClass *klass)
{
  SkerryAgentClass *agent_class = SKERRY_AGENT_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = skerry_stored_agent_finalize;
  agent_class->reload = skerry_stored_agent_reload;
  agent_class->refresh = skerry_stored_agent_refresh;
  agent_class->restart = refuse;
  agent_class->create_session = skerry_stored_agent_create_session;
  agent_class->export_session = skerry_stored_agent_export_session;
  agent_class->abort = skerry_stored_agent_abort;
  agent_class->load_older = skerry_stored_agent_load_older;
  agent_class->read_page = skerry_stored_agent_read_page;
}

static void
skerry_stored_agent_init (SkerryStoredAgent *self)
{
}

SkerryAgent *
skerry_stored_agent_new (SkerryChatArchive *archive, const char *sandbox_id)
{
  SkerryStoredAgent *self = g_object_new (SKERRY_TYPE_STORED_AGENT, "kind", &kind, NULL);

  self->archive = g_object_ref (archive);
  self->sandbox_id = g_strdup (sandbox_id);
  return SKERRY_AGENT (self);
}
