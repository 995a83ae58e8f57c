#include "ui/profiles/supplies/skerry-supplies-editor.h"

#include "profiles/supplies/skerry-env-file.h"
#include "ui/common/skerry-file-picker.h"
#include "ui/common/skerry-toast.h"
#include "ui/common/skerry-widgets.h"
#include "ui/compat/skerry-dialogs.h"
#include "ui/profiles/supplies/skerry-supply-form.h"

#include <glib/gi18n.h>

#define SUPPLY_KEY "skerry-supply"
#define CONTENT_KEY "skerry-content"
/* Characters of a value that its row is given. */
#define PREVIEW_LENGTH 200

struct _SkerrySuppliesEditor
{
  GtkBox parent_instance;
  GtkWidget *variable_buttons;
  GtkWidget *add_variable_button;
  GtkWidget *add_file_button;
  GtkListBox *variables;
  GtkListBox *files;

  SkerrySupplies *supplies;
  char *persistent_path;
  gboolean editable;
};

G_DEFINE_FINAL_TYPE (SkerrySuppliesEditor, skerry_supplies_editor, GTK_TYPE_BOX)

static char *
describe (SkerrySupply *supply)
{
  GBytes *value = skerry_supply_get_value (supply);
  const char *hint = skerry_supply_get_hint (supply);
  g_autofree char *size = g_format_size_full (skerry_supply_get_size (supply), G_FORMAT_SIZE_IEC_UNITS);
  g_autofree char *secret =
      hint != NULL ? g_strdup_printf (_ ("Sensitive, ends in %s"), hint) : g_strdup (_ ("Sensitive"));
  const char *text;

  if (skerry_supply_get_needs_value (supply))
    return g_strdup (_ ("Needs its value, which an export does not hold"));
  if (skerry_supply_get_kind (supply) == SKERRY_SUPPLY_FILE)
    /* Translators: A file's size or the word “Sensitive”, then its permissions, such as 600. */
    return g_strdup_printf (_ ("%s · Mode %o"), value != NULL ? size : secret, skerry_supply_get_mode (supply));
  if (value == NULL)
    return g_steal_pointer (&secret);

  text = g_bytes_get_size (value) > 0 ? g_bytes_get_data (value, NULL) : C_ ("value", "Empty");
  return g_strdelimit (g_utf8_substring (text, 0, MIN (g_utf8_strlen (text, -1), PREVIEW_LENGTH)), "\r\n", ' ');
}

/* The row that had the focus is gone by now. */
static void
finish_change (SkerrySuppliesEditor *self, SkerrySupplyKind kind)
{
  gtk_widget_grab_focus (kind == SKERRY_SUPPLY_FILE ? self->add_file_button : self->add_variable_button);
  g_signal_emit_by_name (self, "changed");
}

static void
remove_answered_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  SkerrySuppliesEditor *self = SKERRY_SUPPLIES_EDITOR (source);
  g_autoptr (SkerrySupply) supply = user_data;

  if (skerry_confirm_finish (result) &&
      skerry_supplies_remove (self->supplies, skerry_supply_get_kind (supply), skerry_supply_get_name (supply)))
    finish_change (self, skerry_supply_get_kind (supply));
}

static void
remove_clicked_cb (SkerrySuppliesEditor *self, GtkWidget *button)
{
  SkerrySupply *supply =
      g_object_get_data (G_OBJECT (gtk_widget_get_ancestor (button, ADW_TYPE_ACTION_ROW)), SUPPLY_KEY);
  g_autofree char *heading = g_strdup_printf (_ ("Remove “%s”?"), skerry_supply_get_name (supply));

  skerry_confirm_async (GTK_WIDGET (self), heading, _ ("Its value cannot be brought back."), NULL, _ ("_Remove"),
                        ADW_RESPONSE_DESTRUCTIVE, remove_answered_cb, g_object_ref (supply));
}

static GtkWidget *
create_row (gpointer supply, gpointer user_data)
{
  SkerrySuppliesEditor *self = user_data;
  g_autofree char *description = describe (supply);
  GtkWidget *row = g_object_new (ADW_TYPE_ACTION_ROW, "use-markup", FALSE, "subtitle-lines", 1, NULL);
  GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "icon-name", "user-trash-symbolic", "tooltip-text", _ ("Remove"),
                                    "valign", GTK_ALIGN_CENTER, "has-frame", FALSE, "visible", self->editable, NULL);

  g_object_set (row, "title", skerry_supply_get_name (supply), "subtitle", description, "activatable", self->editable,
                NULL);
  gtk_accessible_update_property (GTK_ACCESSIBLE (row), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, description, -1);
  g_object_set_data_full (G_OBJECT (row), SUPPLY_KEY, g_object_ref (supply), g_object_unref);
  if (skerry_supply_get_needs_value (supply))
    gtk_widget_add_css_class (row, "warning");
  skerry_widget_name (button, _ ("Remove %s"), skerry_supply_get_name (supply));
  g_signal_connect_object (button, "clicked", G_CALLBACK (remove_clicked_cb), self, G_CONNECT_SWAPPED);
  adw_action_row_add_suffix (ADW_ACTION_ROW (row), button);
  return row;
}

static void
row_activated_cb (SkerrySuppliesEditor *self, GObject *row)
{
  SkerrySupply *supply = g_object_get_data (row, SUPPLY_KEY);

  skerry_supply_form_present (self, skerry_supply_get_kind (supply), supply);
}

static void
add_activated (GtkWidget *widget, const char *name, GVariant *parameter)
{
  skerry_supply_form_present (SKERRY_SUPPLIES_EDITOR (widget),
                              g_str_has_suffix (name, "file") ? SKERRY_SUPPLY_FILE : SKERRY_SUPPLY_VARIABLE, NULL);
}

