#include "ui/inbox/skerry-inbox-view.h"

#include "service/skerry-service.h"
#include "ui/compat/skerry-breakpoint.h"
#include "ui/inbox/skerry-inbox-group.h"

struct _SkerryInboxView
{
  AdwBin parent_instance;

  SkerryBreakpoint *breakpoint;
  GtkStack *stack;
  GtkWidget *empty_page;
  GtkWidget *empty_cost_button;
  GtkWidget *list_page;
  GtkBox *column;
  GtkWidget *cost_box;
  GtkLabel *cost_label;

  SkerryInboxGroup *groups[SKERRY_N_INBOX_SECTIONS];
  guint tick; /* While a duration is growing. */
};

G_DEFINE_FINAL_TYPE (SkerryInboxView, skerry_inbox_view, ADW_TYPE_BIN)

static SkerryInbox *
get_inbox (void)
{
  return skerry_service_get_inbox (skerry_service_get_default ());
}

static gboolean
tick_cb (gpointer unused)
{
  skerry_inbox_refresh (get_inbox ());
  return G_SOURCE_CONTINUE;
}

static gboolean
is_growing (gconstpointer data, gconstpointer unused)
{
  const SkerryInboxEntry *entry = data;

  return entry->section == SKERRY_INBOX_WORKING || (entry->section == SKERRY_INBOX_NEEDS_YOU && entry->n_turns > 0);
}

static void
update (SkerryInboxView *self)
{
  if (!gtk_widget_get_mapped (GTK_WIDGET (self)))
    return;

  GPtrArray *entries = (GPtrArray *) skerry_inbox_get_entries (get_inbox ());
  SkerryInboxCost cost = skerry_inbox_get_cost (get_inbox ());
  g_autofree char *cost_text = skerry_inbox_cost_describe (&cost);

  gtk_label_set_text (self->cost_label, cost_text ?: "");
  gtk_widget_set_visible (self->cost_box, cost_text != NULL);
  gtk_widget_set_visible (self->empty_cost_button, cost_text != NULL);
  for (guint i = 0; i < SKERRY_N_INBOX_SECTIONS; i++)
    skerry_inbox_group_update (self->groups[i], skerry_breakpoint_get_narrow (self->breakpoint));
  gtk_stack_set_visible_child (self->stack, entries->len > 0 ? self->list_page : self->empty_page);
  skerry_inbox_mark_shown (get_inbox ());

  if (!g_ptr_array_find_with_equal_func (entries, NULL, is_growing, NULL))
    g_clear_handle_id (&self->tick, g_source_remove);
  else if (self->tick == 0)
    self->tick = g_timeout_add_seconds (1, tick_cb, NULL);
}

static void
skerry_inbox_view_map (GtkWidget *widget)
{
  GTK_WIDGET_CLASS (skerry_inbox_view_parent_class)->map (widget);
  skerry_inbox_refresh (get_inbox ());
}

static void
skerry_inbox_view_unmap (GtkWidget *widget)
{
  g_clear_handle_id (&SKERRY_INBOX_VIEW (widget)->tick, g_source_remove);
  GTK_WIDGET_CLASS (skerry_inbox_view_parent_class)->unmap (widget);
}

static void
skerry_inbox_view_class_init (SkerryInboxViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  widget_class->map = skerry_inbox_view_map;
  widget_class->unmap = skerry_inbox_view_unmap;
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_GROUP);
  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-inbox-view.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerryInboxView, breakpoint);
  gtk_widget_class_bind_template_child (widget_class, SkerryInboxView, stack);
  gtk_widget_class_bind_template_child (widget_class, SkerryInboxView, empty_page);
  gtk_widget_class_bind_template_child (widget_class, SkerryInboxView, empty_cost_button);
  gtk_widget_class_bind_template_child (widget_class, SkerryInboxView, list_page);
  gtk_widget_class_bind_template_child (widget_class, SkerryInboxView, column);
  gtk_widget_class_bind_template_child (widget_class, SkerryInboxView, cost_box);
  gtk_widget_class_bind_template_child (widget_class, SkerryInboxView, cost_label);
  gtk_widget_class_bind_template_callback (widget_class, update);
}

static void
skerry_inbox_view_init (SkerryInboxView *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  for (SkerryInboxSection section = 0; section < SKERRY_N_INBOX_SECTIONS; section++)
    {
      self->groups[section] = skerry_inbox_group_new (get_inbox (), section);
      gtk_box_append (self->column, GTK_WIDGET (self->groups[section]));
    }
  g_signal_connect_object (get_inbox (), "changed", G_CALLBACK (update), self, G_CONNECT_SWAPPED);
}
