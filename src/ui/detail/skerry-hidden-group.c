#include "ui/detail/skerry-hidden-group.h"

#include "base/skerry-error.h"
#include "sandboxes/changes/skerry-changes.h"
#include "service/skerry-service.h"
#include "ui/common/forms/skerry-field.h"
#include "ui/common/rows/skerry-control-row.h"
#include "ui/common/skerry-path-list.h"
#include "ui/common/skerry-widgets.h"
#include "ui/compat/skerry-dialogs.h"
#include "workspace/checkpoints/skerry-files.h"
#include "workspace/rules/skerry-pattern.h"

#include <glib/gi18n.h>

#define FIRST_ROWS 8
#define MORE_ROWS 100
#define PAUSE_MS 2000

/* An item of the list is one of these characters, and then the path. */
typedef enum
{
  ROW_FILE = 'f',
  ROW_CHOSEN_FILE = 'c',
  ROW_PATTERN = 'p', /* Or a folder. */
  ROW_IDLE_PATTERN = 'i',
  ROW_LET_IN = 'l',
} RowKind;

struct _SkerryHiddenGroup
{
  AdwPreferencesGroup parent_instance;
  GtkLabel *error_label;
  GtkListBox *list;
  GtkButton *more_button;
  GtkWidget *entry_row;

  SkerrySandbox *sandbox;
  SkerryHistory *history;
  GStrv files; /* NULL until they have been listed. */
  GtkStringList *rows;
  guint limit;
  GCancellable *loading;
  guint reload_source;
};

G_DEFINE_FINAL_TYPE (SkerryHiddenGroup, skerry_hidden_group, ADW_TYPE_PREFERENCES_GROUP)

/* A choice, which stays with its sandbox when the user turns to another. */
typedef struct
{
  SkerryHiddenGroup *group;
  SkerrySandbox *sandbox;
  char *item;
} Choice;

static void
choice_free (Choice *choice)
{
  g_object_unref (choice->group);
  g_object_unref (choice->sandbox);
  g_free (choice->item);
  g_free (choice);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Choice, choice_free)

static RowKind
classify_choice (SkerryHiddenGroup *self, const char *pattern)
{
  if (g_strv_contains ((const char *const *) self->files, pattern))
    return ROW_CHOSEN_FILE;
  for (char **file = self->files; *file != NULL; file++)
    if (skerry_pattern_match (pattern, *file) >= 0)
      return ROW_PATTERN;
  /* A sandbox that does not run has not looked yet. */
  return skerry_workspace_is_attached (skerry_sandbox_get_workspace (self->sandbox)) ? ROW_IDLE_PATTERN : ROW_PATTERN;
}

/* The user's own choices come first. */
static GPtrArray *
list_items (SkerryHiddenGroup *self)
{
  GPtrArray *items = g_ptr_array_new_null_terminated (1, g_free, TRUE);

  if (self->files == NULL)
    return items;

  const SkerrySpec *spec = skerry_sandbox_get_spec (self->sandbox);
  g_autoptr (GList) chosen = skerry_spec_list_hidden (spec);

  for (GList *link = chosen; link != NULL; link = link->next)
    g_ptr_array_add (items, g_strdup_printf ("%c%s", classify_choice (self, link->data), (char *) link->data));
  for (char **path = spec->let_in; *path != NULL; path++)
    g_ptr_array_add (items, g_strdup_printf ("%c%s", ROW_LET_IN, *path));
  for (char **path = self->files; *path != NULL; path++)
    if (!g_hash_table_contains (spec->hidden, *path))
      g_ptr_array_add (items, g_strdup_printf ("%c%s", ROW_FILE, *path));
  return items;
}

static void
update_rows (SkerryHiddenGroup *self)
{
  g_autoptr (GPtrArray) items = list_items (self);
  guint rest = items->len - MIN (items->len, self->limit);
  g_autofree char *more = g_strdup_printf (ngettext ("%'u More", "%'u More", rest), rest);
  guint same = 0;

  g_ptr_array_set_size (items, items->len - rest);
  while (same < items->len && g_strcmp0 (items->pdata[same], gtk_string_list_get_string (self->rows, same)) == 0)
    same++;
  gtk_string_list_splice (self->rows, same, g_list_model_get_n_items (G_LIST_MODEL (self->rows)) - same,
                          (const char *const *) items->pdata + same);
  gtk_widget_set_visible (GTK_WIDGET (self->list), items->len > 0);
  gtk_button_set_label (self->more_button, more);
  gtk_widget_set_visible (GTK_WIDGET (self->more_button), rest > 0);
}

static void
more_clicked_cb (SkerryHiddenGroup *self)
{
  self->limit += MORE_ROWS;
  update_rows (self);
}

