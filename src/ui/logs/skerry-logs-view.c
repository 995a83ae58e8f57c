#include "ui/logs/skerry-logs-view.h"

#include "base/skerry-error.h"
#include "environment/services/skerry-sidecars.h"
#include "runtime/logs/skerry-logs.h"
#include "sandboxes/skerry-sandbox.h"
#include "ui/common/focus/skerry-focus.h"
#include "ui/common/skerry-toast.h"
#include "ui/common/skerry-widgets.h"
#include "ui/common/text/skerry-follower.h"
#include "ui/logs/skerry-log-model.h"
#include "ui/logs/skerry-log-rows.h"

#include <glib/gi18n.h>

#define FIRST_LINES 100
#define OLDER_LINES 1000
#define OLDER_LINES_IN_VIEW 15

struct _SkerryLogsView
{
  AdwBin parent_instance;
  GtkEditable *search_entry;
  GtkDropDown *container_menu;
  GtkStringList *container_titles;
  GtkScrolledWindow *scrolled_window;
  GtkListView *list_view;
  GtkSelectionModel *selection;
  SkerryLogModel *model;
  AdwStatusPage *empty_page;
  GtkWidget *end_button;

  SkerryFollower *follower;
  SkerrySandbox *sandbox;
  GSignalGroup *sandbox_signals;
  GPtrArray *services; /* The interned name of each entry in the menu; NULL for the sandbox itself. */
  char *followed;      /* The container whose lines are shown. */
  gboolean awaited;    /* Until the engine has answered, nothing can be said of the log. */
  gboolean ended;
  char *failure;
  GCancellable *reading;
  guint lines_when_asked;
};

G_DEFINE_FINAL_TYPE (SkerryLogsView, skerry_logs_view, ADW_TYPE_BIN)

static guint
count_shown (SkerryLogsView *self)
{
  return g_list_model_get_n_items (G_LIST_MODEL (self->model));
}

static void
update_state (SkerryLogsView *self)
{
  guint n_lines = skerry_log_model_get_n_lines (self->model);
  g_autofree char *description = self->failure != NULL ? g_markup_escape_text (self->failure, -1) : NULL;
  const char *title = _ ("Nothing Logged Yet");

  if (self->failure != NULL)
    title = _ ("Could Not Read the Log");
  else if (self->followed == NULL)
    title = _ ("No Container to Read");
  else if (n_lines > 0)
    title = _ ("No Matching Lines");

  g_object_set (self->empty_page, "title", title, "description", description, "visible",
                count_shown (self) == 0 && !self->awaited, NULL);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "logs.copy", count_shown (self) > 0);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "logs.older",
                                 n_lines > 0 && n_lines < SKERRY_LOGS_MAX_LINES && self->lines_when_asked == 0);
}

static const char *
get_chosen_container (SkerryLogsView *self)
{
  guint position = gtk_drop_down_get_selected (self->container_menu);
  const char *service = position < self->services->len ? self->services->pdata[position] : NULL;

  if (self->sandbox == NULL || skerry_sandbox_get_runtime (self->sandbox) == NULL)
    return NULL;
  return service != NULL ? skerry_sandbox_get_sidecar_id (self->sandbox, service)
                         : skerry_sandbox_get_container_id (self->sandbox);
}

static void
lines_cb (GPtrArray *lines, gpointer user_data)
{
  SkerryLogsView *self = user_data;

  self->awaited = FALSE;
  if (lines->len > 0)
    skerry_log_model_append (self->model, lines);
  update_state (self);
}

static void
ended_cb (GObject *runtime, GAsyncResult *result, gpointer user_data)
{
  SkerryLogsView *self = user_data;
  g_autoptr (GError) error = NULL;

  if (!skerry_logs_follow_finish (SKERRY_RUNTIME (runtime), result, &error) && skerry_is_cancelled (error))
    return;

  self->ended = TRUE;
  self->failure = error != NULL ? g_strdup (error->message) : NULL;
  if (error != NULL && count_shown (self) > 0)
    skerry_toast (GTK_WIDGET (self), error->message);
  update_state (self);
}

static void
reload (SkerryLogsView *self)
{
  g_cancellable_cancel (self->reading);
  g_clear_object (&self->reading);
  g_clear_pointer (&self->failure, g_free);
  g_free (self->followed);
  self->followed = gtk_widget_get_mapped (GTK_WIDGET (self)) ? g_strdup (get_chosen_container (self)) : NULL;
  self->awaited = self->followed != NULL;
  self->ended = FALSE;
  self->lines_when_asked = 0;
  skerry_log_model_clear (self->model);
  skerry_follower_set_following (self->follower, TRUE);

  if (self->followed != NULL)
    {
      self->reading = g_cancellable_new ();
      skerry_logs_follow_async (skerry_sandbox_get_runtime (self->sandbox), self->followed, FIRST_LINES,
                                skerry_sandbox_new_log_filter (self->sandbox), lines_cb, self->reading, ended_cb, self);
    }
  update_state (self);
}

