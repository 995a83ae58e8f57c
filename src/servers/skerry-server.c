#include "config.h"

#include "servers/skerry-server-private.h"

#include <glib/gi18n.h>

#include "servers/skerry-engine-private.h"

enum
{
  PROP_0,
  PROP_ID,
  PROP_NAME,
  PROP_ADDRESS,
  PROP_FOLDER,
  PROP_STATE_LABEL,
  PROP_DETAIL,
  PROP_COMMAND,
  PROP_KIND,
  PROP_LOCKED,
  PROP_STATE,
  PROP_CHECKING,
  N_PROPS
};

static GParamSpec *properties[N_PROPS];

static const struct
{
  const char *name;
  const char *(*get) (SkerryServer *self);
} texts[PROP_KIND] = {
  [PROP_ID] = { "id", skerry_server_get_id },
  [PROP_NAME] = { "name", skerry_server_get_name },
  [PROP_ADDRESS] = { "address", skerry_server_get_address },
  [PROP_FOLDER] = { "folder", skerry_server_get_folder },
  [PROP_STATE_LABEL] = { "state-label", skerry_server_get_state_label },
  [PROP_DETAIL] = { "detail", skerry_server_get_detail },
  [PROP_COMMAND] = { "command", skerry_server_get_command },
};

G_DEFINE_FINAL_TYPE (SkerryServer, skerry_server, G_TYPE_OBJECT)

G_DEFINE_ENUM_TYPE (SkerryServerKind, skerry_server_kind, G_DEFINE_ENUM_VALUE (SKERRY_SERVER_LOCAL, "local"),
                    G_DEFINE_ENUM_VALUE (SKERRY_SERVER_DOCKER, "docker"),
                    G_DEFINE_ENUM_VALUE (SKERRY_SERVER_SSH, "ssh"))

G_DEFINE_ENUM_TYPE (SkerryServerState, skerry_server_state, G_DEFINE_ENUM_VALUE (SKERRY_SERVER_UNKNOWN, "unknown"),
                    G_DEFINE_ENUM_VALUE (SKERRY_SERVER_ONLINE, "online"),
                    G_DEFINE_ENUM_VALUE (SKERRY_SERVER_UNREACHABLE, "unreachable"),
                    G_DEFINE_ENUM_VALUE (SKERRY_SERVER_KEY_MISSING, "key-missing"),
                    G_DEFINE_ENUM_VALUE (SKERRY_SERVER_KEY_REJECTED, "key-rejected"))

static void
notify (SkerryServer *self, guint property)
{
  g_object_notify_by_pspec (G_OBJECT (self), properties[property]);
}

static gboolean
set_text (SkerryServer *self, char **field, const char *value, guint property)
{
  if (g_strcmp0 (*field, value) == 0)
    return FALSE;

  g_free (*field);
  *field = g_strdup (value);
  notify (self, property);
  return TRUE;
}

void
skerry_server_set_state (SkerryServer *self, SkerryServerState state, const char *detail, const char *command)
{
  g_object_freeze_notify (G_OBJECT (self));
  set_text (self, &self->detail, detail, PROP_DETAIL);
  set_text (self, &self->command, command, PROP_COMMAND);
  if (self->settings->kind == SKERRY_SERVER_LOCAL)
    set_text (self, &self->settings->address, skerry_engine_get_address (self->engine), PROP_ADDRESS);
  if (self->state != state)
    {
      self->state = state;
      notify (self, PROP_STATE);
      notify (self, PROP_STATE_LABEL);
    }
  g_object_thaw_notify (G_OBJECT (self));
}

void
skerry_server_set_checking (SkerryServer *self, gboolean checking)
{
  if (self->checking == checking)
    return;

  self->checking = checking;
  notify (self, PROP_CHECKING);
  if (self->state == SKERRY_SERVER_UNKNOWN)
    notify (self, PROP_STATE_LABEL);
}

void
skerry_server_set_settings (SkerryServer *self, const SkerryServerSettings *settings)
{
  g_object_freeze_notify (G_OBJECT (self));
  set_text (self, &self->settings->name, settings->name, PROP_NAME);

  gboolean moved = set_text (self, &self->settings->address, settings->address, PROP_ADDRESS);

  if (moved)
    {
      g_autoptr (SkerrySshAddress) address = skerry_ssh_address_parse (settings->address, NULL);

      if (self->ssh != NULL)
        skerry_ssh_close (self->ssh);
      g_clear_object (&self->ssh);
      self->ssh = skerry_ssh_new (address);
    }
  if (set_text (self, &self->settings->folder, settings->folder, PROP_FOLDER) || moved)
    skerry_server_start_over (self);
  g_object_thaw_notify (G_OBJECT (self));
}

static void
skerry_server_dispose (GObject *object)
{
  skerry_server_disconnect (SKERRY_SERVER (object));

  G_OBJECT_CLASS (skerry_server_parent_class)->dispose (object);
}

static void
skerry_server_finalize (GObject *object)
{
  SkerryServer *self = SKERRY_SERVER (object);

  skerry_server_settings_free (self->settings);
  g_clear_object (&self->engine);
  g_clear_object (&self->ssh);
  g_ptr_array_unref (self->waiting);
  g_free (self->detail);
  g_free (self->command);
  g_free (self->path);

  G_OBJECT_CLASS (skerry_server_parent_class)->finalize (object);
}

