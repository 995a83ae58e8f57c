#include "sandboxes/skerry-inheritance.h"
#include "sandboxes/skerry-sandbox-private.h"

enum
{
  PROP_0,
  PROP_ID,
  PROP_NAME,
  PROP_PROJECT,
  PROP_IMAGE,
  PROP_SPEC,
  PROP_FOREIGN,
  PROP_CREATED,
  PROP_UPDATED,
  PROP_CONTAINER_ID,
  PROP_STATUS,
  PROP_OPERATION,
  PROP_STATUS_LABEL,
  PROP_PROBLEM,
  PROP_REMEDY,
  PROP_LINK,
  PROP_AGENT,
  N_PROPS
};

static GParamSpec *properties[N_PROPS];

G_DEFINE_FINAL_TYPE (SkerrySandbox, skerry_sandbox, G_TYPE_OBJECT)

SkerrySandboxContext
skerry_sandbox_context_copy (const SkerrySandboxContext *self)
{
  return (SkerrySandboxContext){ g_object_ref (self->store), g_object_ref (self->keyring),
                                 g_object_ref (self->shared_rules), g_object_ref (self->servers),
                                 g_object_ref (self->profiles) };
}

void
skerry_sandbox_context_clear (SkerrySandboxContext *self)
{
  g_object_unref (self->store);
  g_object_unref (self->keyring);
  g_object_unref (self->shared_rules);
  g_object_unref (self->servers);
  g_object_unref (self->profiles);
}

static void
notify (SkerrySandbox *self, guint property)
{
  g_object_notify_by_pspec (G_OBJECT (self), properties[property]);
}

static void
take_string (SkerrySandbox *self, char **field, char *value, guint property)
{
  g_autofree char *old = *field;

  *field = value;
  if (g_strcmp0 (old, value) != 0)
    notify (self, property);
}

void
skerry_sandbox_update (SkerrySandbox *self)
{
  const SkerryContainer *container = skerry_group_find (self->group, self->record->generation, NULL);
  SkerryStatus status = container != NULL      ? container->status
                        : self->docker != NULL ? SKERRY_STATUS_MISSING
                                               : SKERRY_STATUS_UNKNOWN;
  SkerryRemedy remedy = SKERRY_REMEDY_NONE;

  g_object_freeze_notify (G_OBJECT (self));
  if (status != self->status)
    {
      self->status = status;
      notify (self, PROP_STATUS);
      notify (self, PROP_STATUS_LABEL);
    }
  take_string (self, &self->container_id, container != NULL ? g_strdup (container->id) : NULL, PROP_CONTAINER_ID);
  take_string (self, &self->problem, skerry_sandbox_diagnose (self, &remedy), PROP_PROBLEM);
  if (remedy != self->remedy)
    {
      self->remedy = remedy;
      notify (self, PROP_REMEDY);
    }
  if (status != SKERRY_STATUS_RUNNING || g_strcmp0 (self->attached_id, self->container_id) != 0)
    skerry_sandbox_detach (self);
  g_object_thaw_notify (G_OBJECT (self));
}

static void
take_time (GDateTime **field, gint64 microseconds)
{
  g_clear_pointer (field, g_date_time_unref);
  *field = g_date_time_new_from_unix_local (microseconds / G_USEC_PER_SEC) ?: g_date_time_new_now_local ();
}

void
skerry_sandbox_take_record (SkerrySandbox *self, SkerryRecord *record)
{
  g_autoptr (SkerryRecord) old = self->record;

  self->record = record;
  self->outdated = skerry_inheritance_is_outdated (self->context.profiles, record);
  take_time (&self->created, record->created);
  take_time (&self->updated, record->updated);
  for (guint property = PROP_NAME; property <= PROP_UPDATED; property++)
    notify (self, property);
}

void
skerry_sandbox_set_group (SkerrySandbox *self, SkerryDocker *docker, GPtrArray *group)
{
  g_autoptr (GPtrArray) old = self->group;

  g_set_object (&self->docker, docker);
  self->group = group != NULL ? g_ptr_array_ref (group) : NULL;
  skerry_sandbox_update (self);
}

void
skerry_sandbox_set_connecting (SkerrySandbox *self, gboolean connecting)
{
  if (connecting == self->connecting)
    return;
  self->connecting = connecting;
  notify (self, PROP_STATUS);
}

