#include "config.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-list-model.h"
#include "sandboxes/skerry-inheritance.h"
#include "sandboxes/skerry-sandboxes-private.h"
#include "store/skerry-stale-keys.h"

#define SHORTEST_CONTAINER_ID 12

enum
{
  PROP_0,
  PROP_LOADED,
  PROP_N_RUNNING,
  PROP_BUSY,
  N_PROPS
};

static GParamSpec *properties[N_PROPS];
static guint deleted_signal;

SKERRY_DEFINE_ARRAY_MODEL (SkerrySandboxes, SKERRY_TYPE_SANDBOX, list)
G_DEFINE_FINAL_TYPE_WITH_CODE (SkerrySandboxes, skerry_sandboxes, G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (G_TYPE_LIST_MODEL, list_model_init))

static void
count_running (SkerrySandboxes *self)
{
  guint count = 0;

  for (guint i = 0; i < self->list->len; i++)
    count += ((SkerrySandbox *) self->list->pdata[i])->status == SKERRY_STATUS_RUNNING;
  if (count == self->n_running)
    return;
  self->n_running = count;
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_N_RUNNING]);
}

SkerrySandbox *
skerry_sandboxes_add (SkerrySandboxes *self, SkerryRecord *record, SkerryDocker *docker, GPtrArray *group)
{
  SkerrySandbox *sandbox = skerry_sandbox_new (record, &self->context);
  guint position = self->list->len;

  while (position > 0 && ((SkerrySandbox *) self->list->pdata[position - 1])->record->created > record->created)
    position--;

  skerry_sandbox_set_group (sandbox, docker, group);
  g_signal_connect_object (sandbox, "notify::status", G_CALLBACK (count_running), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (sandbox, "hidden-file-changed", G_CALLBACK (skerry_sandboxes_reconcile), self,
                           G_CONNECT_SWAPPED);
  g_ptr_array_insert (self->list, (int) position, sandbox);
  g_list_model_items_changed (G_LIST_MODEL (self), position, 0, 1);
  count_running (self);
  return sandbox;
}

void
skerry_sandboxes_remove (SkerrySandboxes *self, SkerrySandbox *sandbox)
{
  guint position;

  sandbox->deleted = TRUE;
  if (g_ptr_array_find (self->list, sandbox, &position))
    {
      g_ptr_array_remove_index (self->list, position);
      g_list_model_items_changed (G_LIST_MODEL (self), position, 1, 0);
      count_running (self);
    }
  g_signal_emit (self, deleted_signal, 0, sandbox);
}

static void
skerry_sandboxes_dispose (GObject *object)
{
  SkerrySandboxes *self = SKERRY_SANDBOXES (object);

  g_hash_table_remove_all (self->watchers);

  G_OBJECT_CLASS (skerry_sandboxes_parent_class)->dispose (object);
}

static void
skerry_sandboxes_finalize (GObject *object)
{
  SkerrySandboxes *self = SKERRY_SANDBOXES (object);

  g_ptr_array_unref (self->list);
  g_ptr_array_unref (self->pending_delete);
  g_ptr_array_unref (self->claimed_names);
  g_hash_table_unref (self->watchers);
  skerry_sandbox_context_clear (&self->context);

  G_OBJECT_CLASS (skerry_sandboxes_parent_class)->finalize (object);
}

static void
skerry_sandboxes_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  SkerrySandboxes *self = SKERRY_SANDBOXES (object);

  if (id == PROP_N_RUNNING)
    g_value_set_uint (value, self->n_running);
  else
    g_value_set_boolean (value, id == PROP_LOADED ? self->loaded : skerry_sandboxes_get_busy (self));
}

static void
skerry_sandboxes_class_init (SkerrySandboxesClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GParamFlags flags = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;

  object_class->dispose = skerry_sandboxes_dispose;
  object_class->finalize = skerry_sandboxes_finalize;
  object_class->get_property = skerry_sandboxes_get_property;

  properties[PROP_LOADED] = g_param_spec_boolean ("loaded", NULL, NULL, FALSE, flags);
  properties[PROP_N_RUNNING] = g_param_spec_uint ("n-running", NULL, NULL, 0, G_MAXUINT, 0, flags);
  properties[PROP_BUSY] = g_param_spec_boolean ("busy", NULL, NULL, FALSE, flags);
  g_object_class_install_properties (object_class, N_PROPS, properties);

  deleted_signal = g_signal_new ("deleted", SKERRY_TYPE_SANDBOXES, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                                 1, SKERRY_TYPE_SANDBOX);
}

static void
skerry_sandboxes_init (SkerrySandboxes *self)
{
  self->watchers = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) skerry_watcher_free);
  self->list = g_ptr_array_new_with_free_func (g_object_unref);
  self->pending_delete = g_ptr_array_new_with_free_func (g_object_unref);
  self->claimed_names = g_ptr_array_new_with_free_func (g_free);
}

static void
collect_server (gpointer sandbox, gpointer ids)
{
  if (!((SkerrySandbox *) sandbox)->deleted)
    g_hash_table_add (ids, ((SkerrySandbox *) sandbox)->record->server);
}

static gboolean
is_unwanted (gpointer id, gpointer watcher, gpointer wanted)
{
  return !g_hash_table_contains (wanted, id);
}

