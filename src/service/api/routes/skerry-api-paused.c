#include "config.h"

#include "service/api/routes/skerry-api-paused.h"

#include <glib/gi18n.h>

#include "base/skerry-json.h"

void
skerry_api_list_paused (SkerryApiRequest *request)
{
  GListModel *pauses = skerry_disk_watch_get_pauses (skerry_service_get_disk_watch (request->service));
  JsonArray *list = json_array_new ();

  for (guint i = 0; i < g_list_model_get_n_items (pauses); i++)
    {
      g_autoptr (SkerryDiskPause) pause = g_list_model_get_item (pauses, i);
      g_autofree char *title = skerry_disk_pause_dup_title (pause);
      g_autofree char *text = skerry_disk_pause_dup_text (pause, TRUE);
      JsonObject *object = skerry_disk_pause_to_json (pause);

      json_object_set_string_member (object, "title", title);
      json_object_set_string_member (object, "text", text);
      json_array_add_object_element (list, object);
    }
  skerry_api_request_reply (request, SKERRY_API_OK, skerry_json_array (list));
}

static void
ended_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryApiRequest) request = user_data;
  g_autoptr (GError) error = NULL;

  if (skerry_disk_watch_end_pause_finish (SKERRY_DISK_WATCH (source), result, &error))
    skerry_api_request_succeed (request);
  else
    skerry_api_request_fail (request, error);
}

static void
end_pause (SkerryApiRequest *request, gboolean stops)
{
  SkerryDiskWatch *watch = skerry_service_get_disk_watch (request->service);
  const char *id = skerry_json_get_string (request->body, "id");
  SkerrySandbox *sandbox = skerry_sandboxes_find (skerry_service_get_sandboxes (request->service), id);
  SkerryDiskPause *pause = skerry_disk_watch_find (watch, sandbox != NULL ? skerry_sandbox_get_id (sandbox) : id);

  if (pause != NULL)
    skerry_disk_watch_end_pause_async (watch, pause, stops, ended_cb, g_object_ref (request));
  else
    skerry_api_request_refuse (request, SKERRY_API_NOT_FOUND, _ ("No sandbox “%s” is paused for filling a disk."), id);
}

void
skerry_api_resume_paused (SkerryApiRequest *request)
{
  end_pause (request, FALSE);
}

void
skerry_api_stop_paused (SkerryApiRequest *request)
{
  end_pause (request, TRUE);
}
