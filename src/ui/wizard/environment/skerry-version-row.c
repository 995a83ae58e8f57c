#include "config.h"

#include "ui/wizard/environment/skerry-version-row.h"

#include <glib/gi18n.h>

#include "base/skerry-values.h"
#include "ui/common/forms/skerry-field.h"
#include "ui/common/skerry-widgets.h"
#include "ui/wizard/environment/skerry-rows.h"
#include "ui/wizard/skerry-wording.h"

struct _SkerryVersionRow
{
  SkerryControlRow parent_instance;

  const SkerryTechnology *technology;
  SkerryEnvironment *environment;
  GtkWidget *entry;

  char *source_file;
  char *source_version;
  char *answer;
  gboolean is_missing;
};

enum
{
  CHANGED,
  REMOVED,
  N_SIGNALS
};

static guint signals[N_SIGNALS];

G_DEFINE_FINAL_TYPE (SkerryVersionRow, skerry_version_row, SKERRY_TYPE_CONTROL_ROW)

static const char *
get_version (SkerryVersionRow *self)
{
  return g_hash_table_lookup (self->environment->versions, self->technology->id);
}

static char *
describe (SkerryVersionRow *self)
{
  if (self->answer != NULL && !self->is_missing)
    return g_strdup (self->answer);
  if (self->source_file != NULL && g_strcmp0 (self->source_version, get_version (self)) == 0)
    /* Translators: %s is the file of a project that asks for a version. */
    return g_strdup_printf (_ ("From %s"), self->source_file);
  if (self->source_file != NULL)
    /* Translators: A file of a project, and a version. */
    return g_strdup_printf (_ ("%s asks for %s"), self->source_file, self->source_version);
  return g_strdup (self->technology->always ? _ ("Always included") : _ (self->technology->description));
}

static void
update_subtitle (SkerryVersionRow *self)
{
  g_autofree char *text = describe (self);
  g_autofree char *valid = g_utf8_make_valid (text, -1);

  adw_action_row_set_subtitle (ADW_ACTION_ROW (self), valid);
}

static void
entry_changed_cb (SkerryVersionRow *self)
{
  char *typed = skerry_trim_pasted (gtk_editable_get_text (GTK_EDITABLE (self->entry)));

  if (typed != NULL)
    g_hash_table_insert (self->environment->versions, g_strdup (self->technology->id), typed);
  else
    g_hash_table_remove (self->environment->versions, self->technology->id);
  g_clear_pointer (&self->answer, g_free);
  update_subtitle (self);
  g_signal_emit (self, signals[CHANGED], 0);
}

static void
remove_clicked_cb (SkerryVersionRow *self)
{
  skerry_environment_set_technology (self->environment, self->technology->id, FALSE);
  g_signal_emit (self, signals[REMOVED], 0);
}

static gboolean
skerry_version_row_grab_focus (GtkWidget *widget)
{
  SkerryVersionRow *self = SKERRY_VERSION_ROW (widget);

  return self->entry != NULL && gtk_widget_grab_focus (self->entry);
}

static void
skerry_version_row_finalize (GObject *object)
{
  SkerryVersionRow *self = SKERRY_VERSION_ROW (object);

  g_free (self->source_file);
  g_free (self->source_version);
  g_free (self->answer);

  G_OBJECT_CLASS (skerry_version_row_parent_class)->finalize (object);
}

static void
skerry_version_row_class_init (SkerryVersionRowClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_version_row_finalize;
  GTK_WIDGET_CLASS (klass)->grab_focus = skerry_version_row_grab_focus;

  signals[CHANGED] =
      g_signal_new ("changed", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  signals[REMOVED] =
      g_signal_new ("removed", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
skerry_version_row_init (SkerryVersionRow *self)
{
  adw_preferences_row_set_use_markup (ADW_PREFERENCES_ROW (self), FALSE);
}

static void
add_entry (SkerryVersionRow *self, const char *default_version)
{
  self->entry =
      g_object_new (GTK_TYPE_ENTRY, "valign", GTK_ALIGN_CENTER, "width-chars", 8, "max-width-chars", 8,
                    "activates-default", TRUE, "input-hints", GTK_INPUT_HINT_NO_SPELLCHECK, "placeholder-text",
                    default_version, "text", get_version (self) != NULL ? get_version (self) : "", NULL);
  /* Translators: %s is a runtime, tool or service, such as Python. */
  skerry_widget_name (self->entry, _ ("%s Version"), self->technology->title);
  adw_action_row_add_suffix (ADW_ACTION_ROW (self), self->entry);
  skerry_field_set_input (GTK_WIDGET (self), self->entry);
  skerry_field_watch (self, G_CALLBACK (entry_changed_cb), self);
}

SkerryVersionRow *
skerry_version_row_new (const SkerryTechnology *technology, SkerryEnvironment *environment)
{
  SkerryVersionRow *self = g_object_new (SKERRY_TYPE_VERSION_ROW, "title", technology->title, NULL);
  const char *default_version = skerry_word_default_version (technology);
  GtkWidget *remove =
      skerry_row_button_new ("list-remove-symbolic", g_strdup_printf (_ ("Remove %s"), technology->title));

  self->technology = technology;
  self->environment = environment;
  if (default_version != NULL)
    add_entry (self, default_version);
  gtk_widget_set_sensitive (remove, !technology->always);
  g_signal_connect_swapped (remove, "clicked", G_CALLBACK (remove_clicked_cb), self);
  adw_action_row_add_suffix (ADW_ACTION_ROW (self), remove);
  update_subtitle (self);
  return self;
}

const char *
skerry_version_row_get_id (SkerryVersionRow *self)
{
  return self->technology->id;
}

void
skerry_version_row_set_source (SkerryVersionRow *self, const char *file, const char *version)
{
  skerry_take_string (&self->source_file, g_strdup (file));
  skerry_take_string (&self->source_version, g_strdup (version));
  update_subtitle (self);
}

void
skerry_version_row_set_answer (SkerryVersionRow *self, const char *message, gboolean is_missing)
{
  skerry_take_string (&self->answer, g_strdup (message));
  self->is_missing = is_missing;
  update_subtitle (self);
  if (is_missing)
    skerry_field_set_error (GTK_WIDGET (self), message);
}

gboolean
skerry_version_row_check (SkerryVersionRow *self)
{
  g_autoptr (SkerryEnvironment) alone = skerry_environment_new ();
  g_autoptr (GError) error = NULL;

  if (self->answer != NULL && self->is_missing)
    {
      skerry_field_set_error (GTK_WIDGET (self), self->answer);
      return FALSE;
    }
  skerry_environment_set_technology (alone, self->technology->id, TRUE);
  if (get_version (self) != NULL)
    g_hash_table_insert (alone->versions, g_strdup (self->technology->id), g_strdup (get_version (self)));
  skerry_environment_check_versions (alone, &error);
  return skerry_field_report (GTK_WIDGET (self), error);
}
