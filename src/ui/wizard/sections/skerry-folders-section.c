#include "config.h"

#include "ui/wizard/sections/skerry-folders-section.h"

#include <glib/gi18n.h>

#include "base/skerry-paths.h"
#include "ui/common/skerry-sandbox-text.h"
#include "ui/compat/skerry-desktop.h"

typedef enum
{
  CHOICE_NONE,
  CHOICE_COPY,
  CHOICE_SHARE,
  CHOICE_SHARE_WRITABLE,
  CHOICE_LEAVE_OUT,
  N_CHOICES,
} Choice;

static const char *const choice_titles[N_CHOICES] = { N_ ("Choose…"), N_ ("Copy"), N_ ("Share Read-Only"),
                                                      N_ ("Share Writable"), N_ ("Leave Out") };

typedef struct
{
  char *path;
  guint64 size;              /* If it was asked about for its size, else 0. */
  Choice offered[N_CHOICES]; /* In the order of the row's list. */
  AdwComboRow *row;
} Folder;

struct _SkerryFoldersSection
{
  SkerrySection parent_instance;

  GtkListBox *list;
  GtkWidget *add_row;
  GtkWidget *choose_button;

  GPtrArray *folders;
  char *project;
  SkerrySurvey *survey;
  gboolean is_editing;
};

G_DEFINE_FINAL_TYPE (SkerryFoldersSection, skerry_folders_section, SKERRY_TYPE_SECTION)

static void
folder_free (gpointer data)
{
  Folder *folder = data;

  g_free (folder->path);
  g_free (folder);
}

static Choice
get_choice (const Folder *folder)
{
  return folder->offered[MIN (adw_combo_row_get_selected (folder->row), N_CHOICES - 1)];
}

static gboolean
is_outside (const char *path)
{
  return *path == '/' || *path == '~' || g_str_has_prefix (path, "file:") || g_str_equal (path, "..") ||
         g_str_has_prefix (path, "../");
}

static Folder *
find_folder (SkerryFoldersSection *self, const char *path)
{
  for (guint i = 0; i < self->folders->len; i++)
    if (g_str_equal (((Folder *) self->folders->pdata[i])->path, path))
      return self->folders->pdata[i];
  return NULL;
}

static void
update_subtitles (SkerryFoldersSection *self)
{
  for (guint i = 0; i < self->folders->len; i++)
    {
      const Folder *folder = self->folders->pdata[i];
      Choice choice = get_choice (folder);
      g_autofree char *size = g_format_size (folder->size);
      const char *subtitle = folder->size > 0 ? size : "";

      if (self->survey != NULL && !is_outside (folder->path) && !skerry_survey_has_match (self->survey, folder->path))
        subtitle = _ ("Matches nothing in the project now");
      else if (choice == CHOICE_SHARE)
        subtitle = _ ("The agent can read all of it, secrets too");
      else if (choice == CHOICE_SHARE_WRITABLE)
        subtitle = _ ("The agent can read, change and delete all of it, for good");
      adw_action_row_set_subtitle (ADW_ACTION_ROW (folder->row), subtitle);
      if (choice != CHOICE_NONE)
        skerry_field_set_error (GTK_WIDGET (folder->row), NULL);
    }
}

static void
remove_folder (SkerryFoldersSection *self, Folder *folder)
{
  GtkWidget *row = GTK_WIDGET (folder->row);

  g_ptr_array_remove (self->folders, folder);
  g_signal_handlers_disconnect_by_data (row, self);
  skerry_field_set_error (row, NULL);
  gtk_list_box_remove (self->list, row);
}

static void
remove_cb (SkerryFoldersSection *self, GtkWidget *button)
{
  gtk_widget_grab_focus (self->add_row);
  skerry_field_set_error (self->add_row, NULL);
  for (guint i = 0; i < self->folders->len; i++)
    if (gtk_widget_is_ancestor (button, GTK_WIDGET (((Folder *) self->folders->pdata[i])->row)))
      {
        remove_folder (self, self->folders->pdata[i]);
        return;
      }
}

static GtkWidget *
create_remove_button (SkerryFoldersSection *self, const char *title)
{
  g_autofree char *label = g_strdup_printf (_ ("Remove %s"), title);
  GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "icon-name", "list-remove-symbolic", "valign", GTK_ALIGN_CENTER,
                                    "has-frame", FALSE, "tooltip-text", label, NULL);

  gtk_accessible_update_property (GTK_ACCESSIBLE (button), GTK_ACCESSIBLE_PROPERTY_LABEL, label, -1);
  g_signal_connect_object (button, "clicked", G_CALLBACK (remove_cb), self, G_CONNECT_SWAPPED);
  return button;
}

static gboolean
is_possible (Choice choice, const char *path, gboolean is_folder)
{
  if (choice == CHOICE_SHARE || choice == CHOICE_SHARE_WRITABLE)
    return is_folder;
  return choice != CHOICE_NONE && !is_outside (path) && (choice == CHOICE_COPY || !g_str_equal (path, "."));
}

