#include "config.h"

#include "ui/changes/skerry-change-pane.h"

#include "base/skerry-error.h"
#include "base/skerry-patch.h"
#include "base/skerry-values.h"
#include "ui/changes/skerry-change-list.h"
#include "ui/common/text/skerry-code-view.h"
#include "ui/compat/skerry-banner.h"
#include "ui/editor/skerry-open-in-editor.h"

#include <glib/gi18n.h>

/* A text view lays out a whole line at once, which for a minified file would freeze the window. */
#define MAX_LINE_BYTES 2000
#define MAX_LINES 20000

struct _SkerryChangePane
{
  GtkBox parent_instance;

  GtkWidget *back_button;
  GtkLabel *title;
  GtkLabel *subtitle;
  GtkWidget *open_button;
  GtkWidget *restore_button;
  GtkWidget *question;
  GtkLabel *reason;
  GtkButton *reject_button;
  GtkButton *accept_button;
  SkerryBanner *risk_banner;
  SkerryBanner *obstacle_banner;
  SkerryCodeView *code;

  GCancellable *loading;
  char *project; /* These are what the editor would open. */
  char *path;
  guint line;
};

G_DEFINE_FINAL_TYPE (SkerryChangePane, skerry_change_pane, GTK_TYPE_BOX)

/* Without the header, and within the limits above. */
static char *
trim_patch (const char *patch)
{
  GString *text = g_string_new (NULL);

  for (guint number = 0; *patch != '\0'; number++)
    {
      const char *end = strchrnul (patch, '\n');
      const char *cut = end - patch > MAX_LINE_BYTES ? g_utf8_find_prev_char (patch, patch + MAX_LINE_BYTES) : end;

      if (number == MAX_LINES)
        {
          g_string_append (text, _ ("… “skerry diff” shows the rest"));
          break;
        }
      if (number >= 2)
        g_string_append_printf (text, "%.*s%s\n", (int) (cut - patch), patch,
                                cut < end ? _ ("… “skerry diff” shows the rest") : "");
      patch = end + (*end == '\n');
    }
  return g_string_free (text, FALSE);
}

static void
patch_loaded_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  SkerryChangePane *self = user_data;
  g_autoptr (GError) error = NULL;
  g_autofree char *patch = skerry_history_patch_finish (SKERRY_HISTORY (source), result, &error);

  if (skerry_is_cancelled (error))
    return;

  g_autofree char *text = patch != NULL ? trim_patch (patch) : g_strdup (error->message);

  skerry_code_view_set_text (self->code, text);
  self->line = skerry_patch_find_first_change (patch);
}

static void
stop_loading (SkerryChangePane *self)
{
  g_cancellable_cancel (self->loading);
  g_clear_object (&self->loading);
}

static void
ask (SkerryChangePane *self, const SkerryChange *change)
{
  const char *conflict = change->kind == SKERRY_CHANGE_DELETED
                             ? _ ("You changed this, and the sandbox deleted it. Your version is in the project.")
                         : change->kind == SKERRY_CHANGE_ADDED
                             ? _ ("You deleted or moved this, and the sandbox changed it. It is not in the project.")
                             : _ ("You and the sandbox both changed this. Your version is in the project. Lines with − "
                                  "are yours, and lines with + are the sandbox’s.");
  g_autofree char *reason =
      g_strjoin ("\n",
                 change->is_conflict ? conflict : _ ("This change stays out of your project until you accept it."),
                 change->risk, NULL);

  gtk_label_set_label (self->reason, reason);
  gtk_button_set_label (self->reject_button, change->is_conflict ? _ ("_Keep Mine") : _ ("Re_ject"));
  gtk_button_set_label (self->accept_button, change->is_conflict ? _ ("Use the _Sandbox’s") : _ ("A_ccept"));
}

