#include "config.h"

#include "ui/budget/skerry-usage-list.h"

#include <glib/gi18n.h>

#include "ui/budget/skerry-price-form.h"
#include "ui/budget/skerry-usage-series.h"
#include "ui/common/skerry-widgets.h"

typedef struct
{
  AdwActionRow *row;
  GtkLabel *cost;
  GtkWidget *price_button;
  SkerryUsageRow *model;
} Item;

struct _SkerryUsageList
{
  AdwPreferencesGroup parent_instance;
  GPtrArray *items;
};

G_DEFINE_FINAL_TYPE (SkerryUsageList, skerry_usage_list, ADW_TYPE_PREFERENCES_GROUP)

static void
item_free (gpointer data)
{
  g_clear_pointer (&((Item *) data)->model, skerry_usage_row_free);
  g_free (data);
}

static void
price_clicked_cb (GtkWidget *button, Item *item)
{
  skerry_price_form_present (button, item->model->provider, item->model->model);
}

static void
add_item (SkerryUsageList *self, gboolean is_legend)
{
  Item *item = g_new0 (Item, 1);

  item->row = g_object_new (ADW_TYPE_ACTION_ROW, "use-markup", FALSE, "title-lines", 2, NULL);
  item->cost = g_object_new (GTK_TYPE_LABEL, "css-classes", (const char *[]){ "numeric", NULL }, NULL);
  item->price_button = g_object_new (GTK_TYPE_BUTTON, "icon-name", "document-edit-symbolic", "tooltip-text",
                                     _ ("Set Price"), "valign", GTK_ALIGN_CENTER, "has-frame", FALSE, NULL);
  if (is_legend)
    adw_action_row_add_prefix (item->row, skerry_day_chart_new_swatch (self->items->len));
  adw_action_row_add_suffix (item->row, GTK_WIDGET (item->cost));
  adw_action_row_add_suffix (item->row, item->price_button);
  g_signal_connect (item->price_button, "clicked", G_CALLBACK (price_clicked_cb), item);
  adw_preferences_group_add (ADW_PREFERENCES_GROUP (self), GTK_WIDGET (item->row));
  g_ptr_array_add (self->items, item);
}

void
skerry_usage_list_set (SkerryUsageList *self, guint position, gboolean is_legend, const char *title,
                       const char *subtitle, const SkerryUsage *usage, const SkerryUsageRow *model)
{
  g_return_if_fail (position <= self->items->len);

  if (position == self->items->len)
    add_item (self, is_legend);

  Item *item = self->items->pdata[position];
  g_autofree char *cost = skerry_usage_dup_cost (usage);
  g_autofree char *description = g_strjoin (" · ", cost, subtitle, NULL);

  g_object_set (item->row, "title", title, "subtitle", subtitle, NULL);
  gtk_accessible_update_property (GTK_ACCESSIBLE (item->row), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, description, -1);
  gtk_label_set_text (item->cost, cost);
  g_clear_pointer (&item->model, skerry_usage_row_free);
  item->model = model != NULL ? skerry_usage_row_copy (model) : NULL;
  gtk_widget_set_visible (item->price_button, model != NULL);
  skerry_widget_name (item->price_button, _ ("Set the Price of %s"), title);
}

void
skerry_usage_list_truncate (SkerryUsageList *self, guint length)
{
  while (self->items->len > length)
    {
      Item *item = self->items->pdata[self->items->len - 1];

      adw_preferences_group_remove (ADW_PREFERENCES_GROUP (self), GTK_WIDGET (item->row));
      g_ptr_array_remove_index (self->items, self->items->len - 1);
    }
}

static void
skerry_usage_list_finalize (GObject *object)
{
  g_ptr_array_unref (SKERRY_USAGE_LIST (object)->items);
  G_OBJECT_CLASS (skerry_usage_list_parent_class)->finalize (object);
}

static void
skerry_usage_list_class_init (SkerryUsageListClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_usage_list_finalize;
}

static void
skerry_usage_list_init (SkerryUsageList *self)
{
  self->items = g_ptr_array_new_with_free_func (item_free);
}