static void
listed_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  SkerryHiddenGroup *self = user_data;
  g_autoptr (GError) error = NULL;
  GStrv files = skerry_history_list_hidden_finish (SKERRY_HISTORY (source), result, &error);

  if (skerry_is_cancelled (error))
    return;
  g_clear_object (&self->loading);
  g_strfreev (self->files);
  self->files = files;
  skerry_show_text (self->error_label, error != NULL ? error->message : NULL);
  update_rows (self);
}

static void
stop_loading (SkerryHiddenGroup *self)
{
  g_clear_handle_id (&self->reload_source, g_source_remove);
  g_cancellable_cancel (self->loading);
  g_clear_object (&self->loading);
}

static void
reload (SkerryHiddenGroup *self)
{
  stop_loading (self);
  if (self->sandbox == NULL || skerry_sandbox_get_foreign (self->sandbox) || !gtk_widget_get_mapped (GTK_WIDGET (self)))
    return;
  self->loading = g_cancellable_new ();
  skerry_history_list_hidden_async (self->history, self->loading, listed_cb, self);
}

static gboolean
reload_cb (gpointer user_data)
{
  SkerryHiddenGroup *self = user_data;

  if (self->loading != NULL)
    return G_SOURCE_CONTINUE;
  self->reload_source = 0;
  reload (self);
  return G_SOURCE_REMOVE;
}

static void
reload_soon (SkerryHiddenGroup *self)
{
  if (self->reload_source == 0 && gtk_widget_get_mapped (GTK_WIDGET (self)))
    self->reload_source = g_timeout_add (PAUSE_MS, reload_cb, self);
}

static void
edited_cb (GObject *sandboxes, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryHiddenGroup) self = user_data;
  g_autoptr (GError) error = NULL;

  if (!skerry_sandboxes_finish (SKERRY_SANDBOXES (sandboxes), result, &error))
    skerry_show_failure (self, _ ("Could Not Save"), error->message);
  reload (self);
}

static void
edit (SkerryHiddenGroup *self, SkerrySandbox *sandbox, const SkerrySpec *spec)
{
  skerry_sandboxes_edit_async (skerry_service_get_sandboxes (skerry_service_get_default ()), sandbox, spec,
                               SKERRY_KEYS_IN_KEYRING, NULL, NULL, edited_cb, g_object_ref (self));
}

/* An edit starts from the spec as it is, so a second one at the same time would take the first back. */
static gboolean
check_idle (SkerrySandbox *sandbox, GError **error)
{
  if (skerry_sandbox_get_operation (sandbox) == SKERRY_OPERATION_NONE)
    return TRUE;
  return skerry_fail (error, SKERRY_ERROR_CONFLICT, _ ("The sandbox is being changed. Try again when that is done."));
}

static void
hide_typed_cb (SkerryHiddenGroup *self)
{
  g_autoptr (SkerrySpec) spec = skerry_spec_copy (skerry_sandbox_get_spec (self->sandbox));
  g_autofree char *path = g_strstrip (skerry_field_dup_text (self->entry_row));
  g_autoptr (GError) error = NULL;

  gtk_widget_grab_focus (self->entry_row);
  if (*path == '\0')
    return;
  if (check_idle (self->sandbox, &error) && skerry_rules_tidy_path (path, &error))
    {
      skerry_path_list_remove (spec->let_in, path);
      if (!g_hash_table_contains (spec->hidden, path))
        g_hash_table_insert (spec->hidden, g_strdup (path), g_strdup (""));
      skerry_spec_check_field (spec, SKERRY_SPEC_HIDDEN, &error);
    }
  if (!skerry_field_report (self->entry_row, error))
    return;
  skerry_field_set_text (self->entry_row, NULL);
  edit (self, self->sandbox, spec);
}

static void
apply (const Choice *choice)
{
  g_autoptr (SkerrySpec) spec = skerry_spec_copy (skerry_sandbox_get_spec (choice->sandbox));
  g_autoptr (GError) error = NULL;
  RowKind kind = (guchar) choice->item[0];
  const char *path = choice->item + 1;

  if (kind == ROW_LET_IN)
    skerry_path_list_remove (spec->let_in, path);
  else
    g_hash_table_remove (spec->hidden, path);
  if (kind == ROW_FILE || kind == ROW_CHOSEN_FILE)
    skerry_path_list_add (&spec->let_in, path);

  if (check_idle (choice->sandbox, &error))
    edit (choice->group, choice->sandbox, spec);
  else
    skerry_show_failure (choice->group, _ ("Could Not Save"), error->message);
}

static void
confirmed_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (Choice) choice = user_data;

  if (skerry_confirm_finish (result))
    apply (choice);
}

