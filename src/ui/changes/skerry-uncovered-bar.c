#include "config.h"

#include "ui/changes/skerry-uncovered-bar.h"

#include "ui/changes/skerry-omission-list.h"
#include "ui/compat/skerry-dialogs.h"
#include "workspace/checkpoints/skerry-diff.h"
#include "workspace/checkpoints/skerry-scope.h"

#include <glib/gi18n.h>

#define MAX_NAMES_LENGTH 400

struct _SkerryUncoveredBar
{
  GtkButton parent_instance;

  GtkLabel *label;
  GPtrArray *omissions;
};

G_DEFINE_FINAL_TYPE (SkerryUncoveredBar, skerry_uncovered_bar, GTK_TYPE_BUTTON)

void
skerry_uncovered_bar_set_omissions (SkerryUncoveredBar *self, GPtrArray *omissions)
{
  g_autoptr (GString) names = g_string_new (NULL);
  guint changed = 0;

  g_clear_pointer (&self->omissions, g_ptr_array_unref);
  self->omissions = omissions != NULL ? g_ptr_array_ref (omissions) : g_ptr_array_new ();
  for (guint i = 0; i < self->omissions->len; i++)
    {
      SkerryOmission *omission = self->omissions->pdata[i];

      changed += omission->kind != SKERRY_CHANGE_NONE;
      if (names->len < MAX_NAMES_LENGTH)
        g_string_append_printf (names, "%s%s", i > 0 ? ", " : "", omission->label);
    }

  g_autofree char *text =
      changed == 0
          ? g_strdup_printf (_ ("Not covered: %s"), names->str)
          : g_strdup_printf (ngettext ("Not covered (%u changed): %s", "Not covered (%u changed): %s", changed),
                             changed, names->str);

  gtk_label_set_label (self->label, text);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_LABEL, text, -1);
  gtk_widget_set_visible (GTK_WIDGET (self), self->omissions->len > 0);
}

static void
skerry_uncovered_bar_clicked (GtkButton *button)
{
  g_autofree char *size = g_format_size (SKERRY_MAX_FILE_SIZE);
  g_autofree char *text =
      g_strdup_printf (_ ("Checkpoints leave out ignored files, installed dependencies and anything "
                          "over %s. Skerry cannot bring these back, and a restore never touches "
                          "them. Changes inside a folder listed here go unseen."),
                       size);
  GtkWidget *list = skerry_omission_list_new (SKERRY_UNCOVERED_BAR (button)->omissions, _ ("Not Covered"));
  GtkWidget *box = g_object_new (GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "spacing", 12, "margin-top", 12,
                                 "margin-bottom", 18, "margin-start", 18, "margin-end", 18, NULL);

  gtk_widget_set_vexpand (list, TRUE);
  gtk_box_append (GTK_BOX (box), g_object_new (GTK_TYPE_LABEL, "label", text, "wrap", TRUE, "xalign", 0.F, NULL));
  gtk_box_append (GTK_BOX (box), list);
  skerry_dialog_present (GTK_WIDGET (button), _ ("Not Covered"), box, 500, 480);
}

static void
skerry_uncovered_bar_finalize (GObject *object)
{
  g_clear_pointer (&SKERRY_UNCOVERED_BAR (object)->omissions, g_ptr_array_unref);
  G_OBJECT_CLASS (skerry_uncovered_bar_parent_class)->finalize (object);
}

static void
skerry_uncovered_bar_class_init (SkerryUncoveredBarClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_uncovered_bar_finalize;
  GTK_BUTTON_CLASS (klass)->clicked = skerry_uncovered_bar_clicked;
}

static void
skerry_uncovered_bar_init (SkerryUncoveredBar *self)
{
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 9);

  self->label = g_object_new (GTK_TYPE_LABEL, "ellipsize", PANGO_ELLIPSIZE_END, NULL);
  gtk_box_append (GTK_BOX (box), gtk_image_new_from_icon_name ("view-conceal-symbolic"));
  gtk_box_append (GTK_BOX (box), GTK_WIDGET (self->label));
  gtk_button_set_child (GTK_BUTTON (self), box);
  gtk_widget_add_css_class (GTK_WIDGET (self), "flat");
  gtk_widget_add_css_class (GTK_WIDGET (self), "changes-footer");
}
