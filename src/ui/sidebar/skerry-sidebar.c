#include "ui/sidebar/skerry-sidebar.h"

#include "service/skerry-service.h"
#include "ui/common/focus/skerry-focus.h"
#include "ui/common/skerry-sandbox-text.h"
#include "ui/common/skerry-visibility.h"
#include "ui/sidebar/skerry-card.h"

#include <glib/gi18n.h>

#define SAFETY_REFRESH_SECONDS 5
/* A list view makes up to this many cards at once, which takes too long for one frame. */
#define MOST_CARDS 205
#define CARDS_IN_A_FRAME 15
#define CARDS_PASSED_IN_A_FRAME 50

struct _SkerrySidebar
{
  AdwBin parent_instance;
  GtkEditable *search_entry;
  GtkListView *list_view;
  GtkSingleSelection *selection;
  GListStore *sections;
  GListModel *results;
  GtkSliceListModel *admitted; /* The first of the results, and more with each frame. */
  GtkLabel *empty_label;

  SkerrySandboxes *sandboxes;
  GtkFilter *filter;
  GStrv words;
  GObject *selected;
  GQueue spare_cards; /* Cards that a search removed from the list. They are kept because they are slow to free and to
                         make again. */
  guint refresh_source;
  guint admission_tick;
  guint cards_passed; /* On the way to the selected one, once all are admitted. */
};

G_DEFINE_FINAL_TYPE (SkerrySidebar, skerry_sidebar, ADW_TYPE_BIN)

static GParamSpec *selected_property;

static char *
fold (const char *text)
{
  g_autofree char *valid = g_utf8_make_valid (text, -1);
  g_autofree char *normal = g_utf8_normalize (valid, -1, G_NORMALIZE_ALL);

  return g_utf8_casefold (normal, -1);
}

static gboolean
is_id_prefix (const char *word, const char *id)
{
  return id != NULL && g_str_has_prefix (id, word);
}

static gboolean
matches (gpointer sandbox, gpointer user_data)
{
  SkerrySidebar *self = user_data;
  g_autofree char *path = NULL;
  g_autofree char *text = NULL;
  g_autofree char *folded = NULL;

  if (self->words == NULL || self->words[0] == NULL)
    return TRUE;

  path = skerry_sandbox_dup_display_path (sandbox);
  text = g_strjoin (" ", skerry_sandbox_get_name (sandbox), path, skerry_sandbox_get_project (sandbox),
                    skerry_sandbox_get_status_label (sandbox),
                    skerry_status_to_string (skerry_sandbox_get_status (sandbox)), skerry_sandbox_get_image (sandbox),
                    NULL);
  folded = fold (text);
  /* IDs match from their start, or a short word would find sandboxes by chance. */
  for (char **word = self->words; *word != NULL; word++)
    if (strstr (folded, *word) == NULL && !is_id_prefix (*word, skerry_sandbox_get_id (sandbox)) &&
        !is_id_prefix (*word, skerry_sandbox_get_container_id (sandbox)))
      return FALSE;
  return TRUE;
}

static guint
find_selected (SkerrySidebar *self)
{
  for (guint i = 0; self->selected != NULL && i < g_list_model_get_n_items (G_LIST_MODEL (self->selection)); i++)
    {
      g_autoptr (GObject) item = g_list_model_get_item (G_LIST_MODEL (self->selection), i);

      if (item == self->selected)
        return i;
    }
  return GTK_INVALID_LIST_POSITION;
}

/* Stops at the position @limit. Returns whether there is further to go. */
static gboolean
scroll_to_selected (SkerrySidebar *self, guint limit)
{
  guint position = find_selected (self);

  if (position == GTK_INVALID_LIST_POSITION || !gtk_widget_get_mapped (GTK_WIDGET (self)))
    return FALSE;
  gtk_widget_activate_action (GTK_WIDGET (self->list_view), "list.scroll-to-item", "u", MIN (position, limit));
  return position > limit;
}

static gboolean
admit_more_cb (GtkWidget *widget, GdkFrameClock *clock, gpointer user_data)
{
  SkerrySidebar *self = SKERRY_SIDEBAR (widget);
  guint size = gtk_slice_list_model_get_size (self->admitted);

  if (size < MIN (g_list_model_get_n_items (self->results), MOST_CARDS))
    {
      gtk_slice_list_model_set_size (self->admitted, size + CARDS_IN_A_FRAME);
      return G_SOURCE_CONTINUE;
    }
  gtk_slice_list_model_set_size (self->admitted, G_MAXINT);
  self->cards_passed += CARDS_PASSED_IN_A_FRAME;
  if (scroll_to_selected (self, self->cards_passed))
    return G_SOURCE_CONTINUE;
  self->admission_tick = 0;
  return G_SOURCE_REMOVE;
}

static void
start_admitting (SkerrySidebar *self, guint at_once)
{
  gtk_slice_list_model_set_size (self->admitted, at_once);
  self->cards_passed = 0;
  if (self->admission_tick == 0)
    self->admission_tick = gtk_widget_add_tick_callback (GTK_WIDGET (self), admit_more_cb, NULL, NULL);
}