/* A path that has a row already keeps it. */
static Folder *
add_folder (SkerryFoldersSection *self, const char *path, Choice chosen, gboolean is_folder)
{
  if (find_folder (self, path) != NULL)
    return find_folder (self, path);

  const char *title = g_str_equal (path, ".") ? _ ("The Whole Project") : path;
  g_autoptr (GtkStringList) titles = gtk_string_list_new (NULL);
  Folder *folder = g_new0 (Folder, 1);
  guint count = 0;
  guint selected = 0;

  for (Choice choice = 0; choice < N_CHOICES; choice++)
    if (choice == chosen || is_possible (choice, path, is_folder))
      {
        selected = choice == chosen ? count : selected;
        folder->offered[count++] = choice;
        gtk_string_list_append (titles, _ (choice_titles[choice]));
      }

  folder->path = g_strdup (path);
  folder->row = g_object_new (ADW_TYPE_COMBO_ROW, "use-markup", FALSE, "model", titles, NULL);
  adw_preferences_row_set_title (ADW_PREFERENCES_ROW (folder->row), title);
  adw_combo_row_set_selected (folder->row, selected);
  if (chosen != CHOICE_NONE)
    adw_action_row_add_suffix (ADW_ACTION_ROW (folder->row), create_remove_button (self, title));
  g_signal_connect_object (folder->row, "notify::selected", G_CALLBACK (update_subtitles), self, G_CONNECT_SWAPPED);
  gtk_list_box_insert (self->list, GTK_WIDGET (folder->row),
                       gtk_list_box_row_get_index (GTK_LIST_BOX_ROW (self->add_row)));
  g_ptr_array_add (self->folders, folder);
  return folder;
}

/* Takes the path that was typed, if there is one. Sharing a part of the project would bare its secrets, so that is
 * left for the user to choose. */
static gboolean
take_typed (SkerryFoldersSection *self)
{
  g_autofree char *path = g_strstrip (g_strdup (gtk_editable_get_text (GTK_EDITABLE (self->add_row))));
  g_autoptr (GError) error = NULL;

  if (*path == '\0')
    return TRUE;
  if (*self->project != '\0' && skerry_path_is_within (path, self->project))
    skerry_take_string (&path, g_strconcat (".", path + strlen (self->project), NULL));
  if (!is_outside (path) && !skerry_rules_tidy_path (path, &error))
    return skerry_field_report (self->add_row, error);

  add_folder (self, path,
              is_outside (path)         ? CHOICE_SHARE
              : g_str_equal (path, ".") ? CHOICE_COPY
                                        : CHOICE_LEAVE_OUT,
              TRUE);
  update_subtitles (self);
  gtk_editable_set_text (GTK_EDITABLE (self->add_row), "");
  return TRUE;
}

static void
add_cb (SkerryFoldersSection *self)
{
  take_typed (self);
}

static void
chosen_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  SkerryFoldersSection *self = SKERRY_FOLDERS_SECTION (source);
  g_autoptr (GFile) folder = skerry_choose_finish (result);

  if (folder != NULL && gtk_widget_get_root (GTK_WIDGET (self)) != NULL)
    {
      g_autofree char *path = g_file_get_parse_name (folder);

      gtk_editable_set_text (GTK_EDITABLE (self->add_row), path);
      take_typed (self);
    }
}

static void
choose_cb (SkerryFoldersSection *self)
{
  skerry_choose_folder_async (GTK_WIDGET (self), _ ("Choose a Folder to Add"), NULL, chosen_cb, NULL);
}

static void
remove_all (SkerryFoldersSection *self)
{
  while (self->folders->len > 0)
    remove_folder (self, self->folders->pdata[0]);
}

static void
skerry_folders_section_load (SkerrySection *section, const SkerrySpec *spec, SkerrySandbox *edited)
{
  SkerryFoldersSection *self = SKERRY_FOLDERS_SECTION (section);

  remove_all (self);
  g_clear_pointer (&self->survey, skerry_survey_unref);
  skerry_take_string (&self->project, g_strdup (spec->project));
  self->is_editing = edited != NULL;
  gtk_widget_set_visible (self->choose_button, edited == NULL || skerry_sandbox_get_server_name (edited) == NULL);

  for (guint i = 0; i < spec->shared_folders->len; i++)
    {
      const SkerrySharedFolder *folder = spec->shared_folders->pdata[i];

      add_folder (self, folder->path, folder->writable ? CHOICE_SHARE_WRITABLE : CHOICE_SHARE, TRUE);
    }
  for (char **path = spec->copied; *path != NULL; path++)
    add_folder (self, *path, CHOICE_COPY, TRUE);
  for (char **path = spec->left_out; *path != NULL; path++)
    add_folder (self, *path, CHOICE_LEAVE_OUT, TRUE);
  update_subtitles (self);
}

