#include "ui/common/text/skerry-follower.h"

#define SLACK_PIXELS 8

struct _SkerryFollower
{
  GObject parent_instance;
  GtkListView *list_view;
  GtkAdjustment *adjustment;
  gboolean following;
  double last_value;
  guint scroll_source;
};

G_DEFINE_FINAL_TYPE (SkerryFollower, skerry_follower, G_TYPE_OBJECT)

static GParamSpec *following_property;

static double
get_end (SkerryFollower *self)
{
  return gtk_adjustment_get_upper (self->adjustment) - gtk_adjustment_get_page_size (self->adjustment);
}

static void
scroll_to_end (SkerryFollower *self)
{
  GtkSelectionModel *model = self->list_view != NULL ? gtk_list_view_get_model (self->list_view) : NULL;
  guint n_items = model != NULL ? g_list_model_get_n_items (G_LIST_MODEL (model)) : 0;

  /* A list view guesses most rows' heights, and a position in pixels can leave it blank. */
  if (n_items > 0)
    gtk_widget_activate_action (GTK_WIDGET (self->list_view), "list.scroll-to-item", "u", n_items - 1);
  else
    gtk_adjustment_set_value (self->adjustment, get_end (self));
}

static gboolean
scroll_cb (gpointer user_data)
{
  SkerryFollower *self = user_data;

  if (self->following)
    scroll_to_end (self);
  self->scroll_source = 0;
  return G_SOURCE_REMOVE;
}

/* The size changes during allocation, when scrolling would not be drawn. */
static void
queue_scroll (SkerryFollower *self)
{
  if (self->following && self->scroll_source == 0)
    self->scroll_source = g_idle_add_full (G_PRIORITY_HIGH_IDLE, scroll_cb, self, NULL);
}

static void
value_changed_cb (SkerryFollower *self)
{
  double value = gtk_adjustment_get_value (self->adjustment);

  /* A value that moves together with the size was not moved by the reader. */
  if (self->scroll_source == 0)
    {
      if (value >= get_end (self) - SLACK_PIXELS)
        skerry_follower_set_following (self, TRUE);
      else if (value < self->last_value)
        skerry_follower_set_following (self, FALSE);
    }
  self->last_value = value;
}

static gboolean
scrolled_cb (SkerryFollower *self, double dx, double dy)
{
  if (dy < 0 && get_end (self) > 0)
    skerry_follower_set_following (self, FALSE);
  return GDK_EVENT_PROPAGATE;
}

static void
skerry_follower_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  g_value_set_boolean (value, SKERRY_FOLLOWER (object)->following);
}

static void
skerry_follower_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  skerry_follower_set_following (SKERRY_FOLLOWER (object), g_value_get_boolean (value));
}

static void
skerry_follower_finalize (GObject *object)
{
  SkerryFollower *self = SKERRY_FOLLOWER (object);

  g_clear_handle_id (&self->scroll_source, g_source_remove);
  g_clear_weak_pointer (&self->list_view);
  g_object_unref (self->adjustment);
  G_OBJECT_CLASS (skerry_follower_parent_class)->finalize (object);
}

static void
skerry_follower_class_init (SkerryFollowerClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->get_property = skerry_follower_get_property;
  object_class->set_property = skerry_follower_set_property;
  object_class->finalize = skerry_follower_finalize;
  following_property =
      g_param_spec_boolean ("following", NULL, NULL, TRUE, G_PARAM_READWRITE | G_PARAM_EXPLICIT_NOTIFY);
  g_object_class_install_property (object_class, 1, following_property);
}

static void
skerry_follower_init (SkerryFollower *self)
{
  self->following = TRUE;
}

SkerryFollower *
skerry_follower_new (GtkScrolledWindow *scrolled_window)
{
  SkerryFollower *self = g_object_new (SKERRY_TYPE_FOLLOWER, NULL);
  GtkEventController *wheel = gtk_event_controller_scroll_new (GTK_EVENT_CONTROLLER_SCROLL_VERTICAL);
  GtkWidget *child = gtk_scrolled_window_get_child (scrolled_window);

  /* A list that drops as many rows as it gains keeps its size. */
  if (GTK_IS_LIST_VIEW (child))
    {
      g_set_weak_pointer (&self->list_view, GTK_LIST_VIEW (child));
      g_signal_connect_object (gtk_list_view_get_model (self->list_view), "items-changed", G_CALLBACK (queue_scroll),
                               self, G_CONNECT_SWAPPED);
    }

  self->adjustment = g_object_ref (gtk_scrolled_window_get_vadjustment (scrolled_window));
  g_signal_connect_object (self->adjustment, "changed", G_CALLBACK (queue_scroll), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (self->adjustment, "value-changed", G_CALLBACK (value_changed_cb), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (wheel, "scroll", G_CALLBACK (scrolled_cb), self, G_CONNECT_SWAPPED);
  gtk_event_controller_set_propagation_phase (wheel, GTK_PHASE_CAPTURE);
  gtk_widget_add_controller (GTK_WIDGET (scrolled_window), wheel);
  return self;
}

gboolean
skerry_follower_get_following (SkerryFollower *self)
{
  return self->following;
}

void
skerry_follower_set_following (SkerryFollower *self, gboolean following)
{
  if (self->following == following)
    return;

  self->following = following;
  queue_scroll (self);
  g_object_notify_by_pspec (G_OBJECT (self), following_property);
}