void
skerry_sandboxes_update_watchers (SkerrySandboxes *self)
{
  g_autoptr (GHashTable) wanted = g_hash_table_new (g_str_hash, g_str_equal);
  GHashTableIter iter;
  gpointer id;

  g_hash_table_add (wanted, "");
  g_ptr_array_foreach (self->list, collect_server, wanted);
  g_ptr_array_foreach (self->pending_delete, collect_server, wanted);
  g_hash_table_foreach_remove (self->watchers, is_unwanted, wanted);
  for (g_hash_table_iter_init (&iter, wanted); g_hash_table_iter_next (&iter, &id, NULL);)
    {
      SkerryServer *server = skerry_servers_find (self->context.servers, id, NULL);

      if (server != NULL && skerry_server_get_engine (server) != NULL && !g_hash_table_contains (self->watchers, id))
        g_hash_table_insert (self->watchers, g_strdup (id), skerry_watcher_new (self, server));
    }
}

void
skerry_sandboxes_refresh (SkerrySandboxes *self)
{
  GHashTableIter iter;
  gpointer watcher;

  for (g_hash_table_iter_init (&iter, self->watchers); g_hash_table_iter_next (&iter, NULL, &watcher);)
    skerry_watcher_refresh (watcher);
}

static char *
find_user_cb (SkerrySandboxes *self, SkerryServer *server)
{
  for (guint i = 0; i < self->list->len; i++)
    if (g_strcmp0 (skerry_sandbox_get_server (self->list->pdata[i]), skerry_server_get_id (server)) == 0)
      return g_strdup_printf (_ ("The sandbox “%s” is on this server. Delete it first."),
                              skerry_sandbox_get_name (self->list->pdata[i]));
  return NULL;
}

/* An instruction takes effect at once; the rest needs new containers. */
static void
profiles_changed_cb (SkerrySandboxes *self)
{
  for (guint i = 0; i < self->list->len; i++)
    {
      SkerrySandbox *sandbox = self->list->pdata[i];

      sandbox->outdated = skerry_inheritance_is_outdated (self->context.profiles, sandbox->record);
      skerry_sandbox_update (sandbox);
      if (*sandbox->record->spec->profile != '\0' && sandbox->attached_id != NULL)
        skerry_sandboxes_reconcile (self, sandbox);
    }
}

SkerrySandboxes *
skerry_sandboxes_new (SkerryServers *servers, SkerryProfiles *profiles, SkerryStore *store, SkerryKeyring *keyring)
{
  SkerrySandboxes *self = g_object_new (SKERRY_TYPE_SANDBOXES, NULL);
  g_auto (GStrv) ids = skerry_store_dup_ids (store, SKERRY_RECORD_KIND);
  g_autoptr (SkerryHostRules) shared_rules = skerry_host_rules_new (store, SKERRY_HOST_RULES_ALL, NULL);

  self->context =
      skerry_sandbox_context_copy (&(SkerrySandboxContext){ store, keyring, shared_rules, servers, profiles });
  skerry_stale_keys_sweep_soon (keyring, store);
  for (char **id = ids; *id != NULL; id++)
    {
      g_autoptr (JsonObject) object = skerry_store_dup (store, SKERRY_RECORD_KIND, *id);
      g_autoptr (GError) error = NULL;
      SkerryRecord *record = skerry_record_from_json (object, &error);

      if (record == NULL)
        g_warning ("The record of sandbox %s is left alone: %s", *id, error->message);
      else if (record->pending_delete)
        g_ptr_array_add (self->pending_delete, skerry_sandbox_new (record, &self->context));
      else
        skerry_sandboxes_add (self, record, NULL, NULL);
    }

  g_signal_connect_object (servers, "find-user", G_CALLBACK (find_user_cb), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (servers, "items-changed", G_CALLBACK (skerry_sandboxes_update_watchers), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (profiles, "changed", G_CALLBACK (profiles_changed_cb), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (profiles, "env-changed", G_CALLBACK (profiles_changed_cb), self, G_CONNECT_SWAPPED);
  skerry_sandboxes_update_watchers (self);
  return self;
}

gboolean
skerry_sandboxes_get_loaded (SkerrySandboxes *self)
{
  return self->loaded;
}

gboolean
skerry_sandboxes_get_busy (SkerrySandboxes *self)
{
  return self->n_jobs > 0;
}

SkerryHostRules *
skerry_sandboxes_get_shared_rules (SkerrySandboxes *self)
{
  return self->context.shared_rules;
}

SkerrySandbox *
skerry_sandboxes_find (SkerrySandboxes *self, const char *reference)
{
  gboolean may_be_container = strlen (reference) >= SHORTEST_CONTAINER_ID;
  SkerrySandbox *found = NULL;

  for (guint i = 0; i < self->list->len; i++)
    {
      SkerrySandbox *sandbox = self->list->pdata[i];

      if (g_str_equal (sandbox->record->id, reference))
        return sandbox;
      if (g_str_equal (sandbox->record->spec->name, reference) ||
          (found == NULL && may_be_container && g_str_has_prefix (sandbox->container_id ?: "", reference)))
        found = sandbox;
    }
  return found;
}

gboolean
skerry_sandboxes_check_name (SkerrySandboxes *self, const char *name, SkerrySandbox *edited, GError **error)
{
  SkerrySandbox *other = skerry_sandboxes_find (self, name);

  if (other != NULL ? other == edited
                    : !g_ptr_array_find_with_equal_func (self->claimed_names, name, g_str_equal, NULL))
    return TRUE;
  return skerry_fail (error, SKERRY_ERROR_CONFLICT, _ ("There is already a sandbox named “%s”."), name);
}

char *
skerry_sandboxes_dup_free_name (SkerrySandboxes *self, const char *wanted)
{
  char *name = g_strdup (wanted);

  for (guint number = 2; !skerry_sandboxes_check_name (self, name, NULL, NULL); number++)
    {
      g_free (name);
      name = g_strdup_printf ("%.*s-%u", SKERRY_MAX_NAME_LENGTH - 8, wanted, number);
    }
  return name;
}
