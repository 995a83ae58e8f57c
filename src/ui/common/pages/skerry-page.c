#include "ui/common/pages/skerry-page.h"

#include "ui/common/pages/skerry-page-bar.h"

typedef struct
{
  GtkWidget *subpage;
  GtkWidget *opener; /* Weak. */
} SkerryPagePrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (SkerryPage, skerry_page, GTK_TYPE_BOX)

static void
back_activated (GtkWidget *widget, const char *name, GVariant *parameter)
{
  skerry_page_pop (widget);
}

static gboolean
skerry_page_grab_focus (GtkWidget *widget)
{
  SkerryPagePrivate *priv = skerry_page_get_instance_private (SKERRY_PAGE (widget));

  GtkRoot *root = gtk_widget_get_root (widget);

  gtk_root_set_focus (root, NULL);
  if (priv->subpage != NULL && gtk_widget_grab_focus (priv->subpage))
    return TRUE;
  /* Not on a notice, where a stray Enter would answer a question. */
  while (gtk_widget_child_focus (widget, GTK_DIR_TAB_FORWARD))
    if (gtk_root_get_focus (root) == NULL || !skerry_page_bar_is_shared_part (gtk_root_get_focus (root)))
      return TRUE;
  gtk_root_set_focus (root, NULL);
  return FALSE;
}

static void
skerry_page_dispose (GObject *object)
{
  SkerryPagePrivate *priv = skerry_page_get_instance_private (SKERRY_PAGE (object));

  g_clear_weak_pointer (&priv->opener);
  priv->subpage = NULL;
  G_OBJECT_CLASS (skerry_page_parent_class)->dispose (object);
}

static void
skerry_page_class_init (SkerryPageClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = skerry_page_dispose;
  GTK_WIDGET_CLASS (klass)->grab_focus = skerry_page_grab_focus;
  gtk_widget_class_install_action (GTK_WIDGET_CLASS (klass), "page.back", NULL, back_activated);
  g_type_ensure (SKERRY_TYPE_PAGE_BAR);
}

static void
skerry_page_init (SkerryPage *self)
{
  gtk_orientable_set_orientation (GTK_ORIENTABLE (self), GTK_ORIENTATION_VERTICAL);
}

void
skerry_page_push (gpointer widget, GtkWidget *subpage)
{
  GtkWidget *self = gtk_widget_get_ancestor (widget, SKERRY_TYPE_PAGE);
  SkerryPagePrivate *priv = skerry_page_get_instance_private (SKERRY_PAGE (self));

  skerry_page_pop (self);
  priv->subpage = subpage;
  if (widget != self)
    g_set_weak_pointer (&priv->opener, widget);
  gtk_widget_set_vexpand (subpage, TRUE);
  gtk_box_append (GTK_BOX (self), subpage);
  gtk_widget_set_visible (gtk_widget_get_first_child (self), FALSE);
  gtk_widget_grab_focus (self);
}

void
skerry_page_pop (gpointer widget)
{
  GtkWidget *self = gtk_widget_get_ancestor (widget, SKERRY_TYPE_PAGE);
  SkerryPagePrivate *priv = self != NULL ? skerry_page_get_instance_private (SKERRY_PAGE (self)) : NULL;
  g_autoptr (GtkWidget) subpage = NULL;

  if (priv == NULL || priv->subpage == NULL)
    return;

  subpage = g_object_ref (g_steal_pointer (&priv->subpage));
  gtk_widget_set_visible (subpage, FALSE);
  gtk_widget_set_visible (gtk_widget_get_first_child (self), TRUE);
  if (gtk_widget_get_mapped (self) && (priv->opener == NULL || !gtk_widget_grab_focus (priv->opener)))
    gtk_widget_grab_focus (self);
  g_clear_weak_pointer (&priv->opener);
  gtk_box_remove (GTK_BOX (self), subpage);
}

void
skerry_page_bind_back_keys (GtkWidgetClass *widget_class, const char *action)
{
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Escape, 0, action, NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Left, GDK_ALT_MASK, action, NULL);
}
