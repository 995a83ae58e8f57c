#include "commands/skerry-place.h"

typedef struct
{
  SkerryServer *server;
  char *profile;
  char *project;
  guint n_holds;
} SkerryPlacePrivate;

enum
{
  PROP_SERVER = 1,
  PROP_PROFILE,
  PROP_PROJECT,
  PROP_HELD,
  N_PROPS
};

static GParamSpec *properties[N_PROPS];

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (SkerryPlace, skerry_place, G_TYPE_OBJECT)

static SkerryPlacePrivate *
get_private (gpointer self)
{
  return skerry_place_get_instance_private (self);
}

static void
skerry_place_finalize (GObject *object)
{
  SkerryPlacePrivate *priv = get_private (object);

  g_object_unref (priv->server);
  g_free (priv->profile);
  g_free (priv->project);
  G_OBJECT_CLASS (skerry_place_parent_class)->finalize (object);
}

static void
skerry_place_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  g_value_set_boolean (value, get_private (object)->n_holds > 0);
}

static void
skerry_place_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  SkerryPlacePrivate *priv = get_private (object);

  if (id == PROP_SERVER)
    priv->server = g_value_dup_object (value);
  else if (id == PROP_PROFILE)
    priv->profile = g_value_dup_string (value);
  else
    priv->project = g_value_dup_string (value);
}

static void
skerry_place_class_init (SkerryPlaceClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GParamFlags given = G_PARAM_WRITABLE | G_PARAM_CONSTRUCT_ONLY | G_PARAM_STATIC_STRINGS;

  object_class->finalize = skerry_place_finalize;
  object_class->get_property = skerry_place_get_property;
  object_class->set_property = skerry_place_set_property;

  properties[PROP_SERVER] = g_param_spec_object ("server", NULL, NULL, SKERRY_TYPE_SERVER, given);
  properties[PROP_PROFILE] = g_param_spec_string ("profile", NULL, NULL, NULL, given);
  properties[PROP_PROJECT] = g_param_spec_string ("project", NULL, NULL, NULL, given);
  properties[PROP_HELD] = g_param_spec_boolean ("held", NULL, NULL, FALSE, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);
  g_object_class_install_properties (object_class, N_PROPS, properties);
  g_signal_new ("gone", SKERRY_TYPE_PLACE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
skerry_place_init (SkerryPlace *self)
{
}

SkerryServer *
skerry_place_get_server (SkerryPlace *self)
{
  return get_private (self)->server;
}

const char *
skerry_place_get_profile (SkerryPlace *self)
{
  return get_private (self)->profile;
}

const char *
skerry_place_get_project (SkerryPlace *self)
{
  return get_private (self)->project;
}

void
skerry_place_open_async (SkerryPlace *self, const SkerryPlaceNeeds *needs, GCancellable *cancellable,
                         GAsyncReadyCallback callback, gpointer user_data)
{
  GTask *task = g_task_new (self, cancellable, callback, user_data);

  g_task_set_source_tag (task, skerry_place_open_async);
  SKERRY_PLACE_GET_CLASS (self)->open (self, needs, task);
}

gboolean
skerry_place_open_finish (SkerryPlace *self, GAsyncResult *result, GError **error)
{
  return g_task_propagate_boolean (G_TASK (result), error);
}

SkerryCommand *
skerry_place_start (SkerryPlace *self, SkerryErrand errand, const char *const *arguments, SkerryCommandFlags flags,
                    GError **error)
{
  return SKERRY_PLACE_GET_CLASS (self)->start (self, errand, arguments, flags, error);
}

void
skerry_place_hold (SkerryPlace *self)
{
  SkerryPlacePrivate *priv = get_private (self);

  if (priv->n_holds++ > 0)
    return;
  skerry_server_hold (priv->server);
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_HELD]);
}

void
skerry_place_release (SkerryPlace *self)
{
  SkerryPlacePrivate *priv = get_private (self);

  if (--priv->n_holds > 0)
    return;
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_HELD]);
  skerry_server_release (priv->server);
}

guint
skerry_place_count_holds (SkerryPlace *self)
{
  return get_private (self)->n_holds;
}