static void
update_containers (SkerryLogsView *self)
{
  g_autoptr (GPtrArray) sidecars = self->sandbox != NULL
                                       ? skerry_sidecars_resolve (skerry_sandbox_get_spec (self->sandbox)->environment)
                                       : skerry_sidecar_list_new ();
  g_autoptr (GPtrArray) services = g_ptr_array_new ();
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) titles = NULL;
  guint n_before = self->services->len;

  g_ptr_array_add (services, NULL);
  g_strv_builder_add (builder, _ ("Sandbox"));
  for (guint i = 0; i < sidecars->len; i++)
    {
      const SkerrySidecar *sidecar = sidecars->pdata[i];

      g_ptr_array_add (services, (gpointer) g_intern_string (sidecar->name));
      g_strv_builder_add (builder, skerry_sidecar_get_title (sidecar));
    }
  titles = g_strv_builder_end (builder);

  if (services->len == n_before && memcmp (services->pdata, self->services->pdata, n_before * sizeof (gpointer)) == 0)
    return;

  g_ptr_array_set_size (self->services, 0);
  g_ptr_array_extend (self->services, services, NULL, NULL);
  gtk_string_list_splice (self->container_titles, 0, n_before, (const char *const *) titles);
  gtk_widget_set_visible (GTK_WIDGET (self->container_menu), services->len > 1);
}

static void
sandbox_changed_cb (SkerryLogsView *self)
{
  gboolean running = self->sandbox != NULL && skerry_sandbox_get_status (self->sandbox) == SKERRY_STATUS_RUNNING &&
                     skerry_sandbox_get_operation (self->sandbox) == SKERRY_OPERATION_NONE;

  update_containers (self);
  if (g_strcmp0 (self->followed, get_chosen_container (self)) != 0 || (self->ended && running))
    reload (self);
}

static void
older_fetched_cb (GObject *runtime, GAsyncResult *result, gpointer user_data)
{
  SkerryLogsView *self = user_data;
  g_autoptr (GError) error = NULL;
  g_autoptr (GPtrArray) tail = skerry_logs_fetch_finish (SKERRY_RUNTIME (runtime), result, &error);
  guint shown;

  if (skerry_is_cancelled (error))
    return;

  shown = count_shown (self);
  if (tail == NULL)
    skerry_toast (GTK_WIDGET (self), error->message);
  else if (skerry_log_model_add_older (self->model, tail, self->lines_when_asked) == 0)
    skerry_toast (GTK_WIDGET (self), _ ("There are no older lines"));
  else if (count_shown (self) > shown)
    {
      skerry_follower_set_following (self->follower, FALSE);
      gtk_widget_activate_action (GTK_WIDGET (self->list_view), "list.scroll-to-item", "u",
                                  MAX (count_shown (self) - shown, OLDER_LINES_IN_VIEW) - OLDER_LINES_IN_VIEW);
    }
  self->lines_when_asked = 0;
  update_state (self);
}

static void
older_activated (GtkWidget *widget, const char *name, GVariant *parameter)
{
  SkerryLogsView *self = SKERRY_LOGS_VIEW (widget);
  guint held = skerry_log_model_get_n_lines (self->model);

  self->lines_when_asked = held;
  skerry_logs_fetch_async (skerry_sandbox_get_runtime (self->sandbox), self->followed, held + MAX (held, OLDER_LINES),
                           skerry_sandbox_new_log_filter (self->sandbox), self->reading, older_fetched_cb, self);
  update_state (self);
}

static void
copy_activated (GtkWidget *widget, const char *name, GVariant *parameter)
{
  SkerryLogsView *self = SKERRY_LOGS_VIEW (widget);
  g_autoptr (GtkBitset) selected = gtk_selection_model_get_selection (self->selection);
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; i < count_shown (self); i++)
    if (gtk_bitset_is_empty (selected) || gtk_bitset_contains (selected, i))
      {
        const SkerryLogLine *line = skerry_log_model_get_line (self->model, i);
        g_autofree char *time = skerry_log_line_dup_time (line);

        g_string_append_printf (text, "%s %s\n", time, line->message);
      }
  skerry_copy_text (widget, text->str);
}

static void
refresh_activated (GtkWidget *widget, const char *name, GVariant *parameter)
{
  reload (SKERRY_LOGS_VIEW (widget));
}

