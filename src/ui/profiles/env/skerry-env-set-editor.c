#include "ui/profiles/env/skerry-env-set-editor.h"

#include "base/formats/skerry-env-file.h"
#include "ui/common/forms/skerry-file-picker.h"
#include "ui/common/skerry-toast.h"
#include "ui/common/skerry-widgets.h"
#include "ui/compat/skerry-dialogs.h"
#include "ui/profiles/env/skerry-env-item-form.h"

#include <glib/gi18n.h>

#define ENV_ITEM_KEY "skerry-env-item"
#define CONTENT_KEY "skerry-content"
/* Characters of a value that its row is given. */
#define PREVIEW_LENGTH 200

struct _SkerryEnvSetEditor
{
  GtkBox parent_instance;
  GtkWidget *variable_buttons;
  GtkWidget *add_variable_button;
  GtkWidget *add_file_button;
  GtkListBox *variables;
  GtkListBox *files;

  SkerryEnvSet *env_set;
  char *persistent_path;
  gboolean editable;
};

G_DEFINE_FINAL_TYPE (SkerryEnvSetEditor, skerry_env_set_editor, GTK_TYPE_BOX)

static char *
describe (SkerryEnvItem *env_item)
{
  GBytes *value = skerry_env_item_get_value (env_item);
  const char *hint = skerry_env_item_get_hint (env_item);
  g_autofree char *size = g_format_size_full (skerry_env_item_get_size (env_item), G_FORMAT_SIZE_IEC_UNITS);
  g_autofree char *secret =
      hint != NULL ? g_strdup_printf (_ ("Sensitive, ends in %s"), hint) : g_strdup (_ ("Sensitive"));
  const char *text;

  if (skerry_env_item_get_needs_value (env_item))
    return g_strdup (_ ("Needs its value, which an export does not hold"));
  if (skerry_env_item_get_kind (env_item) == SKERRY_ENV_ITEM_FILE)
    /* Translators: A file's size or the word “Sensitive”, then its permissions, such as 600. */
    return g_strdup_printf (_ ("%s · Mode %o"), value != NULL ? size : secret, skerry_env_item_get_mode (env_item));
  if (value == NULL)
    return g_steal_pointer (&secret);

  text = g_bytes_get_size (value) > 0 ? g_bytes_get_data (value, NULL) : C_ ("value", "Empty");
  return g_strdelimit (g_utf8_substring (text, 0, MIN (g_utf8_strlen (text, -1), PREVIEW_LENGTH)), "\r\n", ' ');
}

/* The row that had the focus is gone by now. */
static void
finish_change (SkerryEnvSetEditor *self, SkerryEnvItemKind kind)
{
  gtk_widget_grab_focus (kind == SKERRY_ENV_ITEM_FILE ? self->add_file_button : self->add_variable_button);
  g_signal_emit_by_name (self, "changed");
}

static void
remove_answered_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  SkerryEnvSetEditor *self = SKERRY_ENV_SET_EDITOR (source);
  g_autoptr (SkerryEnvItem) env_item = user_data;

  if (skerry_confirm_finish (result) &&
      skerry_env_set_remove (self->env_set, skerry_env_item_get_kind (env_item), skerry_env_item_get_name (env_item)))
    finish_change (self, skerry_env_item_get_kind (env_item));
}

static void
remove_clicked_cb (SkerryEnvSetEditor *self, GtkWidget *button)
{
  SkerryEnvItem *env_item =
      g_object_get_data (G_OBJECT (gtk_widget_get_ancestor (button, ADW_TYPE_ACTION_ROW)), ENV_ITEM_KEY);
  g_autofree char *heading = g_strdup_printf (_ ("Remove “%s”?"), skerry_env_item_get_name (env_item));

  skerry_confirm_async (GTK_WIDGET (self), heading, _ ("Its value cannot be brought back."), NULL, _ ("_Remove"),
                        ADW_RESPONSE_DESTRUCTIVE, remove_answered_cb, g_object_ref (env_item));
}

static GtkWidget *
create_row (gpointer env_item, gpointer user_data)
{
  SkerryEnvSetEditor *self = user_data;
  g_autofree char *description = describe (env_item);
  GtkWidget *row = g_object_new (ADW_TYPE_ACTION_ROW, "use-markup", FALSE, "subtitle-lines", 1, NULL);
  GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "icon-name", "user-trash-symbolic", "tooltip-text", _ ("Remove"),
                                    "valign", GTK_ALIGN_CENTER, "has-frame", FALSE, "visible", self->editable, NULL);

  g_object_set (row, "title", skerry_env_item_get_name (env_item), "subtitle", description, "activatable",
                self->editable, NULL);
  gtk_accessible_update_property (GTK_ACCESSIBLE (row), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, description, -1);
  g_object_set_data_full (G_OBJECT (row), ENV_ITEM_KEY, g_object_ref (env_item), g_object_unref);
  if (skerry_env_item_get_needs_value (env_item))
    gtk_widget_add_css_class (row, "warning");
  skerry_widget_name (button, _ ("Remove %s"), skerry_env_item_get_name (env_item));
  g_signal_connect_object (button, "clicked", G_CALLBACK (remove_clicked_cb), self, G_CONNECT_SWAPPED);
  adw_action_row_add_suffix (ADW_ACTION_ROW (row), button);
  return row;
}

