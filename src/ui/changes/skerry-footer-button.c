#include "ui/changes/skerry-footer-button.h"

#include "ui/common/skerry-widgets.h"

struct _SkerryFooterButton
{
  GtkButton parent_instance;

  GtkImage *image;
  GtkLabel *label;
};

G_DEFINE_FINAL_TYPE (SkerryFooterButton, skerry_footer_button, GTK_TYPE_BUTTON)

void
skerry_footer_button_set_text (SkerryFooterButton *self, const char *text)
{
  gtk_widget_set_visible (GTK_WIDGET (self), text != NULL);
  if (text == NULL)
    return;
  gtk_label_set_label (self->label, text);
  skerry_widget_name (self, "%s", text);
}

static void
skerry_footer_button_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  gtk_image_set_from_icon_name (SKERRY_FOOTER_BUTTON (object)->image, g_value_get_string (value));
}

static void
skerry_footer_button_class_init (SkerryFooterButtonClass *klass)
{
  G_OBJECT_CLASS (klass)->set_property = skerry_footer_button_set_property;
  g_object_class_install_property (G_OBJECT_CLASS (klass), 1,
                                   g_param_spec_string ("icon", NULL, NULL, NULL, G_PARAM_WRITABLE));
}

static void
skerry_footer_button_init (SkerryFooterButton *self)
{
  GtkBox *box = GTK_BOX (gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 9));

  self->image = GTK_IMAGE (gtk_image_new ());
  self->label = g_object_new (GTK_TYPE_LABEL, "ellipsize", PANGO_ELLIPSIZE_END, "xalign", 0.F, "hexpand", TRUE, NULL);
  gtk_box_append (box, GTK_WIDGET (self->image));
  gtk_box_append (box, GTK_WIDGET (self->label));
  gtk_box_append (box, gtk_image_new_from_icon_name ("go-next-symbolic"));
  gtk_button_set_child (GTK_BUTTON (self), GTK_WIDGET (box));
  gtk_widget_add_css_class (GTK_WIDGET (self), "flat");
  gtk_widget_add_css_class (GTK_WIDGET (self), "changes-footer");
  gtk_widget_set_visible (GTK_WIDGET (self), FALSE);
}