static gboolean
skerry_logs_view_grab_focus (GtkWidget *widget)
{
  return gtk_widget_grab_focus (GTK_WIDGET (SKERRY_LOGS_VIEW (widget)->search_entry));
}

static void
search_activated (GtkWidget *widget, const char *name, GVariant *parameter)
{
  gtk_widget_grab_focus (widget);
}

static void
search_changed_cb (SkerryLogsView *self)
{
  skerry_log_model_search (self->model, gtk_editable_get_text (self->search_entry));
  skerry_follower_set_following (self->follower, TRUE);
  update_state (self);
}

static void
end_clicked_cb (SkerryLogsView *self)
{
  skerry_follower_set_following (self->follower, TRUE);
}

static void
line_activated_cb (SkerryLogsView *self, guint position)
{
  skerry_log_rows_present (GTK_WIDGET (self), skerry_log_model_get_line (self->model, position));
}

static void
skerry_logs_view_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  SkerryLogsView *self = SKERRY_LOGS_VIEW (object);

  g_set_object (&self->sandbox, g_value_get_object (value));
  g_signal_group_set_target (self->sandbox_signals, self->sandbox);
  sandbox_changed_cb (self);
}

static void
skerry_logs_view_dispose (GObject *object)
{
  SkerryLogsView *self = SKERRY_LOGS_VIEW (object);

  /* Unmapping has already ended the reading. */
  g_clear_object (&self->sandbox_signals);
  g_clear_object (&self->sandbox);
  G_OBJECT_CLASS (skerry_logs_view_parent_class)->dispose (object);
  g_clear_object (&self->follower);
  g_clear_pointer (&self->services, g_ptr_array_unref);
}

static void
skerry_logs_view_class_init (SkerryLogsViewClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  object_class->dispose = skerry_logs_view_dispose;
  object_class->set_property = skerry_logs_view_set_property;
  widget_class->grab_focus = skerry_logs_view_grab_focus;
  widget_class->focus = skerry_bin_focus_child;
  g_object_class_install_property (object_class, 1,
                                   g_param_spec_object ("sandbox", NULL, NULL, SKERRY_TYPE_SANDBOX, G_PARAM_WRITABLE));

  g_type_ensure (SKERRY_TYPE_LOG_MODEL);
  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-logs-view.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerryLogsView, search_entry);
  gtk_widget_class_bind_template_child (widget_class, SkerryLogsView, container_menu);
  gtk_widget_class_bind_template_child (widget_class, SkerryLogsView, container_titles);
  gtk_widget_class_bind_template_child (widget_class, SkerryLogsView, scrolled_window);
  gtk_widget_class_bind_template_child (widget_class, SkerryLogsView, list_view);
  gtk_widget_class_bind_template_child (widget_class, SkerryLogsView, selection);
  gtk_widget_class_bind_template_child (widget_class, SkerryLogsView, model);
  gtk_widget_class_bind_template_child (widget_class, SkerryLogsView, empty_page);
  gtk_widget_class_bind_template_child (widget_class, SkerryLogsView, end_button);
  gtk_widget_class_bind_template_callback (widget_class, end_clicked_cb);
  gtk_widget_class_bind_template_callback (widget_class, line_activated_cb);
  gtk_widget_class_bind_template_callback (widget_class, reload);
  gtk_widget_class_bind_template_callback (widget_class, search_changed_cb);

  gtk_widget_class_install_action (widget_class, "logs.older", NULL, older_activated);
  gtk_widget_class_install_action (widget_class, "logs.copy", NULL, copy_activated);
  gtk_widget_class_install_action (widget_class, "tab.refresh", NULL, refresh_activated);
  gtk_widget_class_install_action (widget_class, "logs.search", NULL, search_activated);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_c, GDK_CONTROL_MASK, "logs.copy", NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_f, GDK_CONTROL_MASK, "logs.search", NULL);
}

static void
skerry_logs_view_init (SkerryLogsView *self)
{
  g_autoptr (GtkListItemFactory) rows = skerry_log_rows_new ();

  self->services = g_ptr_array_new ();
  gtk_widget_init_template (GTK_WIDGET (self));
  skerry_drop_down_name_button (self->container_menu);
  gtk_list_view_set_factory (self->list_view, rows);
  self->follower = skerry_follower_new (self->scrolled_window);
  g_object_bind_property (self->follower, "following", self->end_button, "visible",
                          G_BINDING_SYNC_CREATE | G_BINDING_INVERT_BOOLEAN);
  self->sandbox_signals = g_signal_group_new (SKERRY_TYPE_SANDBOX);
  g_signal_group_connect_swapped (self->sandbox_signals, "notify", G_CALLBACK (sandbox_changed_cb), self);
}
