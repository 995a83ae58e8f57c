#include "config.h"

#include "servers/skerry-servers.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "base/skerry-list-model.h"

/* One record, so that an import is stored whole or not at all. */
#define RECORD_KIND "servers"
#define RECORD_ID "servers"
#define MAX_SERVERS 100

struct _SkerryServers
{
  GObject parent_instance;

  SkerryStore *store;
  GPtrArray *servers;
  JsonArray *set_aside; /* Stored ones that are hidden by the administrator's, or that only a later Skerry can read. */
};

static guint find_user_signal;

SKERRY_DEFINE_ARRAY_MODEL (SkerryServers, SKERRY_TYPE_SERVER, servers)
G_DEFINE_FINAL_TYPE_WITH_CODE (SkerryServers, skerry_servers, G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (G_TYPE_LIST_MODEL, list_model_init))

static void
skerry_servers_finalize (GObject *object)
{
  SkerryServers *self = SKERRY_SERVERS (object);

  g_ptr_array_unref (self->servers);
  json_array_unref (self->set_aside);
  g_object_unref (self->store);

  G_OBJECT_CLASS (skerry_servers_parent_class)->finalize (object);
}

static gboolean
until_found (GSignalInvocationHint *hint, GValue *found, const GValue *answer, gpointer data)
{
  g_value_copy (answer, found);
  return g_value_get_string (answer) == NULL;
}

static void
skerry_servers_class_init (SkerryServersClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_servers_finalize;

  find_user_signal = g_signal_new ("find-user", SKERRY_TYPE_SERVERS, G_SIGNAL_RUN_LAST, 0, until_found, NULL, NULL,
                                   G_TYPE_STRING, 1, SKERRY_TYPE_SERVER);
}

static void
skerry_servers_init (SkerryServers *self)
{
  self->servers = g_ptr_array_new_with_free_func (g_object_unref);
  self->set_aside = json_array_new ();
}

SkerryServers *
skerry_servers_new (SkerryEngine *local_engine, SkerryStore *store)
{
  SkerryServers *self = g_object_new (SKERRY_TYPE_SERVERS, NULL);
  g_autoptr (JsonObject) record = skerry_store_dup (store, RECORD_KIND, RECORD_ID);
  JsonArray *stored = skerry_json_get_array (record, "servers");

  self->store = g_object_ref (store);
  g_ptr_array_add (self->servers, skerry_server_new_local (local_engine));
  for (guint i = 0; i < skerry_json_length (stored); i++)
    {
      g_autoptr (SkerryServerSettings) settings =
          skerry_server_settings_read (skerry_json_object_at (stored, i), NULL, NULL);

      if (settings != NULL && skerry_servers_find (self, settings->id, NULL) == NULL)
        g_ptr_array_add (self->servers, skerry_server_new (settings, FALSE));
      else
        {
          g_message ("Stored server %u cannot be used, and is kept as it is", i + 1);
          json_array_add_element (self->set_aside, json_array_dup_element (stored, i));
        }
    }
  return self;
}

void
skerry_servers_close (SkerryServers *self)
{
  for (guint i = 0; i < self->servers->len; i++)
    skerry_server_disconnect (self->servers->pdata[i]);
}

SkerryServer *
skerry_servers_get_local (SkerryServers *self)
{
  return self->servers->pdata[0];
}

SkerryServer *
skerry_servers_find (SkerryServers *self, const char *id, GError **error)
{
  for (guint i = 0; i < self->servers->len; i++)
    if (id == NULL || *id == '\0' || g_str_equal (skerry_server_get_id (self->servers->pdata[i]), id))
      return self->servers->pdata[i];

  skerry_fail (error, SKERRY_ERROR_NOT_FOUND, _ ("There is no server “%s”."), id);
  return NULL;
}

JsonArray *
skerry_servers_export (SkerryServers *self)
{
  JsonArray *list = json_array_new ();

  for (guint i = 0; i < self->servers->len; i++)
    if (!skerry_server_get_locked (self->servers->pdata[i]))
      json_array_add_object_element (list, skerry_server_to_json (self->servers->pdata[i]));
  return list;
}

static void
store_all (SkerryServers *self, GAsyncReadyCallback callback, gpointer user_data)
{
  JsonArray *list = skerry_servers_export (self);
  g_autoptr (JsonObject) record = skerry_json_new ("servers", skerry_json_array (list), NULL);

  for (guint i = 0; i < skerry_json_length (self->set_aside); i++)
    json_array_add_element (list, json_array_dup_element (self->set_aside, i));
  skerry_store_put_async (self->store, RECORD_KIND, RECORD_ID, record, callback, user_data);
}

