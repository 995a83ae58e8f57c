#include "ui/asks/skerry-wrap-row.h"

#define SPACING 6

struct _SkerryWrapRow
{
  GtkWidget parent_instance;
};

G_DEFINE_FINAL_TYPE (SkerryWrapRow, skerry_wrap_row, GTK_TYPE_WIDGET)

static int
get_natural_size (GtkWidget *child, GtkOrientation orientation)
{
  int natural;

  gtk_widget_measure (child, orientation, -1, NULL, &natural, NULL, NULL);
  return natural;
}

static int
find_largest (GtkWidget *widget, GtkOrientation orientation)
{
  int largest = 0;

  for (GtkWidget *child = gtk_widget_get_first_child (widget); child != NULL;
       child = gtk_widget_get_next_sibling (child))
    largest = MAX (largest, get_natural_size (child, orientation));
  return largest;
}

/* Gives the size that the children take in @width. With a @height that is not negative, it allocates them too. */
static GtkRequisition
lay_out (GtkWidget *widget, int width, int height)
{
  gboolean mirrored = gtk_widget_get_direction (widget) == GTK_TEXT_DIR_RTL;
  int line = find_largest (widget, GTK_ORIENTATION_VERTICAL);
  GtkRequisition taken = { 0, line };
  int used = -SPACING;

  for (GtkWidget *child = gtk_widget_get_last_child (widget); child != NULL;
       child = gtk_widget_get_prev_sibling (child))
    {
      int size = get_natural_size (child, GTK_ORIENTATION_HORIZONTAL);

      if (!gtk_widget_should_layout (child))
        continue;
      if (used > 0 && used + SPACING + size > width)
        {
          taken.height += SPACING + line;
          used = -SPACING;
        }
      used += SPACING + size;
      taken.width = MAX (taken.width, used);
      if (height >= 0)
        gtk_widget_size_allocate (
            child, &(GtkAllocation){ mirrored ? used - size : width - used, height - taken.height, size, line }, -1);
    }
  return taken;
}

static GtkSizeRequestMode
skerry_wrap_row_get_request_mode (GtkWidget *widget)
{
  return GTK_SIZE_REQUEST_HEIGHT_FOR_WIDTH;
}

static void
skerry_wrap_row_measure (GtkWidget *widget, GtkOrientation orientation, int for_size, int *minimum, int *natural,
                         int *minimum_baseline, int *natural_baseline)
{
  if (orientation == GTK_ORIENTATION_VERTICAL)
    *minimum = *natural = lay_out (widget, for_size >= 0 ? for_size : G_MAXINT, -1).height;
  else
    {
      *minimum = find_largest (widget, orientation);
      *natural = lay_out (widget, G_MAXINT, -1).width;
    }
}

static void
skerry_wrap_row_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  lay_out (widget, width, height);
}

static void
skerry_wrap_row_dispose (GObject *object)
{
  GtkWidget *child;

  while ((child = gtk_widget_get_first_child (GTK_WIDGET (object))) != NULL)
    gtk_widget_unparent (child);
  G_OBJECT_CLASS (skerry_wrap_row_parent_class)->dispose (object);
}

static void
skerry_wrap_row_class_init (SkerryWrapRowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = skerry_wrap_row_dispose;
  widget_class->get_request_mode = skerry_wrap_row_get_request_mode;
  widget_class->measure = skerry_wrap_row_measure;
  widget_class->size_allocate = skerry_wrap_row_size_allocate;
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_GROUP);
}

static void
skerry_wrap_row_init (SkerryWrapRow *self)
{
}

void
skerry_wrap_row_append (SkerryWrapRow *self, GtkWidget *child)
{
  gtk_widget_set_parent (child, GTK_WIDGET (self));
}
