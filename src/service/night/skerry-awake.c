#include "config.h"

#include "service/night/skerry-awake.h"

#include <glib/gi18n.h>

#include "base/skerry-thread.h"
#include "service/night/skerry-command-activity.h"
#include "service/night/skerry-suspend-lock.h"

/* A desktop that has long been idle suspends as soon as the last lock goes, so one outlasts the gap between two steps
 * of a script. Plasma also takes five seconds to heed a new one. */
#define LINGER_MS 6000
/* How often the time limits are looked at while there is work. */
#define REVIEW_SECONDS 300
/* How long a turn that will go on by itself is waited for. Providers count their limits in up to five hours. */
#define PROVIDER_SPAN (6 * G_TIME_SPAN_HOUR)
#define NETWORK_SPAN G_TIME_SPAN_HOUR
/* Waits that are closer than this are one outage, so that retries do not renew the span. */
#define OUTAGE_GAP (15 * G_TIME_SPAN_MINUTE)
/* The key of a sandbox's Outage. */
#define OUTAGE_KEY "skerry-outage"

typedef struct
{
  gint64 began;
  gint64 last_seen;
} Outage;

struct _SkerryAwake
{
  GObject parent_instance;

  SkerryProfiles *profiles;
  SkerrySandboxes *sandboxes;
  SkerryCommandRunner *commands;
  SkerryCommandActivity *activity;

  GCancellable *closed;
  const char *reason; /* Of the lock. */
  SkerrySuspendLock *lock;
  SkerrySuspendLock *lingering;
  gboolean taking;
  gboolean has_outage;
  guint update_source;
  guint review_source;
  guint linger_source;
};

G_DEFINE_FINAL_TYPE (SkerryAwake, skerry_awake, G_TYPE_OBJECT)

static void queue_update (SkerryAwake *self);

static void
follow (SkerryAwake *self, gpointer object, const char *signal)
{
  if (object != NULL && g_signal_handler_find (object, G_SIGNAL_MATCH_DATA, 0, 0, NULL, NULL, self) == 0)
    g_signal_connect_object (object, signal, G_CALLBACK (queue_update), self, G_CONNECT_SWAPPED);
}

/* Whether a turn works. Otherwise @wait is what one that will go on by itself waits for. Each session is looked at,
 * since one may work while another waits for the user. A connection waits for a host for only seconds, so that is work.
 */
static gboolean
find_work (SkerrySandbox *sandbox, SkerryWait *wait)
{
  SkerryAgent *agent = skerry_sandbox_get_agent (sandbox);

  if (agent == NULL || skerry_sandbox_get_status (sandbox) != SKERRY_STATUS_RUNNING ||
      skerry_budget_get_waiting (skerry_sandbox_get_budget (sandbox)))
    return FALSE;

  SkerryChatState *state = skerry_agent_get_state (agent);
  GListModel *sessions = skerry_chat_state_get_sessions (state);

  for (guint i = 0; i < g_list_model_get_n_items (sessions); i++)
    {
      g_autoptr (SkerryChatSession) session = g_list_model_get_item (sessions, i);
      SkerryWait reason = skerry_chat_session_get_wait (session).reason;

      if (skerry_wait_ends_by_itself (reason))
        *wait = MAX (*wait, reason);
      else if (skerry_agent_get_busy (agent) && skerry_chat_session_get_in_turn (session) &&
               !skerry_chat_state_is_waiting (state, session))
        return TRUE;
    }
  return FALSE;
}

/* Whether a turn works, or will go on by itself and has not waited for too long. */
static gboolean
has_turn (SkerrySandbox *sandbox)
{
  SkerryWait wait = SKERRY_WAIT_NONE;
  gboolean works = find_work (sandbox, &wait);
  Outage *outage = g_object_get_data (G_OBJECT (sandbox), OUTAGE_KEY);
  gint64 now = g_get_monotonic_time ();

  if (works || wait == SKERRY_WAIT_NONE)
    return works;
  if (outage == NULL || now - outage->last_seen > OUTAGE_GAP)
    {
      outage = g_memdup2 (&(Outage){ now }, sizeof (Outage));
      g_object_set_data_full (G_OBJECT (sandbox), OUTAGE_KEY, outage, g_free);
    }
  outage->last_seen = now;
  return now - outage->began < (wait == SKERRY_WAIT_NETWORK ? NETWORK_SPAN : PROVIDER_SPAN);
}

