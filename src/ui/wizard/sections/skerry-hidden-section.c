#include "config.h"

#include "ui/wizard/sections/skerry-hidden-section.h"

#include <glib/gi18n.h>

#include "ui/common/rows/skerry-content-row.h"
#include "ui/common/rows/skerry-toggle-row.h"

/* A project can have thousands of secrets, all hidden whether or not they have a row. */
#define FIRST_ROWS 12

typedef struct
{
  SkerryToggleRow *row;
  GtkWidget *substitute_row;
  GtkTextView *substitute;
  gboolean is_named;                /* The user hid it, so it stays hidden whatever it holds. */
  gboolean is_let_in;               /* The user let it in, by name. */
  const SkerrySurveySecret *secret; /* In the survey, or NULL. */
} File;

struct _SkerryHiddenSection
{
  SkerrySection parent_instance;

  GtkListBox *list;
  GtkWidget *more_row;
  GtkWidget *add_row;
  GtkWidget *let_in_row;

  GHashTable *files; /* A path or pattern in the project, to its File. */
  SkerrySurvey *survey;
  gboolean is_editing;
};

G_DEFINE_FINAL_TYPE (SkerryHiddenSection, skerry_hidden_section, SKERRY_TYPE_SECTION)

static void
insert_row (SkerryHiddenSection *self, gpointer row)
{
  gtk_list_box_insert (self->list, row, gtk_list_box_row_get_index (GTK_LIST_BOX_ROW (self->more_row)));
}

static const char *
describe (SkerryHiddenSection *self, const char *path, const File *file)
{
  if (self->survey != NULL && file->secret == NULL && !skerry_survey_has_match (self->survey, path))
    return _ ("Matches nothing in the project now");
  if (!skerry_toggle_row_get_active (file->row))
    return file->secret != NULL || file->is_let_in ? _ ("Let in: the agent and its model can read it") : "";
  if (file->secret == NULL && file->is_let_in && !file->is_named)
    return _ ("No longer let in: any secret in it is hidden");
  if (file->secret != NULL && file->secret->is_partial && !file->is_named)
    return _ ("Enters with only the secret removed");
  return "";
}

static void
update_subtitle (gpointer path, gpointer file, gpointer self)
{
  adw_action_row_set_subtitle (ADW_ACTION_ROW (((File *) file)->row), describe (self, path, file));
}

static void
toggled_cb (SkerryHiddenSection *self, GParamSpec *pspec, SkerryToggleRow *row)
{
  GHashTableIter iter;
  gpointer path, file;

  for (g_hash_table_iter_init (&iter, self->files); g_hash_table_iter_next (&iter, &path, &file);)
    if (((File *) file)->row == row)
      update_subtitle (path, file, self);
}

