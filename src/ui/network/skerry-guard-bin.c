#include "ui/network/skerry-guard-bin.h"

#include "ui/common/skerry-core.h"

enum
{
  PROP_SANDBOX = 1,
  PROP_PROFILE,
};

typedef struct
{
  SkerrySandbox *sandbox;
  SkerryProfile *profile;
  SkerryGuard *profile_guard;
} SkerryGuardBinPrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (SkerryGuardBin, skerry_guard_bin, ADW_TYPE_BIN)

static SkerrySandbox **
get_sandbox (gpointer self)
{
  return &((SkerryGuardBinPrivate *) skerry_guard_bin_get_instance_private (self))->sandbox;
}

static void
changed_cb (SkerryGuardBin *self)
{
  SKERRY_GUARD_BIN_GET_CLASS (self)->changed (self, *get_sandbox (self));
}

static void
set_profile (SkerryGuardBin *self, SkerryProfile *profile)
{
  SkerryGuardBinPrivate *priv = skerry_guard_bin_get_instance_private (self);

  g_set_object (&priv->profile, profile);
  g_set_object (&priv->profile_guard,
                skerry_command_runner_get_guard (skerry_get_commands (), skerry_profile_get_id (profile)));
  changed_cb (self);
}

static void
skerry_guard_bin_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  g_value_set_object (value, *get_sandbox (object));
}

static void
skerry_guard_bin_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  SkerrySandbox **sandbox = get_sandbox (object);

  if (id == PROP_PROFILE)
    set_profile (SKERRY_GUARD_BIN (object), g_value_get_object (value));
  if (id == PROP_PROFILE || *sandbox == g_value_get_object (value))
    return;
  if (*sandbox != NULL)
    g_signal_handlers_disconnect_by_func (*sandbox, changed_cb, object);
  g_set_object (sandbox, g_value_get_object (value));
  if (*sandbox != NULL)
    g_signal_connect_object (*sandbox, "notify::spec", G_CALLBACK (changed_cb), object, G_CONNECT_SWAPPED);
  changed_cb (SKERRY_GUARD_BIN (object));
  g_object_notify_by_pspec (object, pspec);
}

static void
skerry_guard_bin_dispose (GObject *object)
{
  SkerryGuardBinPrivate *priv = skerry_guard_bin_get_instance_private (SKERRY_GUARD_BIN (object));

  g_clear_object (&priv->sandbox);
  g_clear_object (&priv->profile);
  g_clear_object (&priv->profile_guard);

  G_OBJECT_CLASS (skerry_guard_bin_parent_class)->dispose (object);
}

static void
skerry_guard_bin_class_init (SkerryGuardBinClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->get_property = skerry_guard_bin_get_property;
  object_class->set_property = skerry_guard_bin_set_property;
  object_class->dispose = skerry_guard_bin_dispose;
  g_object_class_install_property (object_class, PROP_PROFILE,
                                   g_param_spec_object ("profile", NULL, NULL, SKERRY_TYPE_PROFILE, G_PARAM_WRITABLE));
  g_object_class_install_property (object_class, PROP_SANDBOX,
                                   g_param_spec_object ("sandbox", NULL, NULL, SKERRY_TYPE_SANDBOX,
                                                        G_PARAM_READWRITE | G_PARAM_EXPLICIT_NOTIFY));
}

static void
skerry_guard_bin_init (SkerryGuardBin *self)
{
}

SkerryProfile *
skerry_guard_bin_get_profile (gpointer self)
{
  return ((SkerryGuardBinPrivate *) skerry_guard_bin_get_instance_private (self))->profile;
}

SkerryGuard *
skerry_guard_bin_get_guard (gpointer self)
{
  SkerryGuardBinPrivate *priv = skerry_guard_bin_get_instance_private (self);
  SkerrySandbox *sandbox = priv->sandbox;

  if (priv->profile != NULL)
    return priv->profile_guard;

  if (sandbox == NULL || skerry_sandbox_get_foreign (sandbox) ||
      skerry_sandbox_get_spec (sandbox)->network != SKERRY_NETWORK_GUARDED)
    return NULL;
  return skerry_sandbox_get_guard (sandbox);
}
