#include "config.h"

#include "ui/wizard/sections/skerry-hidden-section.h"

#include <glib/gi18n.h>

#include "ui/common/rows/skerry-content-row.h"
#include "ui/common/rows/skerry-toggle-row.h"

typedef struct
{
  SkerryToggleRow *row;
  GtkWidget *substitute_row;
  GtkTextView *substitute;
} File;

struct _SkerryHiddenSection
{
  SkerrySection parent_instance;

  GtkListBox *list;
  GtkWidget *add_row;
  GtkLabel *dependencies_label;

  GHashTable *files; /* A path in the project, to its File. */
  gboolean ticks_new_files;
};

G_DEFINE_FINAL_TYPE (SkerryHiddenSection, skerry_hidden_section, SKERRY_TYPE_SECTION)

static void
insert_row (SkerryHiddenSection *self, gpointer row)
{
  gtk_list_box_insert (self->list, row, gtk_list_box_row_get_index (GTK_LIST_BOX_ROW (self->add_row)));
}

static File *
add_file (SkerryHiddenSection *self, const char *path, gboolean hidden, const char *substitute)
{
  g_autofree char *title = g_filename_display_name (path);
  g_autofree char *label = g_strdup_printf (_ ("Substitute for %s"), title);
  GtkWidget *button = g_object_new (GTK_TYPE_TOGGLE_BUTTON, "label", _ ("Substitute"), "valign", GTK_ALIGN_CENTER,
                                    "has-frame", FALSE, "active", *substitute != '\0', "tooltip-text", label, NULL);
  File *file = g_new (File, 1);

  file->row = skerry_toggle_row_new (title, "");
  file->substitute = g_object_new (GTK_TYPE_TEXT_VIEW, "monospace", TRUE, "accepts-tab", FALSE, "wrap-mode",
                                   GTK_WRAP_CHAR, "height-request", 72, NULL);
  file->substitute_row = g_object_new (SKERRY_TYPE_CONTENT_ROW, "child", file->substitute, NULL);
  gtk_widget_add_css_class (file->substitute_row, "text-field");
  gtk_accessible_update_property (GTK_ACCESSIBLE (file->substitute), GTK_ACCESSIBLE_PROPERTY_LABEL, label, -1);
  gtk_text_buffer_set_text (gtk_text_view_get_buffer (file->substitute), substitute, -1);
  skerry_toggle_row_set_active (file->row, hidden);
  adw_action_row_add_suffix (ADW_ACTION_ROW (file->row), button);
  g_object_bind_property (button, "active", file->substitute_row, "visible", G_BINDING_SYNC_CREATE);
  g_object_bind_property (file->row, "active", button, "sensitive", G_BINDING_SYNC_CREATE);
  g_object_bind_property (file->row, "active", file->substitute_row, "sensitive", G_BINDING_SYNC_CREATE);

  insert_row (self, file->row);
  insert_row (self, file->substitute_row);
  g_hash_table_insert (self->files, g_strdup (path), file);
  return file;
}

static gboolean
remove_rows (gpointer path, gpointer data, gpointer list)
{
  File *file = data;

  gtk_list_box_remove (list, GTK_WIDGET (file->row));
  gtk_list_box_remove (list, file->substitute_row);
  return TRUE;
}

/* Takes the path that was typed, if there is one. */
static gboolean
add_typed_file (SkerryHiddenSection *self)
{
  g_autofree char *typed = g_strstrip (g_strdup (gtk_editable_get_text (GTK_EDITABLE (self->add_row))));
  g_autoptr (SkerrySpec) trial = skerry_spec_new ();
  g_autoptr (GError) error = NULL;
  const char *path = g_str_has_prefix (typed, "./") ? typed + 2 : typed;
  File *file;

  if (*typed == '\0')
    return TRUE;
  g_hash_table_insert (trial->hidden, g_strdup (path), g_strdup (""));
  if (!skerry_spec_check_field (trial, SKERRY_SPEC_HIDDEN, &error))
    return skerry_field_report (self->add_row, error);

  file = g_hash_table_lookup (self->files, path);
  skerry_toggle_row_set_active ((file != NULL ? file : add_file (self, path, TRUE, ""))->row, TRUE);
  gtk_editable_set_text (GTK_EDITABLE (self->add_row), "");
  return TRUE;
}

