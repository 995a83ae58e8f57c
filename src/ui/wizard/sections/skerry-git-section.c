#include "config.h"

#include "ui/wizard/sections/skerry-git-section.h"

#include <glib/gi18n.h>

#include "ui/common/rows/skerry-toggle-row.h"

/* In the order of the template's list. */
static const char *const autocrlf_values[] = { "false", "input", "true" };

struct _SkerryGitSection
{
  SkerrySection parent_instance;

  GtkEditable *name_row;
  GtkEditable *email_row;
  AdwComboRow *autocrlf_row;
  SkerryToggleRow *commit_row;

  GCancellable *cancellable; /* Of the reading of the user's configuration. */
};

G_DEFINE_FINAL_TYPE (SkerryGitSection, skerry_git_section, SKERRY_TYPE_SECTION)

static void
set_autocrlf (SkerryGitSection *self, const char *value)
{
  if (g_regex_match_simple ("^(true|yes|on|1)$", value, G_REGEX_CASELESS, G_REGEX_MATCH_DEFAULT))
    adw_combo_row_set_selected (self->autocrlf_row, 2);
  else
    adw_combo_row_set_selected (self->autocrlf_row, g_ascii_strcasecmp (value, "input") == 0 ? 1 : 0);
}

static void
configuration_read_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autofree char *output = NULL;
  g_auto (GStrv) lines = NULL;
  SkerryGitSection *self = user_data;

  if (!g_subprocess_communicate_utf8_finish (G_SUBPROCESS (source), result, &output, NULL, NULL))
    return;

  lines = g_strsplit (output, "\n", -1);
  for (char **line = lines; *line != NULL; line++)
    {
      g_auto (GStrv) pair = g_strsplit (*line, " ", 2);

      if (g_strcmp0 (pair[0], "core.autocrlf") == 0)
        set_autocrlf (self, pair[1] != NULL ? pair[1] : "true");
      else if (g_str_has_prefix (*line, "user.") && pair[1] != NULL)
        gtk_editable_set_text (g_str_equal (pair[0], "user.name") ? self->name_row : self->email_row, pair[1]);
    }
}

/* Run outside every repository, git reads nothing that an agent could have written. Without git, there is nothing to
 * read. */
static void
read_configuration (SkerryGitSection *self)
{
  g_autoptr (GSubprocess) git = g_subprocess_new (G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_SILENCE,
                                                  NULL, "git", "-C", "/", "--git-dir=/dev/null", "config",
                                                  "--get-regexp", "^(user\\.(name|email)|core\\.autocrlf)$", NULL);

  self->cancellable = g_cancellable_new ();
  if (git != NULL)
    g_subprocess_communicate_utf8_async (git, NULL, self->cancellable, configuration_read_cb, self);
}

static void
stop_reading (SkerryGitSection *self)
{
  g_cancellable_cancel (self->cancellable);
  g_clear_object (&self->cancellable);
}

static void
skerry_git_section_load (SkerrySection *section, const SkerrySpec *spec, SkerrySandbox *edited)
{
  SkerryGitSection *self = SKERRY_GIT_SECTION (section);

  gtk_editable_set_text (self->name_row, spec->git_name);
  gtk_editable_set_text (self->email_row, spec->git_email);
  set_autocrlf (self, spec->git_autocrlf);
  skerry_toggle_row_set_active (self->commit_row, spec->git_writable);

  stop_reading (self);
  if (edited == NULL)
    read_configuration (self);
}

static gboolean
skerry_git_section_save (SkerrySection *section, SkerrySpec *spec)
{
  SkerryGitSection *self = SKERRY_GIT_SECTION (section);

  skerry_field_read (self->name_row, &spec->git_name);
  skerry_field_read (self->email_row, &spec->git_email);
  g_free (spec->git_autocrlf);
  spec->git_autocrlf = g_strdup (autocrlf_values[adw_combo_row_get_selected (self->autocrlf_row)]);
  spec->git_writable = skerry_toggle_row_get_active (self->commit_row);
  return TRUE;
}

static void
skerry_git_section_dispose (GObject *object)
{
  SkerryGitSection *self = SKERRY_GIT_SECTION (object);

  stop_reading (self);

  G_OBJECT_CLASS (skerry_git_section_parent_class)->dispose (object);
}

static void
skerry_git_section_class_init (SkerryGitSectionClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = skerry_git_section_dispose;
  SKERRY_SECTION_CLASS (klass)->load = skerry_git_section_load;
  SKERRY_SECTION_CLASS (klass)->save = skerry_git_section_save;

  g_type_ensure (SKERRY_TYPE_TOGGLE_ROW);
  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-git-section.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerryGitSection, name_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryGitSection, email_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryGitSection, autocrlf_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryGitSection, commit_row);
}

static void
skerry_git_section_init (SkerryGitSection *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  skerry_section_own_field (SKERRY_SECTION (self), SKERRY_SPEC_GIT_NAME, self->name_row);
  skerry_section_own_field (SKERRY_SECTION (self), SKERRY_SPEC_GIT_EMAIL, self->email_row);
}