static void
search_changed_cb (SkerrySidebar *self)
{
  g_autofree char *folded = fold (gtk_editable_get_text (self->search_entry));

  g_strfreev (self->words);
  self->words = g_strsplit_set (g_strstrip (folded), " \t\n", -1);
  start_admitting (self, CARDS_IN_A_FRAME);
  gtk_filter_changed (self->filter, GTK_FILTER_CHANGE_DIFFERENT);
}

static void
search_stopped_cb (SkerrySidebar *self)
{
  gtk_editable_set_text (self->search_entry, "");
}

static void
sandbox_changed_cb (SkerrySidebar *self)
{
  if (self->words != NULL && self->words[0] != NULL)
    gtk_filter_changed (self->filter, GTK_FILTER_CHANGE_DIFFERENT);
}

static void
watch_sandboxes (SkerrySidebar *self, guint position, guint removed, guint added)
{
  gboolean has_sandboxes = g_list_model_get_n_items (G_LIST_MODEL (self->sandboxes)) > 0;

  /* A search that is left over would hide the next sandbox. */
  if (!has_sandboxes)
    search_stopped_cb (self);
  gtk_widget_set_visible (GTK_WIDGET (self->search_entry), has_sandboxes);
  for (guint i = position; i < position + added; i++)
    {
      g_autoptr (SkerrySandbox) sandbox = g_list_model_get_item (G_LIST_MODEL (self->sandboxes), i);

      g_signal_handlers_disconnect_by_func (sandbox, sandbox_changed_cb, self);
      g_signal_connect_object (sandbox, "notify", G_CALLBACK (sandbox_changed_cb), self, G_CONNECT_SWAPPED);
    }
}

static void
items_changed_cb (SkerrySidebar *self)
{
  gboolean has_sandboxes = g_list_model_get_n_items (G_LIST_MODEL (self->sandboxes)) > 0;

  gtk_single_selection_set_selected (self->selection, find_selected (self));
  gtk_label_set_text (self->empty_label, has_sandboxes ? _ ("No Results") : _ ("No Sandboxes"));
  gtk_widget_set_visible (GTK_WIDGET (self->empty_label),
                          g_list_model_get_n_items (G_LIST_MODEL (self->selection)) == 0);
}

static void
selection_changed_cb (SkerrySidebar *self)
{
  gpointer item = gtk_single_selection_get_selected_item (self->selection);

  if (item != NULL && g_set_object (&self->selected, item))
    g_object_notify_by_pspec (G_OBJECT (self), selected_property);
}

static void
activated_cb (SkerrySidebar *self, guint position)
{
  if (position < g_list_model_get_n_items (G_LIST_MODEL (self->selection)))
    {
      gtk_single_selection_set_selected (self->selection, position);
      g_signal_emit_by_name (self, "activated");
    }
}

static void
search_activated_cb (SkerrySidebar *self)
{
  search_changed_cb (self);
  activated_cb (self, g_list_model_get_n_items (G_LIST_MODEL (self->selection)) -
                          g_list_model_get_n_items (G_LIST_MODEL (self->admitted)));
}

/* A list view's own single-click activation would also select whatever the pointer passes over. */
static void
card_clicked_cb (GtkWidget *card)
{
  GtkListItem *item = g_object_get_data (G_OBJECT (card), "list-item");

  gtk_widget_activate_action (card, "list.activate-item", "u", gtk_list_item_get_position (item));
}

static GtkWidget *
make_card (void)
{
  GtkWidget *card = g_object_ref_sink (g_object_new (SKERRY_TYPE_CARD, NULL));
  GtkGesture *click = gtk_gesture_click_new ();

  g_signal_connect_swapped (click, "released", G_CALLBACK (card_clicked_cb), card);
  gtk_widget_add_controller (card, GTK_EVENT_CONTROLLER (click));
  return card;
}

/* An item has its own reference to its card, since some versions of GTK clear the child before the teardown. */
static void
setup_cb (SkerrySidebar *self, GtkListItem *item)
{
  GtkWidget *card = g_queue_is_empty (&self->spare_cards) ? make_card () : g_queue_pop_head (&self->spare_cards);

  g_object_set_data (G_OBJECT (card), "list-item", item);
  g_object_set_data_full (G_OBJECT (item), "card", card, g_object_unref);
  gtk_list_item_set_child (item, card);
}

static void
teardown_cb (SkerrySidebar *self, GtkListItem *item)
{
  gtk_list_item_set_child (item, NULL);
  g_queue_push_head (&self->spare_cards, g_object_steal_data (G_OBJECT (item), "card"));
}

static void
bind_cb (GtkListItemFactory *factory, GtkListItem *item)
{
  skerry_card_set_item (SKERRY_CARD (gtk_list_item_get_child (item)), gtk_list_item_get_item (item));
}

static void
unbind_cb (GtkListItemFactory *factory, GtkListItem *item)
{
  skerry_card_set_item (SKERRY_CARD (gtk_list_item_get_child (item)), NULL);
}