static void
add_cb (SkerryHiddenSection *self)
{
  add_typed_file (self);
}

static void
skerry_hidden_section_load (SkerrySection *section, const SkerrySpec *spec, SkerrySandbox *edited)
{
  SkerryHiddenSection *self = SKERRY_HIDDEN_SECTION (section);
  g_autoptr (GList) paths = g_list_sort (g_hash_table_get_keys (spec->hidden), (GCompareFunc) g_strcmp0);

  /* If an existing sandbox does not hide a file, the user chose that. */
  self->ticks_new_files = edited == NULL || skerry_sandbox_get_foreign (edited);
  g_hash_table_foreach_remove (self->files, remove_rows, self->list);
  for (GList *path = paths; path != NULL; path = path->next)
    add_file (self, path->data, TRUE, g_hash_table_lookup (spec->hidden, path->data));
}

static void
skerry_hidden_section_apply_scan (SkerrySection *section, const SkerryProjectScan *scan, gboolean moved)
{
  SkerryHiddenSection *self = SKERRY_HIDDEN_SECTION (section);
  g_autofree char *folders = g_strjoinv (", ", scan->dependency_folders);
  g_autofree char *shown = g_filename_display_name (folders);
  g_autofree char *note = g_strdup_printf (
      ngettext ("%s gets an empty volume of its own inside, so the agent’s installs do not break yours.",
                "%s each get an empty volume of their own inside, so the agent’s installs do not break yours.",
                g_strv_length (scan->dependency_folders)),
      shown);

  if (moved)
    {
      self->ticks_new_files = TRUE;
      g_hash_table_foreach_remove (self->files, remove_rows, self->list);
    }
  for (char **path = scan->secret_files; *path != NULL; path++)
    if (!g_hash_table_contains (self->files, *path))
      add_file (self, *path, self->ticks_new_files, "");

  gtk_label_set_text (self->dependencies_label, note);
  gtk_widget_set_visible (GTK_WIDGET (self->dependencies_label), *folders != '\0');
}

static void
save_file (gpointer path, gpointer data, gpointer hidden)
{
  File *file = data;

  if (skerry_toggle_row_get_active (file->row))
    g_hash_table_insert (hidden, g_strdup (path),
                         gtk_widget_get_visible (file->substitute_row) ? skerry_field_dup_text (file->substitute)
                                                                       : g_strdup (""));
}

static gboolean
skerry_hidden_section_save (SkerrySection *section, SkerrySpec *spec)
{
  SkerryHiddenSection *self = SKERRY_HIDDEN_SECTION (section);
  gboolean valid = add_typed_file (self);

  g_hash_table_remove_all (spec->hidden);
  g_hash_table_foreach (self->files, save_file, spec->hidden);
  return valid;
}

static void
skerry_hidden_section_finalize (GObject *object)
{
  g_hash_table_unref (SKERRY_HIDDEN_SECTION (object)->files);

  G_OBJECT_CLASS (skerry_hidden_section_parent_class)->finalize (object);
}

static void
skerry_hidden_section_class_init (SkerryHiddenSectionClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = skerry_hidden_section_finalize;
  SKERRY_SECTION_CLASS (klass)->load = skerry_hidden_section_load;
  SKERRY_SECTION_CLASS (klass)->scan = skerry_hidden_section_apply_scan;
  SKERRY_SECTION_CLASS (klass)->save = skerry_hidden_section_save;

  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-hidden-section.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerryHiddenSection, list);
  gtk_widget_class_bind_template_child (widget_class, SkerryHiddenSection, add_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryHiddenSection, dependencies_label);
  gtk_widget_class_bind_template_callback (widget_class, add_cb);
}

static void
skerry_hidden_section_init (SkerryHiddenSection *self)
{
  self->files = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  gtk_widget_init_template (GTK_WIDGET (self));
  skerry_section_own_field (SKERRY_SECTION (self), SKERRY_SPEC_HIDDEN, self->add_row);
}
