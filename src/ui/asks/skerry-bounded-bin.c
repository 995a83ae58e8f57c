#include "ui/asks/skerry-bounded-bin.h"

/* Two lines, and three. */
#define LEAST_BOUND 44
#define ALWAYS_WHOLE 64
/* These are percentages of the window's height. The first is just over half, to allow for the window's border. */
#define NEIGHBOUR_SHARE 51
#define FOLDED_SHARE 25
#define UNFOLDED_SHARE 50

struct _SkerryBoundedBin
{
  AdwBin parent_instance;

  int bound;
  gboolean unfolded;
  gboolean overflows;
  gboolean just_folded; /* Or unfolded: the next frame notifies in any case. */
};

G_DEFINE_FINAL_TYPE (SkerryBoundedBin, skerry_bounded_bin, ADW_TYPE_BIN)

static GParamSpec *overflows_property;

static GtkScrolledWindow *
get_scroller (gpointer self)
{
  return GTK_SCROLLED_WINDOW (adw_bin_get_child (ADW_BIN (self)));
}

static GtkWidget *
find_neighbour (GtkWidget *widget)
{
  for (GtkWidget *parent; (parent = gtk_widget_get_parent (widget)) != NULL; widget = parent)
    for (GtkWidget *other = gtk_widget_get_first_child (parent); other != NULL;
         other = gtk_widget_get_next_sibling (other))
      if (other != widget && gtk_widget_get_mapped (other) &&
          gtk_widget_compute_expand (other, GTK_ORIENTATION_VERTICAL))
        return other;
  return NULL;
}

static int
find_bound (SkerryBoundedBin *self)
{
  GtkWidget *widget = GTK_WIDGET (self);
  int window = gtk_widget_get_height (GTK_WIDGET (gtk_widget_get_root (widget)));
  GtkWidget *neighbour = find_neighbour (widget);
  int bound = window * (self->unfolded ? UNFOLDED_SHARE : FOLDED_SHARE) / 100;

  /* What one of the two takes the other gives, so their sum does not depend on the bound. */
  if (!self->unfolded && neighbour != NULL)
    bound = MIN (bound,
                 gtk_widget_get_height (widget) + gtk_widget_get_height (neighbour) - window * NEIGHBOUR_SHARE / 100);
  return MAX (bound, LEAST_BOUND);
}

/* Any widget of the window may have changed the room that is left, and no signal tells of that. */
static void
painted_cb (SkerryBoundedBin *self)
{
  GtkAdjustment *adjustment = gtk_scrolled_window_get_vadjustment (get_scroller (self));
  gboolean overflows = gtk_adjustment_get_upper (adjustment) > gtk_adjustment_get_page_size (adjustment);
  int bound = find_bound (self);

  if (bound != self->bound)
    gtk_widget_queue_resize (GTK_WIDGET (self));
  self->bound = bound;
  if (overflows != self->overflows || self->just_folded)
    {
      self->just_folded = FALSE;
      self->overflows = overflows;
      g_object_notify_by_pspec (G_OBJECT (self), overflows_property);
    }
}

static void
skerry_bounded_bin_map (GtkWidget *widget)
{
  GTK_WIDGET_CLASS (skerry_bounded_bin_parent_class)->map (widget);
  g_signal_connect_swapped (gtk_widget_get_frame_clock (widget), "after-paint", G_CALLBACK (painted_cb), widget);
}

static void
skerry_bounded_bin_unmap (GtkWidget *widget)
{
  g_signal_handlers_disconnect_by_func (gtk_widget_get_frame_clock (widget), painted_cb, widget);
  GTK_WIDGET_CLASS (skerry_bounded_bin_parent_class)->unmap (widget);
}

static GtkSizeRequestMode
skerry_bounded_bin_get_request_mode (GtkWidget *widget)
{
  return GTK_SIZE_REQUEST_HEIGHT_FOR_WIDTH;
}

/* A scrolled window would give the height of its content with no line wrapped. */
static void
skerry_bounded_bin_measure (GtkWidget *widget, GtkOrientation orientation, int for_size, int *minimum, int *natural,
                            int *minimum_baseline, int *natural_baseline)
{
  GtkScrolledWindow *scroller = get_scroller (widget);
  GtkWidget *content = gtk_viewport_get_child (GTK_VIEWPORT (gtk_scrolled_window_get_child (scroller)));
  int wanted;

  gtk_widget_measure (GTK_WIDGET (scroller), orientation, -1, minimum, natural, NULL, NULL);
  if (orientation == GTK_ORIENTATION_HORIZONTAL)
    return;
  gtk_widget_measure (content, orientation, for_size, NULL, &wanted, NULL, NULL);
  *minimum = MAX (*minimum, wanted <= ALWAYS_WHOLE ? wanted : LEAST_BOUND);
  *natural = MAX (*minimum, MIN (wanted, SKERRY_BOUNDED_BIN (widget)->bound));
}

static void
skerry_bounded_bin_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  gtk_widget_allocate (GTK_WIDGET (get_scroller (widget)), width, height, baseline, NULL);
}

static void
skerry_bounded_bin_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  g_value_set_boolean (value, SKERRY_BOUNDED_BIN (object)->overflows);
}

static void
skerry_bounded_bin_class_init (SkerryBoundedBinClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->get_property = skerry_bounded_bin_get_property;
  widget_class->map = skerry_bounded_bin_map;
  widget_class->unmap = skerry_bounded_bin_unmap;
  widget_class->get_request_mode = skerry_bounded_bin_get_request_mode;
  widget_class->measure = skerry_bounded_bin_measure;
  widget_class->size_allocate = skerry_bounded_bin_size_allocate;
  overflows_property = g_param_spec_boolean ("overflows", NULL, NULL, FALSE, G_PARAM_READABLE);
  g_object_class_install_property (G_OBJECT_CLASS (klass), 1, overflows_property);
}

static void
skerry_bounded_bin_init (SkerryBoundedBin *self)
{
  self->bound = LEAST_BOUND;
  gtk_widget_set_layout_manager (GTK_WIDGET (self), NULL);
}

gboolean
skerry_bounded_bin_get_overflows (SkerryBoundedBin *self)
{
  return self->overflows;
}

gboolean
skerry_bounded_bin_get_unfolded (SkerryBoundedBin *self)
{
  return self->unfolded;
}

void
skerry_bounded_bin_set_unfolded (SkerryBoundedBin *self, gboolean unfolded)
{
  if (unfolded == self->unfolded)
    return;
  self->unfolded = unfolded;
  self->just_folded = TRUE;
  self->bound = gtk_widget_get_mapped (GTK_WIDGET (self)) ? find_bound (self) : LEAST_BOUND;
  gtk_widget_queue_resize (GTK_WIDGET (self));
}