static void
skerry_folders_section_inherit (SkerrySection *section, const SkerryProfileSnapshot *profile)
{
  SkerryFoldersSection *self = SKERRY_FOLDERS_SECTION (section);

  if (!self->is_editing)
    gtk_widget_set_visible (self->choose_button, profile == NULL || !profile->remote);
}

/* Adds a row for each part that makes the copy too large and has none. */
static void
ask_about_large (SkerryFoldersSection *self)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();

  for (guint i = 0; i < self->folders->len; i++)
    g_strv_builder_add (builder, ((Folder *) self->folders->pdata[i])->path);

  g_auto (GStrv) settled = g_strv_builder_end (builder);
  g_autoptr (GPtrArray) parts = skerry_survey_list_large (self->survey, settled, NULL);

  for (guint i = 0; i < parts->len; i++)
    {
      const SkerrySurveyPart *part = parts->pdata[i];

      add_folder (self, part->path, CHOICE_NONE, part->is_folder)->size = part->size;
    }
  update_subtitles (self);
}

static void
skerry_folders_section_apply_scan (SkerrySection *section, const SkerryProjectScan *scan, gboolean moved)
{
  SkerryFoldersSection *self = SKERRY_FOLDERS_SECTION (section);

  if (scan->survey == NULL)
    return;
  /* An edited sandbox's folder may only have been renamed. */
  if (moved && !self->is_editing)
    remove_all (self);
  skerry_take_string (&self->project, g_strdup (scan->path));
  g_clear_pointer (&self->survey, skerry_survey_unref);
  self->survey = skerry_survey_ref (scan->survey);
  ask_about_large (self);
}

static gboolean
skerry_folders_section_save (SkerrySection *section, SkerrySpec *spec)
{
  SkerryFoldersSection *self = SKERRY_FOLDERS_SECTION (section);
  g_autoptr (GStrvBuilder) copied = g_strv_builder_new ();
  g_autoptr (GStrvBuilder) left_out = g_strv_builder_new ();
  gboolean valid = take_typed (self);

  /* The row that settled a large folder may have been removed. */
  if (self->survey != NULL)
    ask_about_large (self);

  g_ptr_array_set_size (spec->shared_folders, 0);
  for (guint i = 0; i < self->folders->len; i++)
    {
      const Folder *folder = self->folders->pdata[i];
      Choice choice = get_choice (folder);

      if (choice == CHOICE_NONE)
        {
          skerry_field_set_error (GTK_WIDGET (folder->row),
                                  _ ("This makes the copy very large. Choose what becomes of it."));
          valid = FALSE;
        }
      else if (choice == CHOICE_COPY || choice == CHOICE_LEAVE_OUT)
        g_strv_builder_add (choice == CHOICE_COPY ? copied : left_out, folder->path);
      else
        skerry_shared_folders_add (spec->shared_folders, folder->path, choice == CHOICE_SHARE_WRITABLE);
    }

  g_strfreev (spec->copied);
  spec->copied = g_strv_builder_end (copied);
  g_strfreev (spec->left_out);
  spec->left_out = g_strv_builder_end (left_out);
  return valid;
}

static void
skerry_folders_section_finalize (GObject *object)
{
  SkerryFoldersSection *self = SKERRY_FOLDERS_SECTION (object);

  g_ptr_array_unref (self->folders);
  g_free (self->project);
  g_clear_pointer (&self->survey, skerry_survey_unref);

  G_OBJECT_CLASS (skerry_folders_section_parent_class)->finalize (object);
}

static void
skerry_folders_section_class_init (SkerryFoldersSectionClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = skerry_folders_section_finalize;
  SKERRY_SECTION_CLASS (klass)->load = skerry_folders_section_load;
  SKERRY_SECTION_CLASS (klass)->scan = skerry_folders_section_apply_scan;
  SKERRY_SECTION_CLASS (klass)->inherit = skerry_folders_section_inherit;
  SKERRY_SECTION_CLASS (klass)->save = skerry_folders_section_save;

  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-folders-section.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerryFoldersSection, list);
  gtk_widget_class_bind_template_child (widget_class, SkerryFoldersSection, add_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryFoldersSection, choose_button);
  gtk_widget_class_bind_template_callback (widget_class, add_cb);
  gtk_widget_class_bind_template_callback (widget_class, choose_cb);
}

static void
skerry_folders_section_init (SkerryFoldersSection *self)
{
  self->folders = g_ptr_array_new_with_free_func (folder_free);
  self->project = g_strdup ("");
  gtk_widget_init_template (GTK_WIDGET (self));
  skerry_section_own_field (SKERRY_SECTION (self), SKERRY_SPEC_COPIED, self->add_row);
  skerry_section_own_field (SKERRY_SECTION (self), SKERRY_SPEC_LEFT_OUT, self->add_row);
  skerry_section_own_field (SKERRY_SECTION (self), SKERRY_SPEC_SHARED_FOLDERS, self->add_row);
}