void
skerry_sandbox_set_operation (SkerrySandbox *self, SkerryOperation operation)
{
  if (operation == self->operation)
    return;
  self->operation = operation;
  skerry_sandbox_update (self);
  notify (self, PROP_OPERATION);
  notify (self, PROP_STATUS_LABEL);
}

static void
skerry_sandbox_dispose (GObject *object)
{
  SkerrySandbox *self = SKERRY_SANDBOX (object);

  skerry_sandbox_detach (self);
  g_clear_object (&self->agent);
  g_clear_object (&self->gateway);
  g_clear_object (&self->link);
  g_clear_object (&self->guard);

  G_OBJECT_CLASS (skerry_sandbox_parent_class)->dispose (object);
}

static void
skerry_sandbox_finalize (GObject *object)
{
  SkerrySandbox *self = SKERRY_SANDBOX (object);

  skerry_sandbox_context_clear (&self->context);
  skerry_record_free (self->record);
  g_date_time_unref (self->created);
  g_date_time_unref (self->updated);
  g_clear_object (&self->docker);
  g_clear_pointer (&self->group, g_ptr_array_unref);
  g_free (self->notice);
  g_free (self->container_id);
  g_free (self->problem);

  G_OBJECT_CLASS (skerry_sandbox_parent_class)->finalize (object);
}