static gboolean
safety_refresh_cb (gpointer user_data)
{
  SkerrySidebar *self = user_data;
  GtkRoot *window = gtk_widget_get_root (user_data);

  if (window != NULL && skerry_widget_is_on_screen (GTK_WIDGET (window)))
    skerry_sandboxes_refresh (self->sandboxes);
  return G_SOURCE_CONTINUE;
}

static gboolean
skerry_sidebar_grab_focus (GtkWidget *widget)
{
  GtkWidget *entry = GTK_WIDGET (SKERRY_SIDEBAR (widget)->search_entry);

  return gtk_widget_get_visible (entry) && gtk_widget_grab_focus (entry);
}

static void
skerry_sidebar_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  g_value_set_object (value, SKERRY_SIDEBAR (object)->selected);
}

static void
skerry_sidebar_dispose (GObject *object)
{
  SkerrySidebar *self = SKERRY_SIDEBAR (object);

  g_clear_handle_id (&self->refresh_source, g_source_remove);
  g_clear_pointer (&self->words, g_strfreev);
  g_clear_object (&self->selected);
  G_OBJECT_CLASS (skerry_sidebar_parent_class)->dispose (object);
  g_queue_clear_full (&self->spare_cards, g_object_unref);
}

static void
skerry_sidebar_class_init (SkerrySidebarClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  object_class->get_property = skerry_sidebar_get_property;
  object_class->dispose = skerry_sidebar_dispose;
  widget_class->grab_focus = skerry_sidebar_grab_focus;
  widget_class->focus = skerry_bin_focus_child;
  selected_property = g_param_spec_object ("selected", NULL, NULL, G_TYPE_OBJECT, G_PARAM_READABLE);
  g_object_class_install_property (object_class, 1, selected_property);
  g_signal_new ("activated", SKERRY_TYPE_SIDEBAR, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);

  gtk_widget_class_set_css_name (widget_class, "skerry-sidebar");
  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-sidebar.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerrySidebar, search_entry);
  gtk_widget_class_bind_template_child (widget_class, SkerrySidebar, list_view);
  gtk_widget_class_bind_template_child (widget_class, SkerrySidebar, selection);
  gtk_widget_class_bind_template_child (widget_class, SkerrySidebar, sections);
  gtk_widget_class_bind_template_child (widget_class, SkerrySidebar, results);
  gtk_widget_class_bind_template_child (widget_class, SkerrySidebar, admitted);
  gtk_widget_class_bind_template_child (widget_class, SkerrySidebar, empty_label);
  gtk_widget_class_bind_template_callback (widget_class, activated_cb);
  gtk_widget_class_bind_template_callback (widget_class, bind_cb);
  gtk_widget_class_bind_template_callback (widget_class, search_activated_cb);
  gtk_widget_class_bind_template_callback (widget_class, search_changed_cb);
  gtk_widget_class_bind_template_callback (widget_class, search_stopped_cb);
  gtk_widget_class_bind_template_callback (widget_class, selection_changed_cb);
  gtk_widget_class_bind_template_callback (widget_class, setup_cb);
  gtk_widget_class_bind_template_callback (widget_class, teardown_cb);
  gtk_widget_class_bind_template_callback (widget_class, unbind_cb);
}

static void
skerry_sidebar_init (SkerrySidebar *self)
{
  g_autoptr (GtkCustomFilter) filter = gtk_custom_filter_new (matches, self, NULL);

  self->sandboxes = skerry_service_get_sandboxes (skerry_service_get_default ());
  self->filter = GTK_FILTER (filter);
  gtk_widget_init_template (GTK_WIDGET (self));
  g_object_set (self->results, "model", self->sandboxes, "filter", filter, NULL);
  /* The first batch comes with the first frame. */
  start_admitting (self, 0);
  g_list_store_append (self->sections, self->admitted);
  g_signal_connect_object (self->selection, "items-changed", G_CALLBACK (items_changed_cb), self,
                           G_CONNECT_SWAPPED | G_CONNECT_AFTER);
  items_changed_cb (self);

  g_signal_connect_object (self->sandboxes, "items-changed", G_CALLBACK (watch_sandboxes), self, G_CONNECT_SWAPPED);
  watch_sandboxes (self, 0, 0, g_list_model_get_n_items (G_LIST_MODEL (self->sandboxes)));
  self->refresh_source = g_timeout_add_seconds (SAFETY_REFRESH_SECONDS, safety_refresh_cb, self);
}

void
skerry_sidebar_set_drafts (SkerrySidebar *self, GListModel *wizards)
{
  g_list_store_insert (self->sections, 0, wizards);
}

gpointer
skerry_sidebar_get_selected (SkerrySidebar *self)
{
  return self->selected;
}

void
skerry_sidebar_set_selected (SkerrySidebar *self, gpointer item)
{
  if (!g_set_object (&self->selected, item))
    return;

  gtk_single_selection_set_selected (self->selection, find_selected (self));
  scroll_to_selected (self, G_MAXUINT);
  g_object_notify_by_pspec (G_OBJECT (self), selected_property);
}
