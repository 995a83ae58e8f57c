#include "ui/profiles/env/skerry-env-item-form.h"

#include "ui/common/forms/skerry-file-picker.h"
#include "ui/common/rows/skerry-toggle-row.h"

#include <glib/gi18n.h>

struct _SkerryEnvItemForm
{
  SkerryForm parent_instance;
  GtkWidget *name_row;
  GtkWidget *value_row;
  GtkWidget *secret_row;
  AdwComboRow *mode_row;
  GtkStringList *modes;
  SkerryToggleRow *sensitive_row;
  GtkWidget *content_group;
  GtkWidget *content_row;
  GtkWidget *loaded_row;
  GtkWidget *keep_group;

  GtkWidget *editor;
  SkerryEnvItemPutFunc put;
  SkerryEnvItemKind kind;
  SkerryEnvItem *edited;
  GBytes *loaded; /* A file's content, when it is not typed. */
};

G_DEFINE_FINAL_TYPE (SkerryEnvItemForm, skerry_env_item_form, SKERRY_TYPE_FORM)

static const guint modes[] = { SKERRY_FILE_MODES };

static GtkWidget *
get_value_row (SkerryEnvItemForm *self)
{
  if (self->kind == SKERRY_ENV_ITEM_FILE)
    return self->loaded != NULL ? self->loaded_row : self->content_row;
  return skerry_toggle_row_get_active (self->sensitive_row) ? self->secret_row : self->value_row;
}

static gboolean
has_hidden_value (SkerryEnvItemForm *self)
{
  return self->edited != NULL && skerry_env_item_get_sensitive (self->edited);
}

static void
update (SkerryEnvItemForm *self)
{
  GtkWidget *rows[] = { self->value_row, self->secret_row, self->content_row, self->loaded_row };

  if (self->editor == NULL)
    return;

  for (gsize i = 0; i < G_N_ELEMENTS (rows); i++)
    {
      skerry_field_set_error (rows[i], NULL);
      gtk_widget_set_visible (rows[i], rows[i] == get_value_row (self));
    }
  gtk_widget_set_visible (self->keep_group,
                          has_hidden_value (self) && !skerry_env_item_get_needs_value (self->edited) &&
                              self->loaded == NULL && skerry_toggle_row_get_active (self->sensitive_row));
}

/* Takes @content. */
static void
set_loaded (SkerryEnvItemForm *self, GBytes *content, const char *title)
{
  g_autofree char *size =
      content != NULL ? g_format_size_full (g_bytes_get_size (content), G_FORMAT_SIZE_IEC_UNITS) : NULL;

  g_clear_pointer (&self->loaded, g_bytes_unref);
  self->loaded = content;
  g_object_set (self->loaded_row, "title", title, "subtitle", size != NULL ? size : "", NULL);
  update (self);
}

static void
picked_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  SkerryEnvItemForm *self = SKERRY_ENV_ITEM_FORM (source);
  g_autofree char *name = NULL;
  g_autoptr (GBytes) content = skerry_pick_file_finish (result, &name);
  g_autoptr (GError) error = NULL;

  if (content == NULL)
    return;
  if (skerry_env_item_check_value (self->kind, content, &error))
    set_loaded (self, g_steal_pointer (&content), name);
  skerry_field_report (get_value_row (self), error);
}

static void
load_clicked_cb (SkerryEnvItemForm *self)
{
  skerry_pick_file_async (GTK_WIDGET (self), _ ("Choose a File"), SKERRY_FILE_MAX_SIZE, picked_cb, NULL);
}

static void
unload_clicked_cb (SkerryEnvItemForm *self)
{
  set_loaded (self, NULL, "");
  gtk_widget_grab_focus (self->content_row);
}

static GBytes *
dup_value (SkerryEnvItemForm *self)
{
  g_autofree char *text = NULL;

  if (self->loaded != NULL)
    return g_bytes_ref (self->loaded);
  text = skerry_field_dup_text (get_value_row (self));
  return *text == '\0' && has_hidden_value (self) ? NULL : g_bytes_new (text, strlen (text));
}