static void
stored_cb (GObject *store, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  GError *error = NULL;

  if (skerry_store_put_finish (SKERRY_STORE (store), result, &error))
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, error);
}

void
skerry_servers_save_async (SkerryServers *self, GAsyncReadyCallback callback, gpointer user_data)
{
  store_all (self, stored_cb, g_task_new (self, NULL, callback, user_data));
}

gboolean
skerry_servers_save_finish (SkerryServers *self, GAsyncResult *result, GError **error)
{
  return g_task_propagate_boolean (G_TASK (result), error);
}

static void
insert (SkerryServers *self, guint position, SkerryServer *server)
{
  g_debug ("Added server %s", skerry_server_get_id (server));
  g_ptr_array_insert (self->servers, position, server);
  g_list_model_items_changed (G_LIST_MODEL (self), position, 0, 1);
}

static void
take_out (SkerryServers *self, SkerryServer *server)
{
  g_autoptr (SkerryServer) leaving = g_object_ref (server);
  guint position = 0;

  g_debug ("Removing server %s", skerry_server_get_id (server));
  g_ptr_array_find (self->servers, leaving, &position);
  g_ptr_array_remove_index (self->servers, position);
  g_list_model_items_changed (G_LIST_MODEL (self), position, 1, 0);
  skerry_server_retire (leaving);
}

static gboolean
check_room (guint n_others, GError **error)
{
  return n_others <= MAX_SERVERS ||
         skerry_fail (error, SKERRY_ERROR_TOO_LARGE, _ ("There can be at most 100 servers besides this computer."));
}

static gboolean
check_name_is_free (SkerryServers *self, SkerryServer *edited, const char *name, GError **error)
{
  g_autofree char *wanted = g_utf8_casefold (name, -1);

  if (edited != NULL && g_str_equal (name, skerry_server_get_name (edited)))
    return TRUE;

  for (guint i = 0; i < self->servers->len; i++)
    {
      g_autofree char *taken = g_utf8_casefold (skerry_server_get_name (self->servers->pdata[i]), -1);

      if (self->servers->pdata[i] != edited && g_str_equal (wanted, taken))
        return skerry_fail (error, SKERRY_ERROR_CONFLICT, _ ("There is a server named “%s” already."), name);
    }
  return TRUE;
}

static gboolean
check_id_is_free (SkerryServers *self, const char *id, GError **error)
{
  return skerry_servers_find (self, id, NULL) == NULL ||
         skerry_fail (error, SKERRY_ERROR_CONFLICT, _ ("There is a server with the ID “%s” already."), id);
}

static gboolean
check_is_own (SkerryServers *self, SkerryServer *server, GError **error)
{
  if (!g_ptr_array_find (self->servers, server, NULL))
    return skerry_fail (error, SKERRY_ERROR_NOT_FOUND, _ ("There is no server “%s”."), skerry_server_get_id (server));
  if (server == skerry_servers_get_local (self))
    return skerry_fail (error, SKERRY_ERROR_CONFLICT,
                        _ ("This computer is always a server. Its engine is chosen in Preferences."));
  return !skerry_server_get_locked (server) ||
         skerry_fail (error, SKERRY_ERROR_CONFLICT,
                      _ ("The server “%s” is provided by your administrator, and locked."),
                      skerry_server_get_name (server));
}

static gboolean
check_can_become (SkerryServer *server, const SkerryServerSettings *settings, GError **error)
{
  const SkerryServerSettings *now = skerry_server_get_settings (server);

  return (settings->kind == now->kind && g_str_equal (settings->id, now->id)) ||
         skerry_fail (error, SKERRY_ERROR_INVALID, _ ("The ID and the kind of the server “%s” cannot change."),
                      now->name);
}

gboolean
skerry_servers_check_field (SkerryServers *self, SkerryServer *edited, const char *field, const char *typed,
                            GError **error)
{
  g_autoptr (SkerryServerSettings) read = g_new0 (SkerryServerSettings, 1);

  read->kind = edited != NULL ? skerry_server_get_kind (edited) : skerry_server_kind_get_default ();
  return skerry_server_settings_set (read, field, typed, error) &&
         (read->name == NULL || check_name_is_free (self, edited, read->name, error)) &&
         (read->id == NULL || edited != NULL || check_id_is_free (self, read->id, error));
}