static File *
add_file (SkerryHiddenSection *self, const char *path, gboolean hidden, const char *substitute)
{
  g_autofree char *title = g_filename_display_name (path);
  g_autofree char *label = g_strdup_printf (_ ("Substitute for %s"), title);
  GtkWidget *button = g_object_new (GTK_TYPE_TOGGLE_BUTTON, "label", _ ("Substitute"), "valign", GTK_ALIGN_CENTER,
                                    "has-frame", FALSE, "active", *substitute != '\0', "tooltip-text", label, NULL);
  File *file = g_new0 (File, 1);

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
  g_signal_connect_object (file->row, "notify::active", G_CALLBACK (toggled_cb), self, G_CONNECT_SWAPPED);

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

/* Takes the path that was typed in @entry, if there is one. */
static gboolean
take_typed (SkerryHiddenSection *self, GtkWidget *entry)
{
  g_autofree char *path = g_strstrip (g_strdup (gtk_editable_get_text (GTK_EDITABLE (entry))));
  gboolean hides = entry == self->add_row;
  g_autoptr (GError) error = NULL;

  if (*path == '\0')
    return TRUE;
  if (!skerry_rules_tidy_path (path, &error))
    return skerry_field_report (entry, error);

  File *file = g_hash_table_lookup (self->files, path) ?: add_file (self, path, hides, "");

  file->is_named = hides;
  file->is_let_in = !hides;
  skerry_toggle_row_set_active (file->row, hides);
  update_subtitle (path, file, self);
  gtk_editable_set_text (GTK_EDITABLE (entry), "");
  return TRUE;
}

static void
add_cb (SkerryHiddenSection *self, GtkWidget *entry)
{
  take_typed (self, entry);
}

/* The paths of the rows that let something in. */
static GStrv
dup_let_in (SkerryHiddenSection *self)
{
  g_autoptr (GList) paths = g_list_sort (g_hash_table_get_keys (self->files), (GCompareFunc) g_strcmp0);
  g_autoptr (GStrvBuilder) let_in = g_strv_builder_new ();

  for (GList *path = paths; path != NULL; path = path->next)
    {
      const File *file = g_hash_table_lookup (self->files, path->data);

      if (!skerry_toggle_row_get_active (file->row) && (file->secret != NULL || file->is_let_in))
        g_strv_builder_add (let_in, path->data);
    }
  return g_strv_builder_end (let_in);
}

/* Gives the survey's secrets rows, up to @limit new ones. */
static void
show_secrets (SkerryHiddenSection *self, guint limit)
{
  g_auto (GStrv) let_in = dup_let_in (self);
  g_autoptr (GPtrArray) secrets = skerry_survey_list_secrets (self->survey, let_in);
  guint added = 0;
  guint rest = 0;

  for (guint i = 0; i < secrets->len; i++)
    {
      const SkerrySurveySecret *secret = secrets->pdata[i];
      File *file = g_hash_table_lookup (self->files, secret->path);

      if (file == NULL && added++ < limit)
        file = add_file (self, secret->path, TRUE, "");
      if (file != NULL)
        file->secret = secret;
      else
        rest++;
    }
  g_hash_table_foreach (self->files, update_subtitle, self);

  g_autofree char *title =
      g_strdup_printf (ngettext ("Show %u More Hidden File", "Show %u More Hidden Files", rest), rest);

  adw_preferences_row_set_title (ADW_PREFERENCES_ROW (self->more_row), title);
  gtk_widget_set_visible (self->more_row, rest > 0);
}

static void
more_cb (SkerryHiddenSection *self)
{
  int place = gtk_list_box_row_get_index (GTK_LIST_BOX_ROW (self->more_row));

  show_secrets (self, SKERRY_MAX_LIST_LENGTH);
  gtk_widget_grab_focus (GTK_WIDGET (gtk_list_box_get_row_at_index (self->list, place)));
}

static void
skerry_hidden_section_load (SkerrySection *section, const SkerrySpec *spec, SkerrySandbox *edited)
{
  SkerryHiddenSection *self = SKERRY_HIDDEN_SECTION (section);
  g_autoptr (GList) paths = skerry_spec_list_hidden (spec);

  self->is_editing = edited != NULL;
  g_hash_table_foreach_remove (self->files, remove_rows, self->list);
  g_clear_pointer (&self->survey, skerry_survey_unref);
  gtk_widget_set_visible (self->more_row, FALSE);
  for (GList *path = paths; path != NULL; path = path->next)
    add_file (self, path->data, TRUE, g_hash_table_lookup (spec->hidden, path->data))->is_named = TRUE;
  for (char **path = spec->let_in; *path != NULL; path++)
    if (!g_hash_table_contains (self->files, *path))
      add_file (self, *path, FALSE, "")->is_let_in = TRUE;
  g_hash_table_foreach (self->files, update_subtitle, self);
}

/* A sandbox whose folder was renamed goes on hiding what it hid. What was let in may now be another file. */
static gboolean
remove_for_move (gpointer path, gpointer data, gpointer user_data)
{
  SkerryHiddenSection *self = user_data;
  File *file = data;

  if (self->is_editing && file->is_named && skerry_toggle_row_get_active (file->row))
    return FALSE;
  return remove_rows (path, file, self->list);
}

static void
forget_secret (gpointer path, gpointer data, gpointer unused)
{
  File *file = data;

  file->is_let_in |= file->secret != NULL && !skerry_toggle_row_get_active (file->row);
  file->secret = NULL;
}

static void
skerry_hidden_section_apply_scan (SkerrySection *section, const SkerryProjectScan *scan, gboolean moved)
{
  SkerryHiddenSection *self = SKERRY_HIDDEN_SECTION (section);

  if (scan->survey == NULL)
    return;
  if (moved)
    g_hash_table_foreach_remove (self->files, remove_for_move, self);
  g_hash_table_foreach (self->files, forget_secret, NULL);
  g_clear_pointer (&self->survey, skerry_survey_unref);
  self->survey = skerry_survey_ref (scan->survey);
  show_secrets (self, FIRST_ROWS);
}

/* A secret that was only found needs no listing, and listing it would empty a file that can enter in part. */
static void
save_file (gpointer path, gpointer data, gpointer hidden)
{
  File *file = data;
  gboolean has_substitute = gtk_widget_get_visible (file->substitute_row);

  if (skerry_toggle_row_get_active (file->row) && (file->is_named || has_substitute))
    g_hash_table_insert (hidden, g_strdup (path),
                         has_substitute ? skerry_field_dup_text (file->substitute) : g_strdup (""));
}

static gboolean
skerry_hidden_section_save (SkerrySection *section, SkerrySpec *spec)
{
  SkerryHiddenSection *self = SKERRY_HIDDEN_SECTION (section);
  gboolean valid = take_typed (self, self->add_row);

  valid &= take_typed (self, self->let_in_row);
  g_hash_table_remove_all (spec->hidden);
  g_hash_table_foreach (self->files, save_file, spec->hidden);
  g_strfreev (spec->let_in);
  spec->let_in = dup_let_in (self);
  return valid;
}

static void
skerry_hidden_section_finalize (GObject *object)
{
  SkerryHiddenSection *self = SKERRY_HIDDEN_SECTION (object);

  g_hash_table_unref (self->files);
  g_clear_pointer (&self->survey, skerry_survey_unref);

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
  gtk_widget_class_bind_template_child (widget_class, SkerryHiddenSection, let_in_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryHiddenSection, more_row);
  gtk_widget_class_bind_template_callback (widget_class, more_cb);
  gtk_widget_class_bind_template_callback (widget_class, add_cb);
}

static void
skerry_hidden_section_init (SkerryHiddenSection *self)
{
  self->files = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  gtk_widget_init_template (GTK_WIDGET (self));
  skerry_section_own_field (SKERRY_SECTION (self), SKERRY_SPEC_HIDDEN, self->add_row);
  skerry_section_own_field (SKERRY_SECTION (self), SKERRY_SPEC_LET_IN, self->let_in_row);
}