static void
skerry_env_item_form_submit (SkerryForm *form)
{
  SkerryEnvItemForm *self = SKERRY_ENV_ITEM_FORM (form);
  g_autofree char *name = skerry_field_dup_text (self->name_row);
  g_autoptr (GBytes) value = dup_value (self);
  g_autoptr (GError) error = NULL;
  SkerryEnvItemEdit edit = {
    .kind = self->kind,
    .name = name,
    .previous_name = self->edited != NULL ? skerry_env_item_get_name (self->edited) : NULL,
    .value = value,
    .mode = self->kind == SKERRY_ENV_ITEM_FILE ? modes[adw_combo_row_get_selected (self->mode_row)] : 0,
    .sensitive = skerry_toggle_row_get_active (self->sensitive_row),
  };

  self->put (self->editor, &edit, &error);
  skerry_form_finish (self, error,
                      g_error_matches (error, SKERRY_ENV_ITEM_ERROR, SKERRY_ENV_ITEM_NAME)    ? self->name_row
                      : g_error_matches (error, SKERRY_ENV_ITEM_ERROR, SKERRY_ENV_ITEM_VALUE) ? get_value_row (self)
                                                                                              : NULL);
}

static void
load (SkerryEnvItemForm *self)
{
  GBytes *value = skerry_env_item_get_value (self->edited);
  gsize size = 0;
  const char *text = value != NULL ? g_bytes_get_data (value, &size) : NULL;

  skerry_field_set_text (self->name_row, skerry_env_item_get_name (self->edited));
  skerry_toggle_row_set_active (self->sensitive_row, skerry_env_item_get_sensitive (self->edited));
  for (guint i = 0; i < G_N_ELEMENTS (modes); i++)
    if (modes[i] == skerry_env_item_get_mode (self->edited))
      adw_combo_row_set_selected (self->mode_row, i);

  if (size > 0 && g_utf8_validate_len (text, size, NULL))
    skerry_field_set_text (get_value_row (self), text);
  else if (size > 0)
    set_loaded (self, g_bytes_ref (value), _ ("Content that is not text"));
}

static void
skerry_env_item_form_finalize (GObject *object)
{
  SkerryEnvItemForm *self = SKERRY_ENV_ITEM_FORM (object);

  g_clear_object (&self->editor);
  g_clear_object (&self->edited);
  g_clear_pointer (&self->loaded, g_bytes_unref);
  G_OBJECT_CLASS (skerry_env_item_form_parent_class)->finalize (object);
}

static void
skerry_env_item_form_class_init (SkerryEnvItemFormClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = skerry_env_item_form_finalize;
  SKERRY_FORM_CLASS (klass)->submit = skerry_env_item_form_submit;

  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-env-item-form.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerryEnvItemForm, name_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryEnvItemForm, value_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryEnvItemForm, secret_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryEnvItemForm, mode_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryEnvItemForm, modes);
  gtk_widget_class_bind_template_child (widget_class, SkerryEnvItemForm, sensitive_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryEnvItemForm, content_group);
  gtk_widget_class_bind_template_child (widget_class, SkerryEnvItemForm, content_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryEnvItemForm, loaded_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryEnvItemForm, keep_group);
  gtk_widget_class_bind_template_callback (widget_class, update);
  gtk_widget_class_bind_template_callback (widget_class, load_clicked_cb);
  gtk_widget_class_bind_template_callback (widget_class, unload_clicked_cb);
}

static void
skerry_env_item_form_init (SkerryEnvItemForm *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  for (gsize i = 0; i < G_N_ELEMENTS (modes); i++)
    gtk_string_list_take (self->modes, g_strdup_printf ("%o", modes[i]));
}

void
skerry_env_item_form_present (GtkWidget *editor, SkerryEnvItemPutFunc put, SkerryEnvItemKind kind,
                              SkerryEnvItem *edited)
{
  const char *const titles[SKERRY_ENV_ITEM_N_KINDS][2] = {
    [SKERRY_ENV_ITEM_VARIABLE] = { _ ("Add Variable"), _ ("Edit Variable") },
    [SKERRY_ENV_ITEM_FILE] = { _ ("Add File"), _ ("Edit File") },
  };
  SkerryEnvItemForm *self = g_object_new (SKERRY_TYPE_ENV_ITEM_FORM, NULL);
  gboolean is_file = kind == SKERRY_ENV_ITEM_FILE;

  self->editor = g_object_ref (editor);
  self->put = put;
  self->kind = kind;
  g_object_set (self->name_row, "title", is_file ? _ ("Path in the Sandbox") : _ ("Name"), NULL);
  gtk_widget_set_visible (GTK_WIDGET (self->mode_row), is_file);
  gtk_widget_set_visible (self->content_group, is_file);
  if (g_set_object (&self->edited, edited))
    load (self);
  update (self);
  skerry_form_present (self, editor, titles[kind][edited != NULL], edited != NULL ? _ ("_Apply") : _ ("_Add"));
}