/* A change that waits is not in the project, so the file there is the user's version or none. */
static void
offer_editor (SkerryChangePane *self, SkerryHistory *history, const SkerryChange *change)
{
  g_autoptr (SkerryProject) project = skerry_workspace_dup_project (skerry_history_get_workspace (history));
  gboolean is_here = project != NULL && project->runtime == NULL;
  gboolean exists = change->kind != (change->waiting != 0 ? SKERRY_CHANGE_ADDED : SKERRY_CHANGE_DELETED);

  skerry_take_string (&self->project, is_here ? g_strdup (project->folder) : NULL);
  skerry_take_string (&self->path, g_strdup (change->path));
  self->line = 0;
  gtk_widget_set_visible (self->open_button, is_here && exists && change->type == SKERRY_ITEM_FILE);
}

static void
open_clicked_cb (SkerryChangePane *self)
{
  skerry_open_in_editor (GTK_WIDGET (self), self->project, self->path, self->line);
}

void
skerry_change_pane_show (SkerryChangePane *self, SkerryHistory *history, SkerryDiff *diff, const SkerryChange *change)
{
  stop_loading (self);
  if (change == NULL || !g_str_equal (change->label, gtk_label_get_label (self->title)))
    skerry_code_view_set_text (self->code, NULL);
  if (change == NULL)
    {
      gtk_widget_set_visible (self->open_button, FALSE);
      return;
    }

  gboolean has_lines = change->added + change->removed > 0;
  gboolean waits = change->waiting != 0;
  gboolean has_obstacle = !waits && !change->restorable;
  g_autofree char *subtitle =
      g_strjoin (" · ", skerry_change_describe_state (change), has_obstacle ? NULL : change->note, NULL);

  gtk_label_set_label (self->title, change->label);
  gtk_label_set_label (self->subtitle, subtitle);
  offer_editor (self, history, change);
  if (waits)
    ask (self, change);
  gtk_widget_set_visible (self->question, waits);
  gtk_widget_set_visible (self->restore_button, !waits);
  skerry_banner_show (self->risk_banner, waits ? NULL : change->risk, NULL);
  skerry_banner_show (self->obstacle_banner, has_obstacle ? change->note : NULL, NULL);
  gtk_widget_set_visible (GTK_WIDGET (self->code), has_lines);
  if (has_lines)
    {
      self->loading = g_cancellable_new ();
      skerry_history_patch_async (history, diff, change, self->loading, patch_loaded_cb, self);
    }
}

void
skerry_change_pane_set_narrow (SkerryChangePane *self, gboolean narrow)
{
  gtk_widget_set_visible (self->back_button, narrow);
}

static void
skerry_change_pane_dispose (GObject *object)
{
  SkerryChangePane *self = SKERRY_CHANGE_PANE (object);

  stop_loading (self);
  g_clear_pointer (&self->project, g_free);
  g_clear_pointer (&self->path, g_free);
  G_OBJECT_CLASS (skerry_change_pane_parent_class)->dispose (object);
}

static void
skerry_change_pane_class_init (SkerryChangePaneClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = skerry_change_pane_dispose;
  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-change-pane.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerryChangePane, back_button);
  gtk_widget_class_bind_template_child (widget_class, SkerryChangePane, title);
  gtk_widget_class_bind_template_child (widget_class, SkerryChangePane, subtitle);
  gtk_widget_class_bind_template_child (widget_class, SkerryChangePane, open_button);
  gtk_widget_class_bind_template_child (widget_class, SkerryChangePane, restore_button);
  gtk_widget_class_bind_template_child (widget_class, SkerryChangePane, question);
  gtk_widget_class_bind_template_child (widget_class, SkerryChangePane, reason);
  gtk_widget_class_bind_template_child (widget_class, SkerryChangePane, reject_button);
  gtk_widget_class_bind_template_child (widget_class, SkerryChangePane, accept_button);
  gtk_widget_class_bind_template_child (widget_class, SkerryChangePane, risk_banner);
  gtk_widget_class_bind_template_child (widget_class, SkerryChangePane, obstacle_banner);
  gtk_widget_class_bind_template_child (widget_class, SkerryChangePane, code);
  gtk_widget_class_bind_template_callback (widget_class, open_clicked_cb);
}

static void
skerry_change_pane_init (SkerryChangePane *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