static gboolean
put_item (GtkWidget *editor, SkerryEnvItemEdit *edit, GError **error)
{
  SkerryEnvSetEditor *self = SKERRY_ENV_SET_EDITOR (editor);

  edit->persistent_path = self->persistent_path;
  if (!skerry_env_set_put (self->env_set, edit, error))
    return FALSE;
  finish_change (self, edit->kind);
  return TRUE;
}

static void
row_activated_cb (SkerryEnvSetEditor *self, GObject *row)
{
  SkerryEnvItem *env_item = g_object_get_data (row, ENV_ITEM_KEY);

  skerry_env_item_form_present (GTK_WIDGET (self), put_item, skerry_env_item_get_kind (env_item), env_item);
}

static void
add_activated (GtkWidget *widget, const char *name, GVariant *parameter)
{
  skerry_env_item_form_present (widget, put_item,
                                g_str_has_suffix (name, "file") ? SKERRY_ENV_ITEM_FILE : SKERRY_ENV_ITEM_VARIABLE,
                                NULL);
}

static void
report_import (SkerryEnvSetEditor *self, guint count, GStrv skipped)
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
  SkerryEnvSetEditor *self = SKERRY_ENV_SET_EDITOR (source);
  g_autoptr (GError) error = NULL;
  g_auto (GStrv) skipped = NULL;
  g_auto (GStrv) names = NULL;

  if (!skerry_confirm_finish (result))
    return;

  names = skerry_env_set_import_env (self->env_set, g_object_get_data (sensitive, CONTENT_KEY),
                                     gtk_check_button_get_active (sensitive), &skipped, &error);
  if (names == NULL)
    {
      skerry_show_failure (self, _ ("Could Not Import"), error->message);
      return;
    }
  report_import (self, g_strv_length (names), skipped);
  finish_change (self, SKERRY_ENV_ITEM_VARIABLE);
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
skerry_env_set_editor_finalize (GObject *object)
{
  SkerryEnvSetEditor *self = SKERRY_ENV_SET_EDITOR (object);

  g_clear_object (&self->env_set);
  g_free (self->persistent_path);
  G_OBJECT_CLASS (skerry_env_set_editor_parent_class)->finalize (object);
}

static void
skerry_env_set_editor_class_init (SkerryEnvSetEditorClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = skerry_env_set_editor_finalize;
  g_signal_new ("changed", SKERRY_TYPE_ENV_SET_EDITOR, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);

  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-env-set-editor.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerryEnvSetEditor, variable_buttons);
  gtk_widget_class_bind_template_child (widget_class, SkerryEnvSetEditor, add_variable_button);
  gtk_widget_class_bind_template_child (widget_class, SkerryEnvSetEditor, add_file_button);
  gtk_widget_class_bind_template_child (widget_class, SkerryEnvSetEditor, variables);
  gtk_widget_class_bind_template_child (widget_class, SkerryEnvSetEditor, files);
  gtk_widget_class_bind_template_callback (widget_class, row_activated_cb);
  gtk_widget_class_install_action (widget_class, "env.add-variable", NULL, add_activated);
  gtk_widget_class_install_action (widget_class, "env.add-file", NULL, add_activated);
  gtk_widget_class_install_action (widget_class, "env.import", NULL, import_activated);
}

static void
skerry_env_set_editor_init (SkerryEnvSetEditor *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

void
skerry_env_set_editor_set_env_set (SkerryEnvSetEditor *self, SkerryEnvSet *env_set, gboolean editable)
{
  self->editable = editable;
  gtk_widget_set_visible (self->variable_buttons, editable);
  gtk_widget_set_visible (self->add_file_button, editable);
  gtk_list_box_bind_model (self->variables, skerry_env_set_get_list (env_set, SKERRY_ENV_ITEM_VARIABLE), create_row,
                           self, NULL);
  gtk_list_box_bind_model (self->files, skerry_env_set_get_list (env_set, SKERRY_ENV_ITEM_FILE), create_row, self,
                           NULL);
  g_set_object (&self->env_set, env_set);
}

SkerryEnvSet *
skerry_env_set_editor_get_env_set (SkerryEnvSetEditor *self)
{
  return self->env_set;
}

void
skerry_env_set_editor_set_persistent_path (SkerryEnvSetEditor *self, const char *path)
{
  g_free (self->persistent_path);
  self->persistent_path = g_strdup (path);
}
