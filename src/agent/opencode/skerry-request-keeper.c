#include "agent/opencode/skerry-request-keeper.h"

#include "agent/opencode/skerry-opencode-json.h"
#include "base/skerry-json.h"
#include "store/skerry-sandbox-kinds.h"

#define KIND SKERRY_REQUESTS_KIND
#define MAX_KEPT_SIZE (16 * 1024)
/* The least time between two writes, so that an agent cannot keep the disk busy by asking quickly. */
#define PAUSE_MS 200

static const SkerryOpencodePermissionFormat stored_format = { "permission", "patterns", "always",
                                                              .always_stored = FALSE };

struct _SkerryRequestKeeper
{
  GObject parent_instance;

  GListModel *requests;
  SkerryStore *store;
  char *sandbox_id;
  guint pause;
  gboolean outdated;
};

G_DEFINE_FINAL_TYPE (SkerryRequestKeeper, skerry_request_keeper, G_TYPE_OBJECT)

GPtrArray *
skerry_request_keeper_recall (SkerryRequestKeeper *self)
{
  g_autoptr (JsonObject) record = skerry_store_dup (self->store, KIND, self->sandbox_id);
  JsonArray *list = skerry_json_get_array (record, "permissions");
  GPtrArray *requests = g_ptr_array_new_with_free_func (g_object_unref);

  for (guint i = 0; i < skerry_json_length (list); i++)
    {
      SkerryChatRequest *request = skerry_opencode_read_permission (skerry_json_object_at (list, i), &stored_format);

      if (request != NULL)
        g_ptr_array_add (requests, request);
    }
  return requests;
}

static JsonObject *
describe (SkerryChatRequest *request)
{
  return skerry_json_new ("id", skerry_json_string (request->id), "sessionID", skerry_json_string (request->session_id),
                          "permission", skerry_json_string (request->permission), "patterns",
                          skerry_json_strv ((const char *const *) request->patterns), "always",
                          skerry_json_strv ((const char *const *) request->always_patterns), NULL);
}

static gboolean
is_worth_keeping (SkerryChatRequest *request)
{
  gsize size = 0;

  if (request->permission == NULL)
    return FALSE;
  for (char **pattern = request->patterns; *pattern != NULL; pattern++)
    size += strlen (*pattern);
  for (char **pattern = request->always_patterns; *pattern != NULL; pattern++)
    size += strlen (*pattern);
  return size <= MAX_KEPT_SIZE;
}

static void
pause_ended_cb (gpointer data)
{
  SkerryRequestKeeper *self = data;

  self->pause = 0;
  if (self->outdated)
    skerry_request_keeper_save (self);
}

void
skerry_request_keeper_save (SkerryRequestKeeper *self)
{
  self->outdated = self->pause != 0;
  if (self->outdated)
    return;

  JsonArray *list = json_array_new ();
  g_autoptr (JsonObject) record = skerry_json_new ("permissions", skerry_json_array (list), NULL);
  g_autoptr (JsonObject) stored = skerry_store_dup (self->store, KIND, self->sandbox_id);

  for (guint i = 0; i < g_list_model_get_n_items (self->requests); i++)
    {
      g_autoptr (SkerryChatRequest) request = g_list_model_get_item (self->requests, i);

      if (is_worth_keeping (request))
        json_array_add_object_element (list, describe (request));
    }
  if (stored == NULL && json_array_get_length (list) == 0)
    return;
  skerry_store_put_async (self->store, KIND, self->sandbox_id, json_array_get_length (list) > 0 ? record : NULL, NULL,
                          NULL);
  self->pause = g_timeout_add_once (PAUSE_MS, pause_ended_cb, self);
}

static void
skerry_request_keeper_finalize (GObject *object)
{
  SkerryRequestKeeper *self = SKERRY_REQUEST_KEEPER (object);

  g_clear_handle_id (&self->pause, g_source_remove);
  g_object_unref (self->requests);
  g_object_unref (self->store);
  g_free (self->sandbox_id);
  G_OBJECT_CLASS (skerry_request_keeper_parent_class)->finalize (object);
}

static void
skerry_request_keeper_class_init (SkerryRequestKeeperClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_request_keeper_finalize;
}

static void
skerry_request_keeper_init (SkerryRequestKeeper *self)
{
}

SkerryRequestKeeper *
skerry_request_keeper_new (SkerryChatState *state, SkerryStore *store, const char *sandbox_id)
{
  SkerryRequestKeeper *self = g_object_new (SKERRY_TYPE_REQUEST_KEEPER, NULL);

  self->requests = g_object_ref (skerry_chat_state_get_requests (state));
  self->store = g_object_ref (store);
  self->sandbox_id = g_strdup (sandbox_id);
  g_signal_connect_object (self->requests, "items-changed", G_CALLBACK (skerry_request_keeper_save), self,
                           G_CONNECT_SWAPPED);
  return self;
}
