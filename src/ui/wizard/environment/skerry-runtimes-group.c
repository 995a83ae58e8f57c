#include "config.h"

#include "ui/wizard/environment/skerry-runtimes-group.h"

#include <glib/gi18n.h>

#include "environment/skerry-version-check.h"
#include "ui/common/skerry-core.h"
#include "ui/wizard/environment/skerry-catalog-chooser.h"
#include "ui/wizard/environment/skerry-rows.h"
#include "ui/wizard/environment/skerry-version-row.h"

#define TYPING_PAUSE_MS 700

struct _SkerryRuntimesGroup
{
  AdwPreferencesGroup parent_instance;

  GtkWidget *others_row;
  GtkWidget *choose_button;

  SkerryEnvironment *environment;
  GHashTable *asked;
  GHashTable *sources;
  GPtrArray *rows; /* SkerryVersionRow */
  char *server;
  guint pause;
  GCancellable *asking;
};

G_DEFINE_FINAL_TYPE (SkerryRuntimesGroup, skerry_runtimes_group, ADW_TYPE_PREFERENCES_GROUP)

static void
answered_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GPtrArray) answers = skerry_version_check_finish (result, NULL);
  SkerryRuntimesGroup *self = user_data;

  /* It fails only when it is cancelled, and then the group may be gone. */
  if (answers == NULL)
    return;

  for (guint i = 0; i < answers->len; i++)
    for (guint j = 0; j < self->rows->len; j++)
      {
        const SkerryVersionAnswer *answer = answers->pdata[i];

        if (g_str_equal (answer->id, skerry_version_row_get_id (self->rows->pdata[j])))
          skerry_version_row_set_answer (self->rows->pdata[j], answer->message, answer->found == NULL);
      }
}

static void
stop_asking (SkerryRuntimesGroup *self)
{
  g_clear_handle_id (&self->pause, g_source_remove);
  g_cancellable_cancel (self->asking);
  g_clear_object (&self->asking);
}

/* Without an answer here, Create asks before it builds. */
static void
paused_cb (gpointer data)
{
  SkerryRuntimesGroup *self = data;
  SkerryServer *server = skerry_servers_find (skerry_get_servers (), self->server, NULL);
  SkerryEngine *engine = server != NULL ? skerry_server_get_engine (server) : NULL;
  SkerryRuntime *runtime = engine != NULL ? skerry_engine_get_runtime (engine) : NULL;
  g_autoptr (SkerryEnvironment) tidied = skerry_environment_copy (self->environment);

  self->pause = 0;
  if (runtime == NULL || !skerry_environment_check_versions (tidied, NULL) || g_hash_table_size (tidied->versions) == 0)
    return;
  self->asking = g_cancellable_new ();
  skerry_version_check_async (runtime, tidied, self->asking, answered_cb, self);
}

static void
ask_soon (SkerryRuntimesGroup *self)
{
  stop_asking (self);
  if (self->environment != NULL)
    self->pause = g_timeout_add_once (TYPING_PAUSE_MS, paused_cb, self);
}

static void update (SkerryRuntimesGroup *self);

/* The tools that need a runtime go with it, since they would bring it back. */
static void
removed_cb (SkerryRuntimesGroup *self, SkerryVersionRow *row)
{
  gsize count;
  const SkerryTechnology *catalog = skerry_catalog_list (&count);

  for (gsize i = 0; i < count; i++)
    if (g_strcmp0 (catalog[i].runtime, skerry_version_row_get_id (row)) == 0)
      skerry_environment_set_technology (self->environment, catalog[i].id, FALSE);
  gtk_widget_grab_focus (self->choose_button);
  update (self);
}