static void
row_clicked_cb (SkerryHiddenGroup *self, GtkWidget *button)
{
  GtkListBoxRow *row = GTK_LIST_BOX_ROW (gtk_widget_get_ancestor (button, GTK_TYPE_LIST_BOX_ROW));
  const char *item = gtk_string_list_get_string (self->rows, gtk_list_box_row_get_index (row));
  g_autofree char *heading =
      g_strdup_printf (_ ("Let “%s” In?"), adw_preferences_row_get_title (ADW_PREFERENCES_ROW (row)));
  g_autoptr (Choice) choice = g_new (Choice, 1);

  *choice = (Choice){ g_object_ref (self), g_object_ref (self->sandbox), g_strdup (item) };
  if (*item == ROW_LET_IN || *item == ROW_IDLE_PATTERN)
    apply (choice);
  else
    skerry_confirm_async (
        GTK_WIDGET (self), heading,
        _ ("The agent can then read it and send it to its model. Hiding it again does not take that back."), NULL,
        _ ("_Let In"), ADW_RESPONSE_DESTRUCTIVE, confirmed_cb, g_steal_pointer (&choice));
}

static const char *
describe_row (RowKind kind)
{
  switch (kind)
    {
    case ROW_FILE:
      return "";
    case ROW_LET_IN:
      return _ ("Let in by you");
    case ROW_IDLE_PATTERN:
      return _ ("Hidden by you, but it matches no file");
    default:
      return _ ("Hidden by you");
    }
}

static GtkWidget *
create_row (gpointer object, gpointer self)
{
  const char *item = gtk_string_object_get_string (object);
  g_autofree char *path = skerry_path_to_label (item + 1);
  AdwActionRow *row = g_object_new (SKERRY_TYPE_CONTROL_ROW, "use-markup", FALSE, NULL);
  GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "valign", GTK_ALIGN_CENTER, "has-frame", FALSE, NULL);

  if (*item == ROW_LET_IN || *item == ROW_IDLE_PATTERN)
    {
      gtk_button_set_icon_name (GTK_BUTTON (button), "user-trash-symbolic");
      gtk_widget_set_tooltip_text (button, _ ("Remove Rule"));
      skerry_widget_name (button, _ ("Remove %s"), path);
    }
  else
    {
      /* A button with a label of its own would be named by that alone. */
      gtk_button_set_child (GTK_BUTTON (button), gtk_label_new (_ ("Let In…")));
      skerry_widget_name (button, _ ("Let In %s"), path);
    }
  g_object_set (row, "title", path, "subtitle", describe_row (*item), NULL);
  g_signal_connect_swapped (button, "clicked", G_CALLBACK (row_clicked_cb), self);
  adw_action_row_add_prefix (row, gtk_image_new_from_icon_name (*item == ROW_LET_IN ? "view-reveal-symbolic"
                                                                                    : "view-conceal-symbolic"));
  adw_action_row_add_suffix (row, button);
  return GTK_WIDGET (row);
}

static void
release_sandbox (SkerryHiddenGroup *self)
{
  stop_loading (self);
  if (self->sandbox != NULL)
    {
      g_signal_handlers_disconnect_by_data (self->sandbox, self);
      g_signal_handlers_disconnect_by_data (self->history, self);
    }
  g_clear_object (&self->sandbox);
  g_clear_object (&self->history);
  g_clear_pointer (&self->files, g_strfreev);
}

void
skerry_hidden_group_set_sandbox (SkerryHiddenGroup *self, SkerrySandbox *sandbox)
{
  release_sandbox (self);
  if (sandbox != NULL)
    {
      SkerryChanges *changes = skerry_service_get_changes (skerry_service_get_default ());

      self->sandbox = g_object_ref (sandbox);
      self->history = g_object_ref (skerry_changes_get_history (changes, sandbox));
      g_signal_connect_swapped (sandbox, "notify::operation", G_CALLBACK (reload_soon), self);
      g_signal_connect_swapped (self->history, "changed", G_CALLBACK (reload_soon), self);
    }
  self->limit = FIRST_ROWS;
  skerry_field_set_text (self->entry_row, NULL);
  skerry_show_text (self->error_label, NULL);
  update_rows (self);
  reload (self);
}

static void
skerry_hidden_group_dispose (GObject *object)
{
  release_sandbox (SKERRY_HIDDEN_GROUP (object));
  G_OBJECT_CLASS (skerry_hidden_group_parent_class)->dispose (object);
}

static void
skerry_hidden_group_class_init (SkerryHiddenGroupClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = skerry_hidden_group_dispose;
  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-hidden-group.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerryHiddenGroup, error_label);
  gtk_widget_class_bind_template_child (widget_class, SkerryHiddenGroup, list);
  gtk_widget_class_bind_template_child (widget_class, SkerryHiddenGroup, more_button);
  gtk_widget_class_bind_template_child (widget_class, SkerryHiddenGroup, entry_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryHiddenGroup, rows);
  gtk_widget_class_bind_template_callback (widget_class, reload);
  gtk_widget_class_bind_template_callback (widget_class, more_clicked_cb);
  gtk_widget_class_bind_template_callback (widget_class, hide_typed_cb);
}

static void
skerry_hidden_group_init (SkerryHiddenGroup *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_list_box_bind_model (self->list, G_LIST_MODEL (self->rows), create_row, self, NULL);
}
