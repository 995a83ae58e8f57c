#include "commands/skerry-profile-guard.h"

#include "base/skerry-json.h"
#include "base/skerry-thread.h"
#include "container/skerry-package-probe.h"
#include "gateway/guard/skerry-guard-log.h"

/* The allowed hosts as they were last applied. */
#define RECORD_KIND "profile-hosts"
/* The key of a guard's Image. */
#define IMAGE_KEY "skerry-profile-image"

/* Whose package sources a guard allows. It never changes, so a worker may read it. */
typedef struct
{
  SkerryRuntime *runtime;
  char *name;
} Image;

static void
image_clear (gpointer data)
{
  Image *image = data;

  g_object_unref (image->runtime);
  g_free (image->name);
}

static void
image_unref (gpointer image)
{
  g_rc_box_release_full (image, image_clear);
}

static void
probe_in_thread (GTask *task, gpointer guard, gpointer data, GCancellable *cancellable)
{
  const Image *image = data;
  GError *error = NULL;
  GStrv sources = skerry_package_probe_run (image->runtime, image->name, cancellable, &error);

  skerry_task_return (task, sources, (GDestroyNotify) g_strfreev, error);
}

static void probe (SkerryGuard *guard);

static void
probed_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  SkerryGuard *guard = SKERRY_GUARD (source);
  const Image *image = g_task_get_task_data (G_TASK (result));
  g_autoptr (GError) error = NULL;
  g_auto (GStrv) sources = g_task_propagate_pointer (G_TASK (result), &error);

  if (image != g_object_get_data (source, IMAGE_KEY))
    {
      probe (guard);
      return;
    }

  skerry_guard_set_package_sources (guard, (const char *const *) sources);
  if (error == NULL)
    return;

  /* The engine may have been at fault, so the next connection asks again. */
  g_debug ("The image %s names no package sources: %s", image->name, error->message);
  skerry_guard_defer_package_sources (guard);
}

static void
probe (SkerryGuard *guard)
{
  g_autoptr (GTask) task = g_task_new (guard, NULL, probed_cb, NULL);

  g_task_set_task_data (task, g_rc_box_acquire (g_object_get_data (G_OBJECT (guard), IMAGE_KEY)), image_unref);
  skerry_task_run_long_in_thread (task, probe_in_thread);
}

void
skerry_profile_guard_follow_image (SkerryGuard *guard, SkerryRuntime *runtime, const char *image)
{
  const Image *known = g_object_get_data (G_OBJECT (guard), IMAGE_KEY);
  Image *followed;

  if (known != NULL && known->runtime == runtime && g_str_equal (known->name, image))
    return;
  if (known == NULL)
    g_signal_connect (guard, "sources-wanted", G_CALLBACK (probe), NULL);

  followed = g_rc_box_new (Image);
  *followed = (Image){ g_object_ref (runtime), g_strdup (image) };
  g_object_set_data_full (G_OBJECT (guard), IMAGE_KEY, followed, image_unref);
  skerry_guard_defer_package_sources (guard);
}

/* Host rules are stored by scope. No sandbox's ID has a colon, so this cannot collide with a sandbox's scope. */
static char *
dup_scope (const char *profile)
{
  return g_strconcat ("profile:", profile, NULL);
}

SkerryGuard *
skerry_profile_guard_new (SkerryStore *store, const char *profile, SkerryHostRules *shared_rules)
{
  g_autofree char *scope = dup_scope (profile);
  g_autoptr (SkerryHostRules) rules = skerry_host_rules_new (store, scope, NULL);
  SkerryGuard *guard = skerry_guard_new (rules, shared_rules);

  skerry_guard_log_keep (guard, store, scope, NULL);
  return guard;
}

void
skerry_profile_guard_update (SkerryGuard *guard, SkerryStore *store, const SkerryProfileSnapshot *profile)
{
  SkerryHostRules *rules = skerry_guard_get_own_rules (guard);
  g_autofree char *scope = dup_scope (profile->id);
  g_autoptr (JsonObject) stored = skerry_store_dup (store, RECORD_KIND, scope);
  g_auto (GStrv) applied = skerry_json_dup_strv (stored, "allowed");
  const char *const *before = (const char *const *) applied;
  const char *const *now = (const char *const *) profile->allowed_hosts;

  if (g_strv_equal (before, now))
    return;

  for (guint i = 0; before[i] != NULL; i++)
    if (!g_strv_contains (now, before[i]))
      skerry_host_rules_remove (rules, before[i]);
  for (guint i = 0; now[i] != NULL; i++)
    if (!g_strv_contains (before, now[i]))
      skerry_host_rules_set (rules, now[i], TRUE);

  g_autoptr (JsonObject) record = skerry_json_new ("allowed", skerry_json_strv (now), NULL);

  skerry_store_put_async (store, RECORD_KIND, scope, record, NULL, NULL);
}

void
skerry_profile_guard_forget (SkerryGuard *guard, SkerryStore *store, const char *profile)
{
  SkerryHostRules *rules = skerry_guard_get_own_rules (guard);
  g_autofree char *scope = dup_scope (profile);

  while (g_list_model_get_n_items (G_LIST_MODEL (rules)) > 0)
    {
      g_autoptr (SkerryHostRule) rule = g_list_model_get_item (G_LIST_MODEL (rules), 0);

      skerry_host_rules_remove (rules, skerry_host_rule_get_pattern (rule));
    }
  skerry_guard_log_erase (guard);
  skerry_store_put_async (store, SKERRY_NOTIFIED_KIND, scope, NULL, NULL, NULL);
  skerry_store_put_async (store, RECORD_KIND, scope, NULL, NULL, NULL);
}
