#include "config.h"

#include "servers/skerry-server.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-thread.h"
#include "net/ssh/skerry-ssh-failure.h"
#include "runtime/skerry-runtime-connect.h"

#define MAX_RETRY_SECONDS 60
/* Long, because servers ban addresses that keep failing to log in. */
#define REFUSED_RETRY_SECONDS 900

static const char enter_folder[] = "case $1 in '~'*) set -- \"$HOME${1#?}\" ;; esac\n"
                                   "mkdir -p -- \"$1\" && cd -- \"$1\" && printf %s \"$(pwd -P)\"";

/* The worker's copy of what one check needs, and what it finds. */
typedef struct
{
  SkerrySsh *ssh;
  char *folder;
  gboolean has_engine;

  SkerryRuntime *runtime; /* The one in use, and afterwards the one that answers. */
  char *path;
} Check;

struct _SkerryServer
{
  GObject parent_instance;

  SkerryServerSettings *settings;
  gboolean locked;
  SkerryEngine *engine;
  SkerrySsh *ssh;

  SkerryServerState state;
  char *detail;
  char *command;
  char *path;
  gboolean checking;

  gboolean disconnected;
  guint n_holds;
  GPtrArray *waiting;        /* The tasks of those who asked for a check. */
  GCancellable *cancellable; /* Of the check, and then of the wait for the login's end. */
  guint retry_source;
  guint retry_seconds;
};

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
} texts[] = {
  [PROP_ID] = { "id", skerry_server_get_id },
  [PROP_NAME] = { "name", skerry_server_get_name },
  [PROP_ADDRESS] = { "address", skerry_server_get_address },
  [PROP_FOLDER] = { "folder", skerry_server_get_folder },
  [PROP_STATE_LABEL] = { "state-label", skerry_server_get_state_label },
  [PROP_DETAIL] = { "detail", skerry_server_get_detail },
  [PROP_COMMAND] = { "command", skerry_server_get_command },
};

G_DEFINE_FINAL_TYPE (SkerryServer, skerry_server, G_TYPE_OBJECT)

G_DEFINE_ENUM_TYPE (SkerryServerState, skerry_server_state, G_DEFINE_ENUM_VALUE (SKERRY_SERVER_UNKNOWN, "unknown"),
                    G_DEFINE_ENUM_VALUE (SKERRY_SERVER_ONLINE, "online"),
                    G_DEFINE_ENUM_VALUE (SKERRY_SERVER_UNREACHABLE, "unreachable"),
                    G_DEFINE_ENUM_VALUE (SKERRY_SERVER_KEY_MISSING, "key-missing"),
                    G_DEFINE_ENUM_VALUE (SKERRY_SERVER_KEY_REJECTED, "key-rejected"))

static void start_check (SkerryServer *self);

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

static void
set_state (SkerryServer *self, SkerryServerState state, const char *detail, const char *command)
{
  g_object_freeze_notify (G_OBJECT (self));
  set_text (self, &self->detail, detail, PROP_DETAIL);
  set_text (self, &self->command, command, PROP_COMMAND);
  if (!skerry_server_is_remote (self))
    set_text (self, &self->settings->address, skerry_engine_get_address (self->engine), PROP_ADDRESS);
  if (self->state != state)
    {
      self->state = state;
      notify (self, PROP_STATE);
      notify (self, PROP_STATE_LABEL);
    }
  g_object_thaw_notify (G_OBJECT (self));
}

static void
set_checking (SkerryServer *self, gboolean checking)
{
  if (self->checking == checking)
    return;

  self->checking = checking;
  notify (self, PROP_CHECKING);
  if (self->state == SKERRY_SERVER_UNKNOWN)
    notify (self, PROP_STATE_LABEL);
}

static void
check_free (Check *check)
{
  g_object_unref (check->ssh);
  g_clear_object (&check->runtime);
  g_free (check->folder);
  g_free (check->path);
  g_free (check);
}

/* Blocks. */
static gboolean
check_folder (Check *check, GCancellable *cancellable, GError **error)
{
  g_autoptr (GError) cause = NULL;
  g_autoptr (GBytes) path =
      skerry_ssh_run (check->ssh, enter_folder, (const char *[]){ check->folder, NULL }, NULL, cancellable, &cause);

  if (path != NULL)
    check->path = g_utf8_make_valid (g_bytes_get_data (path, NULL), -1);
  else if (g_error_matches (cause, SKERRY_ERROR, SKERRY_ERROR_FAILED))
    skerry_fail (error, SKERRY_ERROR_FAILED, _ ("The folder “%s” cannot be used there (%s). Choose another."),
                 check->folder, cause->message);
  else
    g_propagate_error (error, g_steal_pointer (&cause));
  return path != NULL;
}

