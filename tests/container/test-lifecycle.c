/* The lifecycle's order of steps, on a runtime in memory, since no real engine fails at each step on request. */

#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "container/skerry-image-info.h"
#include "container/skerry-lifecycle.h"
#include "environment/services/skerry-sidecar.h"
#include "memory-runtime.h"

typedef struct
{
  MemoryRuntime *runtime;
  SkerryLifecycle lifecycle;
  gboolean suitable;
  const char *next; /* The generation that is made. "2" has a network. */
  const char *committed;
  GCancellable *cancel_at_start;
  int image_losses; /* How often the image is gone by the time that a container is made. */
} Sandbox;

static const SkerryGeneration first = { "1" };

static gboolean
check (gpointer owner, const SkerryContainer *main_container, gboolean *suitable, GError **error)
{
  *suitable = ((Sandbox *) owner)->suitable;
  return TRUE;
}

static gboolean
prepare (gpointer owner, GError **error)
{
  return memory_runtime_step (((Sandbox *) owner)->runtime, error);
}

static SkerryGroupSpec *
describe (gpointer owner, GError **error)
{
  Sandbox *self = owner;

  if (!memory_runtime_step (self->runtime, error))
    return NULL;

  SkerryGroupSpec *spec =
      skerry_group_spec_new (self->lifecycle.key, self->next, self->image_losses-- > 0 ? "gone" : "image");

  spec->name = g_strdup ("name");
  spec->main->command = g_strsplit ("true", " ", -1);
  spec->limits.memory = 1;
  spec->has_network = g_str_equal (self->next, "2");
  return spec;
}

static gboolean
put_first_files (gpointer owner, const char *container, GError **error)
{
  return memory_runtime_step (((Sandbox *) owner)->runtime, error);
}

static gboolean
put_start_files (gpointer owner, const SkerryContainer *main_container, GError **error)
{
  g_cancellable_cancel (((Sandbox *) owner)->cancel_at_start);
  return memory_runtime_step (((Sandbox *) owner)->runtime, error);
}

static gboolean
commit (gpointer owner, GError **error)
{
  Sandbox *self = owner;

  if (!memory_runtime_step (self->runtime, error))
    return FALSE;
  self->committed = self->next;
  return TRUE;
}

static void
sandbox_init (Sandbox *self, SkerryRuntimeFeatures features)
{
  static const SkerryLifecycleHooks hooks = { check, prepare, describe, put_first_files, put_start_files, commit };

  *self = (Sandbox){ memory_runtime_new (features), .next = "1" };
  self->lifecycle = (SkerryLifecycle){ SKERRY_RUNTIME (self->runtime), skerry_group_key_new (SKERRY_GROUP_AGENT, "id"),
                                       &hooks, self };
}

static void
sandbox_clear (Sandbox *self)
{
  skerry_group_key_unref (self->lifecycle.key);
  g_assert_finalize_object (self->runtime);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Sandbox, sandbox_clear)

static void
assert_has (Sandbox *self, const char *expected)
{
  g_autofree char *found = memory_runtime_describe (self->runtime);

  g_assert_cmpstr (found, ==, expected);
}

static void
sandbox_init_running (Sandbox *self)
{
  sandbox_init (self, SKERRY_RUNTIME_ALL_FEATURES);
  g_assert_true (skerry_lifecycle_replace (&self->lifecycle, NULL, SKERRY_REPLACE_AND_START, NULL));
  assert_has (self, "1:running");
  self->next = "2";
}

static gboolean
ensure (Sandbox *self, const SkerryGeneration *current, GError **error)
{
  g_autoptr (SkerryGroup) group = skerry_runtime_fetch_group (self->lifecycle.runtime, self->lifecycle.key, NULL);

  return skerry_lifecycle_ensure (&self->lifecycle, group, current, error);
}

static void
test_a_failure_at_any_step_leaves_one_generation (void)
{
  guint n_taken_back = 0;

  for (guint step = 1;; step++)
    {
      g_auto (Sandbox) sandbox = { 0 };
      g_autoptr (GError) error = NULL;

      sandbox_init_running (&sandbox);
      memory_runtime_fail_at (sandbox.runtime, step);

      gboolean replaced = skerry_lifecycle_replace (&sandbox.lifecycle, &first, SKERRY_REPLACE_IN_PLACE, &error);
      gboolean had_failure = memory_runtime_fail_at (sandbox.runtime, 0);

      g_assert_cmpstr (sandbox.committed, ==, replaced ? "2" : "1");
      g_assert_cmpint (error == NULL, ==, replaced);
      n_taken_back += !replaced;

      /* A failure after the switch leaves the old container for the next repair. */
      if (replaced && had_failure)
        g_assert_true (skerry_lifecycle_remove_leftovers (&sandbox.lifecycle, &(SkerryGeneration){ "2", TRUE }, NULL));
      assert_has (&sandbox, replaced ? "2:running +network" : "1:running");
      if (!had_failure)
        break;
    }
  g_assert_cmpuint (n_taken_back, ==, 10);
}