static void
skerry_server_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  SkerryServer *self = SKERRY_SERVER (object);

  switch (id)
    {
    case PROP_KIND:
      g_value_set_enum (value, self->settings->kind);
      break;
    case PROP_LOCKED:
      g_value_set_boolean (value, self->locked);
      break;
    case PROP_STATE:
      g_value_set_enum (value, self->state);
      break;
    case PROP_CHECKING:
      g_value_set_boolean (value, self->checking);
      break;
    default:
      g_value_set_string (value, texts[id].get (self));
    }
}

static void
skerry_server_class_init (SkerryServerClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GParamFlags flags = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;

  object_class->dispose = skerry_server_dispose;
  object_class->finalize = skerry_server_finalize;
  object_class->get_property = skerry_server_get_property;

  for (guint id = PROP_ID; id < G_N_ELEMENTS (texts); id++)
    properties[id] = g_param_spec_string (texts[id].name, NULL, NULL, NULL, flags);
  properties[PROP_KIND] = g_param_spec_enum ("kind", NULL, NULL, SKERRY_TYPE_SERVER_KIND, 0, flags);
  properties[PROP_LOCKED] = g_param_spec_boolean ("locked", NULL, NULL, FALSE, flags);
  properties[PROP_STATE] = g_param_spec_enum ("state", NULL, NULL, SKERRY_TYPE_SERVER_STATE, 0, flags);
  properties[PROP_CHECKING] = g_param_spec_boolean ("checking", NULL, NULL, FALSE, flags);
  g_object_class_install_properties (object_class, N_PROPS, properties);
}

static void
skerry_server_init (SkerryServer *self)
{
  self->settings = g_new0 (SkerryServerSettings, 1);
  self->waiting = g_ptr_array_new_with_free_func (g_object_unref);
}

SkerryServer *
skerry_server_new_local (SkerryEngine *engine)
{
  SkerryServer *self = g_object_new (SKERRY_TYPE_SERVER, NULL);

  self->settings->id = g_strdup (SKERRY_SERVER_LOCAL_ID);
  self->settings->name = g_strdup (_ ("This Computer"));
  self->locked = TRUE;
  self->engine = g_object_ref (engine);
  skerry_server_follow_engine (self);
  return self;
}

SkerryServer *
skerry_server_new (const SkerryServerSettings *settings, gboolean locked)
{
  SkerryServer *self = g_object_new (SKERRY_TYPE_SERVER, NULL);

  self->settings->id = g_strdup (settings->id);
  self->settings->kind = settings->kind;
  self->locked = locked;
  if (settings->kind == SKERRY_SERVER_DOCKER)
    {
      self->engine = skerry_engine_new_remote ();
      skerry_server_follow_engine (self);
    }
  skerry_server_set_settings (self, settings);
  return self;
}

const char *
skerry_server_get_state_label (SkerryServer *self)
{
  static const char *const labels[] = {
    [SKERRY_SERVER_UNKNOWN] = N_ ("Not Checked"),       [SKERRY_SERVER_ONLINE] = N_ ("Online"),
    [SKERRY_SERVER_UNREACHABLE] = N_ ("Unreachable"),   [SKERRY_SERVER_KEY_MISSING] = N_ ("Key Missing"),
    [SKERRY_SERVER_KEY_REJECTED] = N_ ("Key Rejected"),
  };

  return self->state == SKERRY_SERVER_UNKNOWN && self->checking ? _ ("Checking…") : _ (labels[self->state]);
}

gboolean
skerry_server_is_broken (SkerryServer *self)
{
  return self->state > SKERRY_SERVER_ONLINE;
}

JsonObject *
skerry_server_to_json (SkerryServer *self)
{
  return skerry_server_settings_to_json (self->settings);
}

JsonObject *
skerry_server_describe (SkerryServer *self)
{
  g_autoptr (GEnumClass) states = g_type_class_ref (SKERRY_TYPE_SERVER_STATE);
  JsonObject *description = skerry_server_to_json (self);

  json_object_set_boolean_member (description, "locked", self->locked);
  json_object_set_string_member (description, "state", g_enum_get_value (states, self->state)->value_nick);
  json_object_set_string_member (description, "detail", self->detail);
  json_object_set_string_member (description, "command", self->command);
  json_object_set_string_member (description, "path", self->path);
  return description;
}

const char *
skerry_server_get_id (SkerryServer *self)
{
  return self->settings->id;
}

SkerryServerKind
skerry_server_get_kind (SkerryServer *self)
{
  return self->settings->kind;
}

gboolean
skerry_server_get_locked (SkerryServer *self)
{
  return self->locked;
}

const char *
skerry_server_get_name (SkerryServer *self)
{
  return self->settings->name;
}

const char *
skerry_server_get_address (SkerryServer *self)
{
  return self->settings->address;
}

const char *
skerry_server_get_folder (SkerryServer *self)
{
  return self->settings->folder;
}

const char *
skerry_server_get_path (SkerryServer *self)
{
  return self->path;
}

SkerryServerState
skerry_server_get_state (SkerryServer *self)
{
  return self->state;
}

const char *
skerry_server_get_detail (SkerryServer *self)
{
  return self->detail;
}

const char *
skerry_server_get_command (SkerryServer *self)
{
  return self->command;
}

gboolean
skerry_server_get_checking (SkerryServer *self)
{
  return self->checking;
}

SkerryEngine *
skerry_server_get_engine (SkerryServer *self)
{
  return self->engine;
}

SkerrySsh *
skerry_server_get_ssh (SkerryServer *self)
{
  return self->ssh;
}