/* It also follows what it has looked at. Returns NULL if nothing needs this computer. */
static const char *
find_reason (SkerryAwake *self)
{
  gboolean turn = FALSE;
  gboolean build = skerry_sandboxes_get_busy (self->sandboxes);
  gboolean command = skerry_command_activity_review (self->activity);

  self->has_outage = FALSE;
  for (guint i = 0; i < g_list_model_get_n_items (G_LIST_MODEL (self->sandboxes)); i++)
    {
      g_autoptr (SkerrySandbox) sandbox = g_list_model_get_item (G_LIST_MODEL (self->sandboxes), i);
      SkerryAgent *agent = skerry_sandbox_get_agent (sandbox);

      follow (self, sandbox, "notify");
      follow (self, skerry_sandbox_get_budget (sandbox), "notify::waiting");
      follow (self, agent, "notify");
      follow (self, agent != NULL ? skerry_agent_get_state (agent) : NULL, "changed");
      turn |= has_turn (sandbox);
      self->has_outage |= skerry_wait_ends_by_itself (skerry_sandbox_get_waiting (sandbox));
      build |= skerry_sandbox_get_operation (sandbox) != SKERRY_OPERATION_NONE;
    }
  for (guint i = 0; i < g_list_model_get_n_items (G_LIST_MODEL (self->profiles)); i++)
    {
      g_autoptr (SkerryProfile) profile = g_list_model_get_item (G_LIST_MODEL (self->profiles), i);
      SkerryProfileImage *image = skerry_command_runner_get_image (self->commands, skerry_profile_get_id (profile));

      follow (self, image, "notify::state");
      build |= skerry_profile_image_get_state (image) == SKERRY_IMAGE_PREPARING;
    }

  if (turn)
    return _ ("An agent is working");
  if (build)
    return _ ("A sandbox is being prepared");
  return command ? _ ("A command is running in a sandbox") : NULL;
}

static void
lingered_cb (gpointer data)
{
  SkerryAwake *self = data;

  self->linger_source = 0;
  g_clear_object (&self->lingering);
  queue_update (self);
}

static void
retire_lock (SkerryAwake *self)
{
  if (self->lock == NULL)
    return;
  g_clear_object (&self->lingering);
  g_clear_handle_id (&self->linger_source, g_source_remove);
  self->lingering = g_steal_pointer (&self->lock);
  self->linger_source = g_timeout_add_once (LINGER_MS, lingered_cb, self);
}

static void
take_in_thread (GTask *task, gpointer source, gpointer reason, GCancellable *cancellable)
{
  g_task_return_pointer (task, skerry_suspend_lock_new (reason, cancellable), g_object_unref);
}

static void
taken_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  SkerrySuspendLock *lock = g_task_propagate_pointer (G_TASK (result), NULL);
  SkerryAwake *self = user_data;

  if (lock == NULL)
    return;
  retire_lock (self);
  self->lock = lock;
  self->taking = FALSE;
  queue_update (self);
}

static void
review_cb (gpointer data)
{
  SkerryAwake *self = data;

  self->review_source = 0;
  queue_update (self);
}

static void
update_cb (gpointer data)
{
  SkerryAwake *self = data;
  const char *reason = find_reason (self);

  self->update_source = 0;
  if (self->review_source == 0 &&
      (reason != NULL || self->has_outage || skerry_command_activity_has_any (self->activity)))
    self->review_source = g_timeout_add_once (REVIEW_SECONDS * 1000, review_cb, self);
  if (self->taking)
    return;

  if (reason == NULL)
    retire_lock (self);
  else if (self->lock == NULL && self->lingering != NULL && reason == self->reason)
    self->lock = g_steal_pointer (&self->lingering);
  else if (self->lock == NULL || (reason != self->reason && self->lingering == NULL))
    {
      g_autoptr (GTask) task = g_task_new (NULL, self->closed, taken_cb, self);

      self->taking = TRUE;
      self->reason = reason;
      g_task_set_task_data (task, (gpointer) reason, NULL);
      skerry_task_run_in_thread (task, take_in_thread);
    }
}

static void
queue_update (SkerryAwake *self)
{
  if (self->update_source == 0 && !g_cancellable_is_cancelled (self->closed))
    self->update_source = skerry_call_soon (update_cb, self);
}

void
skerry_awake_close (SkerryAwake *self)
{
  g_cancellable_cancel (self->closed);
  g_clear_handle_id (&self->update_source, g_source_remove);
  g_clear_handle_id (&self->review_source, g_source_remove);
  g_clear_handle_id (&self->linger_source, g_source_remove);
  g_clear_object (&self->activity);
  g_clear_object (&self->lock);
  g_clear_object (&self->lingering);
}

static void
skerry_awake_finalize (GObject *object)
{
  SkerryAwake *self = SKERRY_AWAKE (object);

  skerry_awake_close (self);
  g_object_unref (self->closed);
  g_object_unref (self->commands);
  g_object_unref (self->sandboxes);
  g_object_unref (self->profiles);
  G_OBJECT_CLASS (skerry_awake_parent_class)->finalize (object);
}

static void
skerry_awake_class_init (SkerryAwakeClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_awake_finalize;
}

static void
skerry_awake_init (SkerryAwake *self)
{
  self->closed = g_cancellable_new ();
}

SkerryAwake *
skerry_awake_new (SkerryProfiles *profiles, SkerrySandboxes *sandboxes, SkerryCommandRunner *commands)
{
  SkerryAwake *self = g_object_new (SKERRY_TYPE_AWAKE, NULL);

  self->profiles = g_object_ref (profiles);
  self->sandboxes = g_object_ref (sandboxes);
  self->commands = g_object_ref (commands);
  self->activity = skerry_command_activity_new (sandboxes, commands);
  g_signal_connect_object (self->activity, "changed", G_CALLBACK (queue_update), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (profiles, "items-changed", G_CALLBACK (queue_update), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (sandboxes, "items-changed", G_CALLBACK (queue_update), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (sandboxes, "notify::busy", G_CALLBACK (queue_update), self, G_CONNECT_SWAPPED);
  queue_update (self);
  return self;
}