static void
test_a_late_cancellation_is_taken_back (void)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GError) error = NULL;
  g_auto (Sandbox) sandbox = { 0 };

  sandbox_init_running (&sandbox);
  sandbox.lifecycle.cancellable = sandbox.cancel_at_start = cancellable;
  g_assert_false (skerry_lifecycle_replace (&sandbox.lifecycle, &first, SKERRY_REPLACE_IN_PLACE, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  assert_has (&sandbox, "1:running");
}

static void
test_a_stopped_sandbox_stays_stopped (void)
{
  g_auto (Sandbox) sandbox = { 0 };

  sandbox_init_running (&sandbox);
  g_assert_true (skerry_lifecycle_stop (&sandbox.lifecycle, NULL));
  g_assert_true (skerry_lifecycle_replace (&sandbox.lifecycle, &first, SKERRY_REPLACE_IN_PLACE, NULL));
  assert_has (&sandbox, "2:created +network");
}

static void
test_ensure_replaces_only_what_is_unsuitable_or_incomplete (void)
{
  g_auto (Sandbox) sandbox = { 0 };

  sandbox_init_running (&sandbox);
  g_assert_true (skerry_lifecycle_stop (&sandbox.lifecycle, NULL));
  sandbox.suitable = TRUE;
  g_assert_true (ensure (&sandbox, &first, NULL));
  assert_has (&sandbox, "1:running");

  g_autoptr (GPtrArray) services = skerry_sidecar_list_new ();

  g_ptr_array_add (services, skerry_sidecar_new ("redis", "redis:8"));
  g_assert_true (ensure (&sandbox, &(SkerryGeneration){ "1", .services = services }, NULL));
  assert_has (&sandbox, "2:running +network");

  sandbox.suitable = FALSE;
  sandbox.next = "3";
  g_assert_true (ensure (&sandbox, &(SkerryGeneration){ "2", TRUE }, NULL));
  assert_has (&sandbox, "3:running");
}

static void
test_an_unsuitable_container_is_not_started_again (void)
{
  g_auto (Sandbox) sandbox = { 0 };

  sandbox_init_running (&sandbox);
  /* The steps are: ensure()'s own fetch, prepare, fetch, stop and describe. */
  memory_runtime_fail_at (sandbox.runtime, 5);
  g_assert_false (ensure (&sandbox, &first, NULL));
  assert_has (&sandbox, "1:exited");
}

static void
test_a_runtime_refuses_what_it_cannot_do (void)
{
  g_autoptr (GError) error = NULL;
  g_auto (Sandbox) sandbox = { 0 };

  sandbox_init (&sandbox, SKERRY_RUNTIME_ALL_FEATURES & ~SKERRY_RUNTIME_CUTS_NETWORK);
  g_assert_false (ensure (&sandbox, NULL, &error));
  g_assert_error (error, SKERRY_ERROR, SKERRY_ERROR_INVALID);
  g_assert_cmpstr (error->message, ==, "Memory: A sandbox cannot be kept off the network there.");
  assert_has (&sandbox, "");

  sandbox.next = "2";
  g_assert_true (ensure (&sandbox, NULL, NULL));
  assert_has (&sandbox, "2:running +network");
}

static void
test_a_lost_image_is_asked_for_once_more (void)
{
  g_auto (Sandbox) sandbox;
  g_autoptr (GError) error = NULL;

  sandbox_init_running (&sandbox);
  sandbox.image_losses = 2;
  g_assert_false (skerry_lifecycle_replace (&sandbox.lifecycle, &first, SKERRY_REPLACE_IN_PLACE, &error));
  g_assert_error (error, SKERRY_ERROR, SKERRY_ERROR_NOT_FOUND);
  assert_has (&sandbox, "1:running");

  sandbox.image_losses = 1;
  g_assert_true (skerry_lifecycle_replace (&sandbox.lifecycle, &first, SKERRY_REPLACE_IN_PLACE, NULL));
  assert_has (&sandbox, "2:running +network");
}

static void
test_an_image_cannot_pass_for_a_sandbox (void)
{
  const struct
  {
    const char *config;
    gboolean is_usable;
  } cases[] = {
    { "{\"Labels\": null}", TRUE },
    { "{\"Labels\": {\"io.github.skerryvore\": \"sandobox.id\"}}", TRUE },
    { "{\"Labels\": {\"maintainer\": \"\", \"sandobox.manager\": \"true\"}}", FALSE },
    { "{\"Labels\": {\"io.github.skerry.command.plan\": \"\"}}", FALSE },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (JsonObject) config = skerry_json_parse_object (cases[i].config, -1, NULL);

      g_assert_cmpint (skerry_image_check_labels ("image", config, NULL), ==, cases[i].is_usable);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/lifecycle/failure-at-any-step", test_a_failure_at_any_step_leaves_one_generation);
  g_test_add_func ("/lifecycle/late-cancellation", test_a_late_cancellation_is_taken_back);
  g_test_add_func ("/lifecycle/stopped-stays-stopped", test_a_stopped_sandbox_stays_stopped);
  g_test_add_func ("/lifecycle/ensure", test_ensure_replaces_only_what_is_unsuitable_or_incomplete);
  g_test_add_func ("/lifecycle/unsuitable-stays-stopped", test_an_unsuitable_container_is_not_started_again);
  g_test_add_func ("/lifecycle/missing-feature", test_a_runtime_refuses_what_it_cannot_do);
  g_test_add_func ("/lifecycle/lost-image", test_a_lost_image_is_asked_for_once_more);
  g_test_add_func ("/lifecycle/image-labels", test_an_image_cannot_pass_for_a_sandbox);
  return g_test_run ();
}