/* Blocks. A connection that works is kept, since whatever runs over it would have to start again. But the user
 * may have turned lingering on, and that is read only when connecting. */
static gboolean
check_engine (Check *check, GCancellable *cancellable, GError **error)
{
  if (check->runtime != NULL && !skerry_runtime_get_info (check->runtime)->ends_with_login &&
      skerry_runtime_ping (check->runtime, cancellable, NULL))
    return TRUE;

  g_clear_object (&check->runtime);
  check->runtime = skerry_runtime_connect_over (check->ssh, cancellable, error);
  return check->runtime != NULL;
}

/* Blocks. */
static gboolean
run_check (Check *check, GCancellable *cancellable, GError **error)
{
  if (!skerry_ssh_log_in (check->ssh, cancellable, error))
    return FALSE;
  if (!check_folder (check, cancellable, error))
    return FALSE;
  return !check->has_engine || check_engine (check, cancellable, error);
}

static void
check_in_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  Check *check = data;
  GError *error = NULL;

  if (run_check (check, cancellable, &error))
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, error);
}

static void
answer (gpointer task, gpointer data)
{
  SkerryServer *self = data;

  if (self->state == SKERRY_SERVER_ONLINE)
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_new_error (task, SKERRY_ERROR, SKERRY_ERROR_UNAVAILABLE, "%s",
                             self->detail ?: skerry_server_get_state_label (self));
}

static void
answer_waiting (SkerryServer *self)
{
  g_autoptr (GPtrArray) waiting = g_steal_pointer (&self->waiting);

  self->waiting = g_ptr_array_new_with_free_func (g_object_unref);
  g_ptr_array_foreach (waiting, answer, self);
}

static void
stop_checking (SkerryServer *self)
{
  g_cancellable_cancel (self->cancellable);
  g_clear_object (&self->cancellable);
  g_clear_handle_id (&self->retry_source, g_source_remove);
}

static gboolean
retry_cb (gpointer user_data)
{
  SkerryServer *self = user_data;

  self->retry_source = 0;
  start_check (self);
  return G_SOURCE_REMOVE;
}

static void
mark_broken (SkerryServer *self, const GError *error)
{
  gboolean refused = error->domain == SKERRY_SSH_ERROR && error->code != SKERRY_SSH_ERROR_UNREACHABLE;
  SkerryServerState state = refused && error->code == SKERRY_SSH_ERROR_KEY_MISSING    ? SKERRY_SERVER_KEY_MISSING
                            : refused && error->code == SKERRY_SSH_ERROR_KEY_REJECTED ? SKERRY_SERVER_KEY_REJECTED
                                                                                      : SKERRY_SERVER_UNREACHABLE;

  g_debug ("Server %s is not available: %s", self->settings->id, error->message);
  stop_checking (self);
  self->retry_seconds = refused ? REFUSED_RETRY_SECONDS : CLAMP (self->retry_seconds * 2, 1, MAX_RETRY_SECONDS);
  if (self->n_holds > 0)
    self->retry_source = g_timeout_add_seconds (self->retry_seconds, retry_cb, self);

  g_object_freeze_notify (G_OBJECT (self));
  set_checking (self, FALSE);
  set_state (self, state, error->message, skerry_ssh_error_get_command (error));
  if (self->engine != NULL)
    skerry_engine_set_remote (self->engine, self->settings->address, NULL, error->message);
  g_object_thaw_notify (G_OBJECT (self));
  answer_waiting (self);
}

static void
lose_connection (SkerryServer *self)
{
  g_autoptr (GError) error = NULL;

  skerry_ssh_fail_lost (self->ssh, &error);
  mark_broken (self, error);
}

static void
login_ended_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  if (g_subprocess_wait_finish (G_SUBPROCESS (source), result, NULL))
    lose_connection (user_data);
}