static void
report_import (SkerrySuppliesEditor *self, guint count, GStrv skipped)
{
  g_autoptr (GString) text = g_string_new (NULL);
  g_autofree char *names = skipped != NULL ? g_strjoinv (", ", skipped) : NULL;

  g_string_printf (text, ngettext ("Imported %u variable.", "Imported %u variables.", count), count);
  if (names != NULL && *names != '\0')
    g_string_append_printf (g_string_append_c (text, ' '), _ ("Left out as reserved: %s"), names);
  skerry_toast (GTK_WIDGET (self), text->str);
}

static void
import_answered_cb (GObject *source, GAsyncResult *result, gpointer sensitive)
{
  SkerrySuppliesEditor *self = SKERRY_SUPPLIES_EDITOR (source);
  g_autoptr (GError) error = NULL;
  g_auto (GStrv) skipped = NULL;
  g_auto (GStrv) names = NULL;

  if (!skerry_confirm_finish (result))
    return;

  names = skerry_supplies_import_env (self->supplies, g_object_get_data (sensitive, CONTENT_KEY),
                                      gtk_check_button_get_active (sensitive), &skipped, &error);
  if (names == NULL)
    {
      skerry_show_failure (self, _ ("Could Not Import"), error->message);
      return;
    }
  report_import (self, g_strv_length (names), skipped);
  finish_change (self, SKERRY_SUPPLY_VARIABLE);
}

static void
picked_cb (GObject *self, GAsyncResult *result, gpointer user_data)
{
  g_autofree char *name = NULL;
  g_autofree char *heading = NULL;
  GBytes *content = skerry_pick_file_finish (result, &name);
  GtkWidget *sensitive;

  if (content == NULL)
    return;

  heading = g_strdup_printf (_ ("Import “%s”?"), name);
  sensitive = g_object_new (GTK_TYPE_CHECK_BUTTON, "label", _ ("The values are sensitive"), "active", TRUE, "halign",
                            GTK_ALIGN_CENTER, NULL);
  g_object_set_data_full (G_OBJECT (sensitive), CONTENT_KEY, content, (GDestroyNotify) g_bytes_unref);
  skerry_confirm_async (GTK_WIDGET (self), heading, _ ("Its variables replace those of the same name."), sensitive,
                        _ ("_Import"), ADW_RESPONSE_SUGGESTED, import_answered_cb, sensitive);
}

static void
import_activated (GtkWidget *widget, const char *name, GVariant *parameter)
{
  skerry_pick_file_async (widget, _ ("Import a .env File"), SKERRY_ENV_FILE_MAX_SIZE, picked_cb, NULL);
}

static void
skerry_supplies_editor_finalize (GObject *object)
{
  SkerrySuppliesEditor *self = SKERRY_SUPPLIES_EDITOR (object);

  g_clear_object (&self->supplies);
  g_free (self->persistent_path);
  G_OBJECT_CLASS (skerry_supplies_editor_parent_class)->finalize (object);
}

static void
skerry_supplies_editor_class_init (SkerrySuppliesEditorClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = skerry_supplies_editor_finalize;
  g_signal_new ("changed", SKERRY_TYPE_SUPPLIES_EDITOR, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);

  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-supplies-editor.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerrySuppliesEditor, variable_buttons);
  gtk_widget_class_bind_template_child (widget_class, SkerrySuppliesEditor, add_variable_button);
  gtk_widget_class_bind_template_child (widget_class, SkerrySuppliesEditor, add_file_button);
  gtk_widget_class_bind_template_child (widget_class, SkerrySuppliesEditor, variables);
  gtk_widget_class_bind_template_child (widget_class, SkerrySuppliesEditor, files);
  gtk_widget_class_bind_template_callback (widget_class, row_activated_cb);
  gtk_widget_class_install_action (widget_class, "supplies.add-variable", NULL, add_activated);
  gtk_widget_class_install_action (widget_class, "supplies.add-file", NULL, add_activated);
  gtk_widget_class_install_action (widget_class, "supplies.import", NULL, import_activated);
}

static void
skerry_supplies_editor_init (SkerrySuppliesEditor *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

void
skerry_supplies_editor_set_supplies (SkerrySuppliesEditor *self, SkerrySupplies *supplies, gboolean editable)
{
  self->editable = editable;
  gtk_widget_set_visible (self->variable_buttons, editable);
  gtk_widget_set_visible (self->add_file_button, editable);
  gtk_list_box_bind_model (self->variables, skerry_supplies_get_list (supplies, SKERRY_SUPPLY_VARIABLE), create_row,
                           self, NULL);
  gtk_list_box_bind_model (self->files, skerry_supplies_get_list (supplies, SKERRY_SUPPLY_FILE), create_row, self,
                           NULL);
  g_set_object (&self->supplies, supplies);
}

SkerrySupplies *
skerry_supplies_editor_get_supplies (SkerrySuppliesEditor *self)
{
  return self->supplies;
}

void
skerry_supplies_editor_set_persistent_path (SkerrySuppliesEditor *self, const char *path)
{
  g_free (self->persistent_path);
  self->persistent_path = g_strdup (path);
}

gboolean
skerry_supplies_editor_put (SkerrySuppliesEditor *self, SkerrySupplyEdit *edit, GError **error)
{
  edit->persistent_path = self->persistent_path;
  if (!skerry_supplies_put (self->supplies, edit, error))
    return FALSE;
  finish_change (self, edit->kind);
  return TRUE;
}