static void
number_id (SkerryServers *self, SkerryServerSettings *settings)
{
  g_autofree char *stem = g_strndup (settings->id, SKERRY_SERVER_MAX_ID - strlen ("-100"));

  for (guint number = 2; !check_id_is_free (self, settings->id, NULL); number++)
    {
      g_free (settings->id);
      settings->id = g_strdup_printf (g_str_has_suffix (stem, "-") ? "%s%u" : "%s-%u", stem, number);
    }
}

SkerryServer *
skerry_servers_add (SkerryServers *self, JsonObject *object, GError **error)
{
  g_autoptr (SkerryServerSettings) settings = skerry_server_settings_read (object, NULL, error);

  if (settings == NULL || !check_room (self->servers->len, error))
    return NULL;
  if (g_strcmp0 (skerry_json_get_string (object, "id"), settings->id) != 0)
    number_id (self, settings);
  if (!check_id_is_free (self, settings->id, error) || !check_name_is_free (self, NULL, settings->name, error))
    return NULL;

  SkerryServer *server = skerry_server_new (settings, FALSE);

  insert (self, self->servers->len, server);
  store_all (self, NULL, NULL);
  skerry_server_check_async (server, NULL, NULL, NULL);
  return server;
}

gboolean
skerry_servers_edit (SkerryServers *self, SkerryServer *server, JsonObject *object, GError **error)
{
  if (!check_is_own (self, server, error))
    return FALSE;

  g_autoptr (SkerryServerSettings) settings =
      skerry_server_settings_read (object, skerry_server_get_settings (server), error);

  if (settings == NULL || !check_can_become (server, settings, error) ||
      !check_name_is_free (self, server, settings->name, error))
    return FALSE;

  skerry_server_set_settings (server, settings);
  store_all (self, NULL, NULL);
  skerry_server_check_async (server, NULL, NULL, NULL);
  return TRUE;
}

gboolean
skerry_servers_remove (SkerryServers *self, SkerryServer *server, GError **error)
{
  g_autofree char *user = NULL;

  if (!check_is_own (self, server, error))
    return FALSE;

  g_signal_emit (self, find_user_signal, 0, server, &user);
  if (user != NULL)
    return skerry_fail (error, SKERRY_ERROR_CONFLICT, "%s", user);

  take_out (self, server);
  store_all (self, NULL, NULL);
  return TRUE;
}

static GPtrArray *
read_import (SkerryServers *self, JsonArray *list, GError **error)
{
  g_autoptr (GPtrArray) all = skerry_server_settings_read_list (list, error);
  guint n_others = self->servers->len - 1;

  for (guint i = 0; all != NULL && i < all->len; i++)
    {
      const SkerryServerSettings *settings = all->pdata[i];
      SkerryServer *server = skerry_servers_find (self, settings->id, NULL);

      if (server == NULL ? !check_room (++n_others, error)
                         : !check_is_own (self, server, error) || !check_can_become (server, settings, error))
        return NULL;
    }
  return g_steal_pointer (&all);
}

gboolean
skerry_servers_import (SkerryServers *self, JsonArray *list, GError **error)
{
  g_autoptr (GPtrArray) all = read_import (self, list, error);

  if (all == NULL)
    return FALSE;

  for (guint i = 0; i < all->len; i++)
    {
      const SkerryServerSettings *settings = all->pdata[i];
      SkerryServer *server = skerry_servers_find (self, settings->id, NULL);

      if (server != NULL)
        skerry_server_set_settings (server, settings);
      else
        insert (self, self->servers->len, skerry_server_new (settings, FALSE));
    }
  store_all (self, NULL, NULL);
  return TRUE;
}

gboolean
skerry_servers_set_locked (SkerryServers *self, JsonArray *list, GError **error)
{
  g_autoptr (GPtrArray) all = skerry_server_settings_read_list (list, error);

  for (guint i = 0; all != NULL && i < all->len; i++)
    {
      const SkerryServerSettings *settings = all->pdata[i];
      SkerryServer *hidden = skerry_servers_find (self, settings->id, NULL);
      guint position = 0;

      if (hidden != NULL && skerry_server_get_locked (hidden))
        continue;
      if (hidden != NULL)
        {
          json_array_add_object_element (self->set_aside, skerry_server_to_json (hidden));
          take_out (self, hidden);
        }
      while (position < self->servers->len && skerry_server_get_locked (self->servers->pdata[position]))
        position++;
      insert (self, position, skerry_server_new (settings, TRUE));
    }
  return all != NULL;
}
