#include "config.h"

#include "ui/budget/skerry-price-form.h"

#include <glib/gi18n.h>

#include "gateway/budget/skerry-spending.h"
#include "ui/common/skerry-core.h"

/* Each is also the ID of its row. */
static const char *const members[] = { "provider", "model", "input", "output", "cacheRead", "cacheWrite" };

struct _SkerryPriceForm
{
  SkerryForm parent_instance;
};

G_DEFINE_FINAL_TYPE (SkerryPriceForm, skerry_price_form, SKERRY_TYPE_FORM)

static gpointer
get_row (SkerryPriceForm *self, const char *member)
{
  return gtk_widget_get_template_child (GTK_WIDGET (self), SKERRY_TYPE_PRICE_FORM, member);
}

static void
skerry_price_form_submit (SkerryForm *form)
{
  SkerryPriceForm *self = SKERRY_PRICE_FORM (form);
  g_autoptr (JsonObject) price = json_object_new ();
  g_autoptr (GError) error = NULL;
  const char *member;

  for (gsize i = 0; i < G_N_ELEMENTS (members); i++)
    {
      g_autofree char *text = g_strstrip (skerry_field_dup_text (get_row (self, members[i])));

      json_object_set_string_member (price, members[i], *text != '\0' ? text : NULL);
    }
  skerry_spending_read_price (skerry_get_ledger (), price, &member, &error);
  skerry_form_finish (self, error, get_row (self, member));
}

static void
skerry_price_form_class_init (SkerryPriceFormClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  SKERRY_FORM_CLASS (klass)->submit = skerry_price_form_submit;
  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-price-form.ui");
  for (gsize i = 0; i < G_N_ELEMENTS (members); i++)
    gtk_widget_class_bind_template_child_full (widget_class, members[i], FALSE, 0);
}

static void
skerry_price_form_init (SkerryPriceForm *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

static void
show_amount (SkerryPriceForm *self, const char *member, double amount)
{
  g_autofree char *text = amount >= 0 ? skerry_format_editable (amount, SKERRY_UNIT_DOLLARS) : NULL;

  skerry_field_set_text (get_row (self, member), text);
}

static void
show_id (SkerryPriceForm *self, const char *member, const char *id)
{
  skerry_field_set_text (get_row (self, member), id);
  gtk_widget_set_sensitive (get_row (self, member), id == NULL);
}

void
skerry_price_form_present (GtkWidget *parent, const char *provider, const char *model)
{
  SkerryPriceForm *self = g_object_new (SKERRY_TYPE_PRICE_FORM, NULL);
  const SkerryUserPrice *price =
      model != NULL ? skerry_ledger_find_price (skerry_get_ledger (), provider, model) : NULL;

  show_id (self, "provider", provider);
  show_id (self, "model", model);
  if (price != NULL)
    {
      show_amount (self, "input", price->input);
      show_amount (self, "output", price->output);
      show_amount (self, "cacheRead", price->cache_read);
      show_amount (self, "cacheWrite", price->cache_write);
    }
  skerry_form_present (self, parent, _ ("Set Price"), _ ("_Save"));
}