static void
come_online (SkerryServer *self, Check *check, GSubprocess *login)
{
  g_debug ("Server %s is online", self->settings->id);
  self->retry_seconds = 0;
  g_free (self->path);
  self->path = g_steal_pointer (&check->path);
  g_subprocess_wait_async (login, self->cancellable, login_ended_cb, self);

  g_object_freeze_notify (G_OBJECT (self));
  set_checking (self, FALSE);
  if (check->runtime != NULL && skerry_runtime_get_info (check->runtime)->ends_with_login)
    set_state (
        self, SKERRY_SERVER_ONLINE,
        _ ("Its engine stops every sandbox and job when Skerry disconnects. To keep them running, run this there:"),
        "loginctl enable-linger");
  else
    set_state (self, SKERRY_SERVER_ONLINE, NULL, NULL);
  if (self->engine != NULL)
    skerry_engine_set_remote (self->engine, self->settings->address, check->runtime, NULL);
  g_object_thaw_notify (G_OBJECT (self));
  answer_waiting (self);
}

static void
checked_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GError) error = NULL;

  if (!g_task_propagate_boolean (G_TASK (result), &error) && skerry_is_cancelled (error))
    return;

  g_autoptr (SkerryServer) self = g_object_ref (user_data);
  g_autoptr (GSubprocess) login = skerry_ssh_dup_login (self->ssh);
  Check *check = g_task_get_task_data (G_TASK (result));

  if (error != NULL)
    {
      /* The login worked but the engine did not. If the user now joins the group "docker", only a new login sees it. */
      if (check->path != NULL)
        skerry_ssh_log_out (self->ssh);
      mark_broken (self, error);
    }
  else if (login == NULL)
    lose_connection (self);
  else
    come_online (self, check, login);
}

static void
start_check (SkerryServer *self)
{
  if (self->checking || self->disconnected)
    return;

  stop_checking (self);
  self->cancellable = g_cancellable_new ();

  g_autoptr (GTask) task = g_task_new (NULL, self->cancellable, checked_cb, self);
  Check *check = g_new (Check, 1);

  *check = (Check){ g_object_ref (self->ssh), g_strdup (self->settings->folder), self->engine != NULL };
  if (check->has_engine)
    g_set_object (&check->runtime, skerry_engine_get_runtime (self->engine));
  g_task_set_task_data (task, check, (GDestroyNotify) check_free);
  skerry_task_run_in_thread (task, check_in_thread);
  set_checking (self, TRUE);
}

static void
remote_engine_looked_cb (SkerryServer *self)
{
  if (self->state == SKERRY_SERVER_ONLINE && skerry_engine_get_runtime (self->engine) == NULL)
    lose_connection (self);
}

static char *
explain_local_engine (SkerryEngine *engine)
{
  switch (skerry_engine_get_state (engine))
    {
    case SKERRY_ENGINE_NOT_INSTALLED:
      return g_strdup (_ ("This computer has no container engine. Install Docker or Podman."));
    case SKERRY_ENGINE_NOT_RUNNING:
      return g_strdup_printf (_ ("The container engine at %s does not answer. Start Docker or Podman."),
                              skerry_engine_get_address (engine));
    case SKERRY_ENGINE_PERMISSION_DENIED:
      return g_strdup_printf (
          _ ("You may not use the container engine at %s. Join the group “docker”, and log in again."),
          skerry_engine_get_address (engine));
    default:
      return g_strdup (skerry_engine_get_detail (engine));
    }
}

static void
local_engine_looked_cb (SkerryServer *self)
{
  g_autofree char *problem = explain_local_engine (self->engine);

  set_state (self, problem != NULL ? SKERRY_SERVER_UNREACHABLE : SKERRY_SERVER_ONLINE, problem, NULL);
  set_checking (self, FALSE);
  answer_waiting (self);
}

static void
follow_engine (SkerryServer *self)
{
  gboolean local = !skerry_server_is_remote (self);

  g_signal_connect_object (self->engine, "looked",
                           G_CALLBACK (local ? local_engine_looked_cb : remote_engine_looked_cb), self,
                           G_CONNECT_SWAPPED);
  if (!local)
    g_signal_connect_object (self->engine, "wanted", G_CALLBACK (start_check), self, G_CONNECT_SWAPPED);
  else if (skerry_engine_get_state (self->engine) == SKERRY_ENGINE_CONNECTING)
    set_checking (self, TRUE);
  else
    local_engine_looked_cb (self);
}

/* Forgets what the last check found, because the address or the folder has changed. */
static void
start_over (SkerryServer *self)
{
  SkerryRuntime *runtime = self->engine != NULL ? skerry_engine_get_runtime (self->engine) : NULL;

  stop_checking (self);
  self->retry_seconds = 0;
  g_clear_pointer (&self->path, g_free);
  set_checking (self, FALSE);
  set_state (self, SKERRY_SERVER_UNKNOWN, NULL, NULL);
  if (self->engine != NULL && (runtime == NULL || skerry_runtime_get_info (runtime)->ssh != self->ssh))
    skerry_engine_set_remote (self->engine, self->settings->address, NULL, NULL);
  if (self->n_holds > 0 || self->waiting->len > 0)
    start_check (self);
}

