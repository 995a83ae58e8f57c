#include "config.h"

#include "ui/changes/skerry-change-pane.h"

#include "base/skerry-error.h"
#include "base/skerry-patch.h"
#include "base/skerry-values.h"
#include "ui/changes/skerry-change-list.h"
#include "ui/common/text/skerry-diff-view.h"
#include "ui/compat/skerry-banner.h"
#include "ui/editor/skerry-open-in-editor.h"

#include <glib/gi18n.h>

struct _SkerryChangePane
{
  GtkBox parent_instance;

  GtkWidget *back_button;
  GtkLabel *title;
  GtkLabel *subtitle;
  GtkWidget *open_button;
  GtkWidget *undone_badge;
  GtkButton *restore_button;
  GtkWidget *question;
  GtkLabel *reason;
  GtkButton *reject_button;
  GtkButton *accept_button;
  SkerryBanner *risk_banner;
  SkerryBanner *obstacle_banner;
  GtkWidget *scroller;
  SkerryDiffView *lines;
  AdwStatusPage *no_lines;

  GCancellable *loading;
  char *project; /* These are what the editor would open. */
  char *path;
  guint line;
};

G_DEFINE_FINAL_TYPE (SkerryChangePane, skerry_change_pane, GTK_TYPE_BOX)

/* Without lines, it says so, with @reason if that is not NULL. */
static void
show_lines (SkerryChangePane *self, gboolean has_lines, const char *reason)
{
  g_autofree char *markup = reason != NULL ? g_markup_escape_text (reason, -1) : NULL;

  adw_status_page_set_description (self->no_lines, markup);
  gtk_widget_set_visible (self->scroller, has_lines);
}

static void
patch_loaded_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  SkerryChangePane *self = user_data;
  g_autoptr (GError) error = NULL;
  g_autofree char *patch = skerry_history_patch_finish (SKERRY_HISTORY (source), result, &error);

  if (skerry_is_cancelled (error))
    return;

  /* The title says what the patch's header would. */
  const char *header_end = patch != NULL ? strstr (patch, "\n@@ ") : NULL;

  skerry_diff_view_set_patch (self->lines, header_end != NULL ? header_end + 1 : NULL,
                              gtk_label_get_label (self->title));
  show_lines (self, header_end != NULL, error != NULL ? error->message : NULL);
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

typedef struct
{
  const char *label;
  const char *tooltip;
} Offer;

/* What taking back @change does to the project. */
static Offer
describe_restore (const SkerryChange *change)
{
  gboolean is_folder = change->type == SKERRY_ITEM_FOLDER;

  if (change->type == SKERRY_ITEM_REPOSITORY || change->type == SKERRY_ITEM_DATA ||
      change->kind == SKERRY_CHANGE_MODIFIED)
    return (Offer){ _ ("_Revert"), _ ("Take Back This Change Only") };
  if (change->kind == SKERRY_CHANGE_ADDED)
    return (Offer){ is_folder ? _ ("_Delete Folder") : _ ("_Delete File"), _ ("Remove What the Sandbox Added") };
  if (change->kind == SKERRY_CHANGE_DELETED)
    return (Offer){ is_folder ? _ ("_Restore Folder") : _ ("_Restore File"),
                    _ ("Bring Back What the Sandbox Deleted") };
  if (change->added + change->removed == 0 && change->note == NULL)
    return (Offer){ _ ("_Rename Back"), _ ("Give the File Its Old Name") };
  return (Offer){ _ ("_Revert and Rename Back"), _ ("Give the File Its Old Name and Content") };
}

static void
offer_restore (SkerryChangePane *self, const SkerryChange *change)
{
  Offer offer = describe_restore (change);

  g_object_set (self->restore_button, "label", offer.label, "tooltip-text", offer.tooltip, "visible",
                change->waiting == 0 && !change->is_undone, NULL);
  gtk_widget_set_visible (self->undone_badge, change->is_undone);
}

/* A change that waits or is undone is not in the project, so the file there is the earlier version or none. */
static void
offer_editor (SkerryChangePane *self, SkerryHistory *history, const SkerryChange *change)
{
  g_autoptr (SkerryProject) project = skerry_workspace_dup_project (skerry_history_get_workspace (history));
  gboolean is_here = project != NULL && project->runtime == NULL;
  gboolean is_made = change->waiting == 0 && !change->is_undone;
  gboolean exists = change->kind != (is_made ? SKERRY_CHANGE_DELETED : SKERRY_CHANGE_ADDED);
  gboolean has_old_name = change->kind == SKERRY_CHANGE_RENAMED && !is_made;

  skerry_take_string (&self->project, is_here ? g_strdup (project->folder) : NULL);
  skerry_take_string (&self->path, g_strdup (has_old_name ? change->other_path : change->path));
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
    skerry_diff_view_set_patch (self->lines, NULL, NULL);
  if (change == NULL)
    {
      gtk_widget_set_visible (self->open_button, FALSE);
      return;
    }

  gboolean has_lines = change->added + change->removed > 0;
  gboolean waits = change->waiting != 0;
  gboolean has_obstacle = !waits && !change->restorable;
  g_autofree char *state = skerry_change_dup_state (change);
  g_autofree char *subtitle = g_strjoin (" · ", state, has_obstacle ? NULL : change->note, NULL);

  gtk_label_set_label (self->title, change->label);
  gtk_label_set_label (self->subtitle, subtitle);
  offer_editor (self, history, change);
  if (waits)
    ask (self, change);
  gtk_widget_set_visible (self->question, waits);
  offer_restore (self, change);
  skerry_banner_show (self->risk_banner, waits ? NULL : change->risk, NULL);
  skerry_banner_show (self->obstacle_banner, has_obstacle ? change->note : NULL, NULL);
  show_lines (self, has_lines,
              change->kind == SKERRY_CHANGE_RENAMED && change->note == NULL ? _ ("Only its name has changed") : NULL);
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
  g_type_ensure (SKERRY_TYPE_DIFF_VIEW);
  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-change-pane.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerryChangePane, back_button);
  gtk_widget_class_bind_template_child (widget_class, SkerryChangePane, title);
  gtk_widget_class_bind_template_child (widget_class, SkerryChangePane, subtitle);
  gtk_widget_class_bind_template_child (widget_class, SkerryChangePane, open_button);
  gtk_widget_class_bind_template_child (widget_class, SkerryChangePane, undone_badge);
  gtk_widget_class_bind_template_child (widget_class, SkerryChangePane, restore_button);
  gtk_widget_class_bind_template_child (widget_class, SkerryChangePane, question);
  gtk_widget_class_bind_template_child (widget_class, SkerryChangePane, reason);
  gtk_widget_class_bind_template_child (widget_class, SkerryChangePane, reject_button);
  gtk_widget_class_bind_template_child (widget_class, SkerryChangePane, accept_button);
  gtk_widget_class_bind_template_child (widget_class, SkerryChangePane, risk_banner);
  gtk_widget_class_bind_template_child (widget_class, SkerryChangePane, obstacle_banner);
  gtk_widget_class_bind_template_child (widget_class, SkerryChangePane, scroller);
  gtk_widget_class_bind_template_child (widget_class, SkerryChangePane, lines);
  gtk_widget_class_bind_template_child (widget_class, SkerryChangePane, no_lines);
  gtk_widget_class_bind_template_callback (widget_class, open_clicked_cb);
}

static void
skerry_change_pane_init (SkerryChangePane *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
