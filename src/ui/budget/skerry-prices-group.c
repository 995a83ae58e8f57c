#include "config.h"

#include "ui/budget/skerry-prices-group.h"

#include <glib/gi18n.h>

#include "ui/budget/skerry-price-form.h"
#include "ui/common/rows/skerry-control-row.h"
#include "ui/common/skerry-core.h"
#include "ui/common/skerry-widgets.h"

struct _SkerryPricesGroup
{
  AdwPreferencesGroup parent_instance;

  GPtrArray *rows; /* One for each price, in the ledger's order. */
};

G_DEFINE_FINAL_TYPE (SkerryPricesGroup, skerry_prices_group, ADW_TYPE_PREFERENCES_GROUP)

static const SkerryUserPrice *
get_price (SkerryPricesGroup *self, GtkWidget *button)
{
  guint index = 0;

  g_ptr_array_find (self->rows, gtk_widget_get_ancestor (button, SKERRY_TYPE_CONTROL_ROW), &index);
  return skerry_ledger_get_prices (skerry_get_ledger ())->pdata[index];
}

static void
add_clicked_cb (SkerryPricesGroup *self)
{
  skerry_price_form_present (GTK_WIDGET (self), NULL, NULL);
}

static void
edit_clicked_cb (SkerryPricesGroup *self, GtkWidget *button)
{
  const SkerryUserPrice *price = get_price (self, button);

  skerry_price_form_present (GTK_WIDGET (self), price->provider, price->model);
}

static void
remove_clicked_cb (SkerryPricesGroup *self, GtkWidget *button)
{
  g_autofree char *provider = g_strdup (get_price (self, button)->provider);
  g_autofree char *model = g_strdup (get_price (self, button)->model);

  gtk_widget_grab_focus (adw_preferences_group_get_header_suffix (ADW_PREFERENCES_GROUP (self)));
  skerry_ledger_remove_price (skerry_get_ledger (), provider, model);
}

static GtkWidget *
create_button (SkerryPricesGroup *self, const char *icon, const char *tooltip, GCallback callback)
{
  GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "icon-name", icon, "tooltip-text", tooltip, "valign",
                                    GTK_ALIGN_CENTER, "has-frame", FALSE, NULL);

  skerry_widget_name (button, "%s", tooltip);
  g_signal_connect_object (button, "clicked", callback, self, G_CONNECT_SWAPPED);
  return button;
}

static void
add_row (SkerryPricesGroup *self)
{
  AdwActionRow *row = g_object_new (SKERRY_TYPE_CONTROL_ROW, "use-markup", FALSE, NULL);
  GtkWidget *edit = create_button (self, "document-edit-symbolic", _ ("Edit"), G_CALLBACK (edit_clicked_cb));
  GtkWidget *remove = create_button (self, "user-trash-symbolic", _ ("Remove"), G_CALLBACK (remove_clicked_cb));

  g_object_set_data (G_OBJECT (row), "edit", edit);
  g_object_set_data (G_OBJECT (row), "remove", remove);
  adw_action_row_add_suffix (row, edit);
  adw_action_row_add_suffix (row, remove);
  adw_preferences_group_add (ADW_PREFERENCES_GROUP (self), GTK_WIDGET (row));
  g_ptr_array_add (self->rows, row);
}

static void
fill_row (GObject *row, const SkerryUserPrice *price)
{
  g_autofree char *title = g_strconcat (price->provider, "/", price->model, NULL);
  g_autofree char *input = skerry_format_price (price->input);
  g_autofree char *output = skerry_format_price (price->output);
  g_autofree char *subtitle = g_strdup_printf (_ ("%s in and %s out, for a million tokens"), input, output);

  g_object_set (row, "title", title, "subtitle", subtitle, NULL);
  skerry_widget_name (g_object_get_data (row, "edit"), _ ("Edit the Price of %s"), title);
  skerry_widget_name (g_object_get_data (row, "remove"), _ ("Remove the Price of %s"), title);
}

/* Rows are filled in place, since the ledger changes with every request, and the focus must stay. */
static void
update (SkerryPricesGroup *self)
{
  const GPtrArray *prices = skerry_ledger_get_prices (skerry_get_ledger ());

  while (self->rows->len > prices->len)
    adw_preferences_group_remove (ADW_PREFERENCES_GROUP (self),
                                  g_ptr_array_steal_index (self->rows, self->rows->len - 1));
  while (self->rows->len < prices->len)
    add_row (self);
  for (guint i = 0; i < prices->len; i++)
    fill_row (self->rows->pdata[i], prices->pdata[i]);
}

static void
skerry_prices_group_finalize (GObject *object)
{
  g_ptr_array_unref (SKERRY_PRICES_GROUP (object)->rows);
  G_OBJECT_CLASS (skerry_prices_group_parent_class)->finalize (object);
}

static void
skerry_prices_group_class_init (SkerryPricesGroupClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_prices_group_finalize;
}

static void
skerry_prices_group_init (SkerryPricesGroup *self)
{
  GtkWidget *button = create_button (self, "list-add-symbolic", _ ("Add a Price"), G_CALLBACK (add_clicked_cb));

  self->rows = g_ptr_array_new ();
  g_object_set (self, "title", _ ("Your Prices"), "description",
                _ ("For models that the catalogue lacks, or that cost you something else"), NULL);
  adw_preferences_group_set_header_suffix (ADW_PREFERENCES_GROUP (self), button);
  g_signal_connect_object (skerry_get_ledger (), "changed", G_CALLBACK (update), self, G_CONNECT_SWAPPED);
  update (self);
}
