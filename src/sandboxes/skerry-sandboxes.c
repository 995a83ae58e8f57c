#include "config.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-thread.h"
#include "sandboxes/skerry-sandboxes-private.h"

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

static void list_model_init (GListModelInterface *iface);

G_DEFINE_FINAL_TYPE_WITH_CODE (SkerrySandboxes, skerry_sandboxes, G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (G_TYPE_LIST_MODEL, list_model_init))

static GType
get_item_type (GListModel *model)
{
  return SKERRY_TYPE_SANDBOX;
}

static guint
get_n_items (GListModel *model)
{
  return SKERRY_SANDBOXES (model)->list->len;
}

static gpointer
get_item (GListModel *model, guint position)
{
  GPtrArray *list = SKERRY_SANDBOXES (model)->list;

  return position < list->len ? g_object_ref (list->pdata[position]) : NULL;
}

static void
list_model_init (GListModelInterface *iface)
{
  iface->get_item_type = get_item_type;
  iface->get_n_items = get_n_items;
  iface->get_item = get_item;
}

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
  SkerrySandbox *sandbox = skerry_sandbox_new (record, &self->commons);
  guint position = self->list->len;

  while (position > 0 && ((SkerrySandbox *) self->list->pdata[position - 1])->record->created > record->created)
    position--;

  skerry_sandbox_set_group (sandbox, docker, group);
  g_signal_connect_object (sandbox, "notify::status", G_CALLBACK (count_running), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (sandbox, "hidden-file-changed", G_CALLBACK (skerry_sandboxes_tend), self, G_CONNECT_SWAPPED);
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

  g_cancellable_cancel (self->refreshing);
  g_clear_object (&self->refreshing);
  g_clear_handle_id (&self->refresh_source, g_source_remove);

  G_OBJECT_CLASS (skerry_sandboxes_parent_class)->dispose (object);
}

static void
skerry_sandboxes_finalize (GObject *object)
{
  SkerrySandboxes *self = SKERRY_SANDBOXES (object);

  g_ptr_array_unref (self->list);
  g_ptr_array_unref (self->doomed);
  g_ptr_array_unref (self->claimed_names);
  g_object_unref (self->engine);
  g_object_unref (self->commons.store);
  g_object_unref (self->commons.keyring);
  g_object_unref (self->commons.shared_rules);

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
  self->list = g_ptr_array_new_with_free_func (g_object_unref);
  self->doomed = g_ptr_array_new_with_free_func (g_object_unref);
  self->claimed_names = g_ptr_array_new_with_free_func (g_free);
}

SkerrySandboxes *
skerry_sandboxes_new (SkerryEngine *engine, SkerryStore *store, SkerryKeyring *keyring)
{
  SkerrySandboxes *self = g_object_new (SKERRY_TYPE_SANDBOXES, NULL);
  g_auto (GStrv) ids = skerry_store_dup_ids (store, SKERRY_RECORD_KIND);

  self->engine = g_object_ref (engine);
  self->commons = (SkerrySandboxCommons){ g_object_ref (store), g_object_ref (keyring),
                                          skerry_host_rules_new (store, SKERRY_HOST_RULES_ALL, NULL) };

  for (char **id = ids; *id != NULL; id++)
    {
      g_autoptr (JsonObject) object = skerry_store_dup (store, SKERRY_RECORD_KIND, *id);
      g_autoptr (GError) error = NULL;
      SkerryRecord *record = skerry_record_from_json (object, &error);

      if (record == NULL)
        g_warning ("The record of sandbox %s is left alone: %s", *id, error->message);
      else if (record->doomed)
        g_ptr_array_add (self->doomed, skerry_sandbox_new (record, &self->commons));
      else
        skerry_sandboxes_add (self, record, NULL, NULL);
    }

  skerry_sandboxes_watch (self);
  return self;
}

gboolean
skerry_sandboxes_get_loaded (SkerrySandboxes *self)
{
  return self->loaded;
}

guint
skerry_sandboxes_get_n_running (SkerrySandboxes *self)
{
  return self->n_running;
}

gboolean
skerry_sandboxes_get_busy (SkerrySandboxes *self)
{
  return self->n_jobs > 0;
}

SkerryHostRules *
skerry_sandboxes_get_shared_rules (SkerrySandboxes *self)
{
  return self->commons.shared_rules;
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

static void
survey_in_thread (GTask *task, gpointer self, gpointer data, GCancellable *cancellable)
{
  g_autoptr (SkerryDisk) disk = skerry_disk_new (g_object_get_data (G_OBJECT (task), "docker"));
  GError *error = NULL;
  SkerrySurvey *survey = skerry_survey_new (data, disk, &error);

  skerry_task_return (task, survey, (GDestroyNotify) skerry_survey_free, error);
}

void
skerry_sandboxes_survey_async (SkerrySandboxes *self, const char *typed_path, GCancellable *cancellable,
                               GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (self, cancellable, callback, user_data);

  g_task_set_source_tag (task, skerry_sandboxes_survey_async);
  g_task_set_task_data (task, g_strdup (typed_path), g_free);
  if (skerry_engine_get_docker (self->engine) != NULL)
    g_object_set_data_full (G_OBJECT (task), "docker", g_object_ref (skerry_engine_get_docker (self->engine)),
                            g_object_unref);
  skerry_task_run_in_thread (task, survey_in_thread);
}

SkerrySurvey *
skerry_sandboxes_survey_finish (SkerrySandboxes *self, GAsyncResult *result, GError **error)
{
  SkerrySurvey *survey = g_task_propagate_pointer (G_TASK (result), error);

  if (survey != NULL)
    {
      g_autofree char *wanted = survey->suggested_name;

      survey->suggested_name = skerry_sandboxes_dup_free_name (self, wanted);
    }
  return survey;
}