void
skerry_server_disconnect (SkerryServer *self)
{
  stop_checking (self);
  self->disconnected = TRUE;
  if (self->ssh != NULL)
    skerry_ssh_close (self->ssh);
  if (self->engine != NULL)
    g_signal_handlers_disconnect_by_data (self->engine, self);
}

void
skerry_server_retire (SkerryServer *self)
{
  g_autoptr (GError) error = NULL;

  skerry_fail (&error, SKERRY_ERROR_UNAVAILABLE, _ ("The server “%s” has been removed."), self->settings->name);
  mark_broken (self, error);
  skerry_server_disconnect (self);
}

void
skerry_server_hold (SkerryServer *self)
{
  if (self->n_holds++ == 0 && self->ssh != NULL && self->state != SKERRY_SERVER_ONLINE)
    start_check (self);
}

void
skerry_server_release (SkerryServer *self)
{
  g_return_if_fail (self->n_holds > 0);

  if (--self->n_holds == 0)
    g_clear_handle_id (&self->retry_source, g_source_remove);
}

static void
request_check (SkerryServer *self, gboolean trust_state, GCancellable *cancellable, GAsyncReadyCallback callback,
               gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (self, cancellable, callback, user_data);

  if (self->disconnected || (trust_state && self->state == SKERRY_SERVER_ONLINE))
    {
      answer (task, self);
      return;
    }

  g_ptr_array_add (self->waiting, g_steal_pointer (&task));
  if (self->ssh != NULL)
    start_check (self);
  else if (!self->checking)
    {
      set_checking (self, TRUE);
      skerry_engine_retry (self->engine);
    }
}

/* This computer's engine is followed all the time, so its state is never stale. */
void
skerry_server_check_async (SkerryServer *self, GCancellable *cancellable, GAsyncReadyCallback callback,
                           gpointer user_data)
{
  request_check (self, self->ssh == NULL, cancellable, callback, user_data);
}

void
skerry_server_ensure_async (SkerryServer *self, GCancellable *cancellable, GAsyncReadyCallback callback,
                            gpointer user_data)
{
  request_check (self, TRUE, cancellable, callback, user_data);
}

gboolean
skerry_server_check_finish (SkerryServer *self, GAsyncResult *result, GError **error)
{
  return g_task_propagate_boolean (G_TASK (result), error);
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
    start_over (self);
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
  self->settings->kind = skerry_server_kind_get_local ();
  self->settings->name = g_strdup (skerry_server_kind_get_title (self->settings->kind));
  self->locked = TRUE;
  self->engine = g_object_ref (engine);
  follow_engine (self);
  return self;
}

SkerryServer *
skerry_server_new (const SkerryServerSettings *settings, gboolean locked)
{
  SkerryServer *self = g_object_new (SKERRY_TYPE_SERVER, NULL);

  self->settings->id = g_strdup (settings->id);
  self->settings->kind = settings->kind;
  self->locked = locked;
  if (settings->kind->has_containers)
    {
      self->engine = skerry_engine_new_remote ();
      follow_engine (self);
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
  return self->state != SKERRY_SERVER_UNKNOWN && self->state != SKERRY_SERVER_ONLINE;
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

const SkerryServerSettings *
skerry_server_get_settings (SkerryServer *self)
{
  return self->settings;
}

const SkerryServerKind *
skerry_server_get_kind (SkerryServer *self)
{
  return self->settings->kind;
}

gboolean
skerry_server_is_remote (SkerryServer *self)
{
  return self->settings->kind->is_remote;
}

gboolean
skerry_server_has_containers (SkerryServer *self)
{
  return self->settings->kind->has_containers;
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

SkerryRuntime *
skerry_server_require_runtime (SkerryServer *self, GError **error)
{
  SkerryEngine *engine = skerry_server_get_engine (self);

  if (engine != NULL && skerry_engine_get_runtime (engine) != NULL)
    return skerry_engine_get_runtime (engine);
  if (skerry_server_is_remote (self) && skerry_server_is_broken (self))
    skerry_fail (error, SKERRY_ERROR_UNAVAILABLE, "%s", skerry_server_get_detail (self));
  else
    skerry_fail (error, SKERRY_ERROR_UNAVAILABLE, _ ("The container engine at %s is not available. Start it first."),
                 skerry_server_get_address (self) ?: "");
  return NULL;
}