static void
skerry_sandbox_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  SkerrySandbox *self = SKERRY_SANDBOX (object);

  switch (id)
    {
    case PROP_ID:
      g_value_set_string (value, self->record->id);
      break;
    case PROP_NAME:
      g_value_set_string (value, self->record->spec->name);
      break;
    case PROP_PROJECT:
      g_value_set_string (value, self->record->spec->project);
      break;
    case PROP_IMAGE:
      g_value_set_string (value, self->record->image);
      break;
    case PROP_SPEC:
      g_value_set_boxed (value, self->record->spec);
      break;
    case PROP_FOREIGN:
      g_value_set_boolean (value, skerry_record_is_foreign (self->record));
      break;
    case PROP_CREATED:
      g_value_set_boxed (value, self->created);
      break;
    case PROP_UPDATED:
      g_value_set_boxed (value, self->updated);
      break;
    case PROP_CONTAINER_ID:
      g_value_set_string (value, self->container_id);
      break;
    case PROP_STATUS:
      g_value_set_enum (value, self->status);
      break;
    case PROP_OPERATION:
      g_value_set_enum (value, self->operation);
      break;
    case PROP_STATUS_LABEL:
      g_value_set_string (value, skerry_status_get_label (self->status, self->operation));
      break;
    case PROP_PROBLEM:
      g_value_set_string (value, self->problem);
      break;
    case PROP_REMEDY:
      g_value_set_enum (value, self->remedy);
      break;
    case PROP_LINK:
      g_value_set_object (value, self->link);
      break;
    case PROP_AGENT:
      g_value_set_object (value, self->agent);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
skerry_sandbox_class_init (SkerrySandboxClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GParamFlags flags = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;

  object_class->dispose = skerry_sandbox_dispose;
  object_class->finalize = skerry_sandbox_finalize;
  object_class->get_property = skerry_sandbox_get_property;

  properties[PROP_ID] = g_param_spec_string ("id", NULL, NULL, NULL, flags);
  properties[PROP_NAME] = g_param_spec_string ("name", NULL, NULL, NULL, flags);
  properties[PROP_PROJECT] = g_param_spec_string ("project", NULL, NULL, NULL, flags);
  properties[PROP_IMAGE] = g_param_spec_string ("image", NULL, NULL, NULL, flags);
  properties[PROP_SPEC] = g_param_spec_boxed ("spec", NULL, NULL, SKERRY_TYPE_SPEC, flags);
  properties[PROP_FOREIGN] = g_param_spec_boolean ("foreign", NULL, NULL, FALSE, flags);
  properties[PROP_CREATED] = g_param_spec_boxed ("created", NULL, NULL, G_TYPE_DATE_TIME, flags);
  properties[PROP_UPDATED] = g_param_spec_boxed ("updated", NULL, NULL, G_TYPE_DATE_TIME, flags);
  properties[PROP_CONTAINER_ID] = g_param_spec_string ("container-id", NULL, NULL, NULL, flags);
  properties[PROP_STATUS] = g_param_spec_enum ("status", NULL, NULL, SKERRY_TYPE_STATUS, 0, flags);
  properties[PROP_OPERATION] = g_param_spec_enum ("operation", NULL, NULL, SKERRY_TYPE_OPERATION, 0, flags);
  properties[PROP_STATUS_LABEL] = g_param_spec_string ("status-label", NULL, NULL, NULL, flags);
  properties[PROP_PROBLEM] = g_param_spec_string ("problem", NULL, NULL, NULL, flags);
  properties[PROP_REMEDY] = g_param_spec_enum ("remedy", NULL, NULL, SKERRY_TYPE_REMEDY, 0, flags);
  properties[PROP_LINK] = g_param_spec_object ("link", NULL, NULL, SKERRY_TYPE_LINK, flags);
  properties[PROP_AGENT] = g_param_spec_object ("agent", NULL, NULL, SKERRY_TYPE_AGENT, flags);
  g_object_class_install_properties (object_class, N_PROPS, properties);

  g_signal_new ("hidden-file-changed", SKERRY_TYPE_SANDBOX, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
skerry_sandbox_init (SkerrySandbox *self)
{
}

SkerrySandbox *
skerry_sandbox_new (SkerryRecord *record, const SkerrySandboxContext *context)
{
  SkerrySandbox *self = g_object_new (SKERRY_TYPE_SANDBOX, NULL);

  self->context = skerry_sandbox_context_copy (context);
  skerry_sandbox_take_record (self, record);
  return self;
}

const char *
skerry_sandbox_get_id (SkerrySandbox *self)
{
  return self->record->id;
}

const char *
skerry_sandbox_get_name (SkerrySandbox *self)
{
  return self->record->spec->name;
}

const char *
skerry_sandbox_get_project (SkerrySandbox *self)
{
  return self->record->spec->project;
}

const char *
skerry_sandbox_get_image (SkerrySandbox *self)
{
  return self->record->image;
}

const SkerrySpec *
skerry_sandbox_get_spec (SkerrySandbox *self)
{
  return self->record->spec;
}

gboolean
skerry_sandbox_get_foreign (SkerrySandbox *self)
{
  return skerry_record_is_foreign (self->record);
}

GDateTime *
skerry_sandbox_get_created (SkerrySandbox *self)
{
  return self->created;
}

GDateTime *
skerry_sandbox_get_updated (SkerrySandbox *self)
{
  return self->updated;
}

const char *
skerry_sandbox_get_container_id (SkerrySandbox *self)
{
  return self->container_id;
}

SkerryStatus
skerry_sandbox_get_status (SkerrySandbox *self)
{
  return self->status;
}

SkerryOperation
skerry_sandbox_get_operation (SkerrySandbox *self)
{
  return self->operation;
}

const char *
skerry_sandbox_get_status_label (SkerrySandbox *self)
{
  return skerry_status_get_label (self->status, self->operation);
}

const char *
skerry_sandbox_get_problem (SkerrySandbox *self)
{
  return self->problem;
}

SkerryRemedy
skerry_sandbox_get_remedy (SkerrySandbox *self)
{
  return self->remedy;
}

SkerryLink *
skerry_sandbox_get_link (SkerrySandbox *self)
{
  return self->link;
}

SkerryAgent *
skerry_sandbox_get_agent (SkerrySandbox *self)
{
  return self->agent;
}

const char *
skerry_sandbox_get_server (SkerrySandbox *self)
{
  return *self->record->server != '\0' ? self->record->server : NULL;
}

gboolean
skerry_sandbox_get_connecting (SkerrySandbox *self)
{
  return self->connecting;
}

GStrv
skerry_sandbox_wrap_command (SkerrySandbox *self, const char *const *argv)
{
  return skerry_inheritance_wrap_command (self->record, argv);
}

SkerryDocker *
skerry_sandbox_get_docker (SkerrySandbox *self)
{
  return self->docker;
}

const char *
skerry_sandbox_get_sidecar_id (SkerrySandbox *self, const char *service)
{
  const SkerryContainer *sidecar = skerry_group_find (self->group, self->record->generation, service);

  return sidecar != NULL ? sidecar->id : NULL;
}