static void
add_row (SkerryRuntimesGroup *self, const SkerryTechnology *technology)
{
  SkerryVersionRow *row = skerry_version_row_new (technology, self->environment);
  const char *version = self->asked != NULL ? g_hash_table_lookup (self->asked, technology->id) : NULL;

  if (version != NULL && self->sources != NULL)
    skerry_version_row_set_source (row, g_hash_table_lookup (self->sources, technology->id), version);
  g_signal_connect_object (row, "changed", G_CALLBACK (ask_soon), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (row, "removed", G_CALLBACK (removed_cb), self, G_CONNECT_SWAPPED);
  skerry_insert_row_before (self->others_row, row);
  g_ptr_array_add (self->rows, row);
}

/* Node.js is in every sandbox, so it says something of the project only if that asks for a version. */
static gboolean
comes_last (SkerryRuntimesGroup *self, const SkerryTechnology *technology)
{
  return technology->always && !g_hash_table_contains (self->environment->versions, technology->id);
}

static void
update (SkerryRuntimesGroup *self)
{
  g_autoptr (GString) others = g_string_new (NULL);
  g_autoptr (GPtrArray) last = g_ptr_array_new ();

  g_ptr_array_set_size (self->rows, 0);
  skerry_remove_rows_before (self->others_row);
  for (char **id = self->environment->technologies; *id != NULL; id++)
    {
      const SkerryTechnology *technology = skerry_catalog_find (*id);

      if (technology == NULL || technology->kind == SKERRY_TECHNOLOGY_SERVICE)
        continue;
      if (technology->default_version == NULL)
        g_string_append_printf (others, "%s%s", others->len > 0 ? ", " : "", technology->title);
      else if (comes_last (self, technology))
        g_ptr_array_add (last, (gpointer) technology);
      else
        add_row (self, technology);
    }
  for (guint i = 0; i < last->len; i++)
    add_row (self, last->pdata[i]);
  adw_action_row_set_subtitle (ADW_ACTION_ROW (self->others_row), others->str);
  ask_soon (self);
}

static void
toggled_cb (SkerryRuntimesGroup *self, const char *id, gboolean wanted)
{
  if (self->environment == NULL)
    return;
  skerry_environment_set_technology (self->environment, id, wanted);
  update (self);
}

static void
choose_clicked_cb (SkerryRuntimesGroup *self)
{
  g_signal_connect_object (skerry_catalog_chooser_present (GTK_WIDGET (self), self->environment), "toggled",
                           G_CALLBACK (toggled_cb), self, G_CONNECT_SWAPPED);
}

static void
skerry_runtimes_group_dispose (GObject *object)
{
  SkerryRuntimesGroup *self = SKERRY_RUNTIMES_GROUP (object);

  stop_asking (self);
  self->environment = NULL;
  g_clear_pointer (&self->asked, g_hash_table_unref);
  g_clear_pointer (&self->sources, g_hash_table_unref);
  g_clear_pointer (&self->rows, g_ptr_array_unref);
  g_clear_pointer (&self->server, g_free);

  G_OBJECT_CLASS (skerry_runtimes_group_parent_class)->dispose (object);
}

static void
skerry_runtimes_group_class_init (SkerryRuntimesGroupClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = skerry_runtimes_group_dispose;

  g_type_ensure (SKERRY_TYPE_CONTROL_ROW);
  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-runtimes-group.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerryRuntimesGroup, others_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryRuntimesGroup, choose_button);
  gtk_widget_class_bind_template_callback (widget_class, choose_clicked_cb);
}

static void
skerry_runtimes_group_init (SkerryRuntimesGroup *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  self->rows = g_ptr_array_new ();
  self->server = g_strdup (SKERRY_SERVER_LOCAL_ID);
}

static void
set_table (GHashTable **table, GHashTable *value)
{
  g_autoptr (GHashTable) old = *table;

  *table = value != NULL ? g_hash_table_ref (value) : NULL;
}

void
skerry_runtimes_group_show (SkerryRuntimesGroup *self, SkerryEnvironment *environment, GHashTable *asked,
                            GHashTable *sources)
{
  self->environment = environment;
  set_table (&self->asked, asked);
  set_table (&self->sources, sources);
  update (self);
}

void
skerry_runtimes_group_set_server (SkerryRuntimesGroup *self, const char *server)
{
  g_free (self->server);
  self->server = g_strdup (server);
  ask_soon (self);
}

gboolean
skerry_runtimes_group_check (SkerryRuntimesGroup *self)
{
  gboolean valid = TRUE;

  for (guint i = 0; i < self->rows->len; i++)
    valid &= skerry_version_row_check (self->rows->pdata[i]);
  return valid;
}

GtkWidget *
skerry_runtimes_group_get_last_row (SkerryRuntimesGroup *self)
{
  return self->others_row;
}
