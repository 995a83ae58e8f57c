#include "memory-runtime.h"

#include "base/skerry-error.h"

struct _MemoryRuntime
{
  SkerryRuntime parent_instance;

  SkerryRuntimeInfo info;
  GTree *statuses; /* Of the main containers, by generation. */
  gboolean has_network;
  guint n_steps;
  guint failing_step;
};

G_DEFINE_FINAL_TYPE (MemoryRuntime, memory_runtime, SKERRY_TYPE_RUNTIME)

gboolean
memory_runtime_step (MemoryRuntime *self, GError **error)
{
  return ++self->n_steps != self->failing_step || skerry_fail (error, SKERRY_ERROR_FAILED, "As asked");
}

gboolean
memory_runtime_fail_at (MemoryRuntime *self, guint step)
{
  gboolean reached = self->failing_step > 0 && self->n_steps >= self->failing_step;

  self->n_steps = 0;
  self->failing_step = step;
  return reached;
}

char *
memory_runtime_describe (MemoryRuntime *self)
{
  GString *text = g_string_new (NULL);

  for (GTreeNode *node = g_tree_node_first (self->statuses); node != NULL; node = g_tree_node_next (node))
    g_string_append_printf (text, "%s:%s ", (char *) g_tree_node_key (node),
                            skerry_status_to_string (GPOINTER_TO_UINT (g_tree_node_value (node))));
  g_string_append (text, self->has_network ? "+network" : "");
  return g_strstrip (g_string_free (text, FALSE));
}

static void
set_status (MemoryRuntime *self, const char *generation, SkerryStatus status)
{
  g_tree_insert (self->statuses, g_strdup (generation), GUINT_TO_POINTER (status));
}

static const SkerryRuntimeInfo *
get_info (SkerryRuntime *runtime)
{
  return &MEMORY_RUNTIME (runtime)->info;
}

static SkerryGroup *
fetch_group (SkerryRuntime *runtime, SkerryGroupKey *key, GError **error)
{
  MemoryRuntime *self = MEMORY_RUNTIME (runtime);

  if (!memory_runtime_step (self, error))
    return NULL;

  SkerryGroup *group = skerry_group_new (key);

  for (GTreeNode *node = g_tree_node_first (self->statuses); node != NULL; node = g_tree_node_next (node))
    skerry_group_add (group, &(SkerryContainer){ .id = g_tree_node_key (node),
                                                 .generation = g_tree_node_key (node),
                                                 .status = GPOINTER_TO_UINT (g_tree_node_value (node)) });
  return group;
}

static gboolean
has_image (SkerryRuntime *runtime, const char *name, GCancellable *cancellable)
{
  return !g_str_equal (name, "gone");
}

/* A failure comes halfway, as it can on a real engine. */
static char *
create_group (SkerryRuntime *runtime, const SkerryGroupSpec *spec, GError **error)
{
  MemoryRuntime *self = MEMORY_RUNTIME (runtime);

  if (!has_image (runtime, spec->main->image, NULL))
    {
      skerry_fail (error, SKERRY_ERROR_NOT_FOUND, "No such image");
      return NULL;
    }
  self->has_network |= spec->has_network;
  set_status (self, spec->generation, SKERRY_STATUS_CREATED);
  return memory_runtime_step (self, error) ? g_strdup (spec->generation) : NULL;
}

static gboolean
start_group (SkerryRuntime *runtime, const SkerryGroup *group, const char *generation, SkerryStartFlags flags,
             GError **error)
{
  MemoryRuntime *self = MEMORY_RUNTIME (runtime);

  /* Two generations share their volumes, so they must never run together. */
  for (GTreeNode *node = g_tree_node_first (self->statuses); node != NULL; node = g_tree_node_next (node))
    g_assert_true (g_str_equal (g_tree_node_key (node), generation) ||
                   GPOINTER_TO_UINT (g_tree_node_value (node)) != SKERRY_STATUS_RUNNING);

  if (!memory_runtime_step (self, error))
    return FALSE;
  set_status (self, generation, SKERRY_STATUS_RUNNING);
  return TRUE;
}

static gboolean
stop_group (SkerryRuntime *runtime, const SkerryGroup *group, GError **error)
{
  for (guint i = 0; i < group->containers->len; i++)
    {
      const SkerryContainer *container = group->containers->pdata[i];

      if (skerry_container_is_up (container))
        set_status (MEMORY_RUNTIME (runtime), container->generation, SKERRY_STATUS_EXITED);
    }
  return memory_runtime_step (MEMORY_RUNTIME (runtime), error);
}

static gboolean
remove_containers (SkerryRuntime *runtime, const SkerryGroup *group, const char *kept, GError **error)
{
  if (!memory_runtime_step (MEMORY_RUNTIME (runtime), error))
    return FALSE;
  for (guint i = 0; i < group->containers->len; i++)
    {
      const SkerryContainer *container = group->containers->pdata[i];

      if (g_strcmp0 (container->generation, kept) != 0)
        g_tree_remove (MEMORY_RUNTIME (runtime)->statuses, container->generation);
    }
  return TRUE;
}

static gboolean
remove_network (SkerryRuntime *runtime, const SkerryGroupKey *key, GError **error)
{
  if (!memory_runtime_step (MEMORY_RUNTIME (runtime), error))
    return FALSE;
  MEMORY_RUNTIME (runtime)->has_network = FALSE;
  return TRUE;
}

static void
memory_runtime_finalize (GObject *object)
{
  g_tree_unref (MEMORY_RUNTIME (object)->statuses);
  G_OBJECT_CLASS (memory_runtime_parent_class)->finalize (object);
}

static void
memory_runtime_class_init (MemoryRuntimeClass *klass)
{
  SkerryRuntimeClass *runtime_class = SKERRY_RUNTIME_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = memory_runtime_finalize;
  runtime_class->get_info = get_info;
  runtime_class->fetch_group = fetch_group;
  runtime_class->has_image = has_image;
  runtime_class->create_group = create_group;
  runtime_class->start_group = start_group;
  runtime_class->stop_group = stop_group;
  runtime_class->remove_containers = remove_containers;
  runtime_class->remove_network = remove_network;
}

static int
compare_generations (gconstpointer a, gconstpointer b, gpointer user_data)
{
  return g_strcmp0 (a, b);
}

static void
memory_runtime_init (MemoryRuntime *self)
{
  self->statuses = g_tree_new_full (compare_generations, NULL, g_free, NULL);
}

MemoryRuntime *
memory_runtime_new (SkerryRuntimeFeatures features)
{
  MemoryRuntime *self = g_object_new (MEMORY_TYPE_RUNTIME, NULL);

  self->info = (SkerryRuntimeInfo){ .product = "Memory", .features = features };
  return self;
}
