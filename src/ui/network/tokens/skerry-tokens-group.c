#include "config.h"

#include "ui/network/tokens/skerry-tokens-group.h"

#include <glib/gi18n.h>

#include "ui/common/rows/skerry-control-row.h"
#include "ui/common/skerry-widgets.h"
#include "ui/network/tokens/skerry-token-form.h"

/* Under which a button has the SkerryToken of its row. */
#define TOKEN_KEY "skerry-token"

struct _SkerryTokensGroup
{
  AdwPreferencesGroup parent_instance;
  GtkWidget *add_button;
  GtkListBox *list;

  SkerryTokens *tokens;
  GPtrArray *pending;
  GPtrArray *offers;
};

G_DEFINE_FINAL_TYPE (SkerryTokensGroup, skerry_tokens_group, ADW_TYPE_PREFERENCES_GROUP)

static void update (SkerryTokensGroup *self);

static void
changed_cb (GObject *tokens, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GtkWidget) self = user_data;
  g_autoptr (GError) error = NULL;

  if (!skerry_tokens_change_finish (SKERRY_TOKENS (tokens), result, &error))
    skerry_show_failure (self, _ ("Could Not Save"), error->message);
}

/* For the button that adds, there is no token. */
static void
edit_clicked_cb (SkerryTokensGroup *self, GObject *button)
{
  SkerryTokenForm *form =
      skerry_token_form_present (GTK_WIDGET (self), self->tokens, self->pending, g_object_get_data (button, TOKEN_KEY));

  if (self->tokens == NULL)
    g_signal_connect_object (form, "saved", G_CALLBACK (update), self, G_CONNECT_SWAPPED);
}

static void
remove_clicked_cb (SkerryTokensGroup *self, GObject *button)
{
  const char *address = skerry_token_get_address (g_object_get_data (button, TOKEN_KEY));

  gtk_widget_grab_focus (self->add_button);
  if (self->tokens != NULL)
    skerry_tokens_remove_async (self->tokens, address, changed_cb, g_object_ref (self));
  else if (g_ptr_array_remove (self->pending, skerry_credentials_find (self->pending, address)))
    update (self);
}

static void
use_clicked_cb (SkerryTokensGroup *self, GObject *button)
{
  SkerryCredential *offer =
      skerry_credentials_find (self->offers, skerry_token_get_address (g_object_get_data (button, TOKEN_KEY)));

  gtk_widget_grab_focus (self->add_button);
  if (self->tokens != NULL)
    skerry_tokens_set_async (self->tokens, offer->token, offer->value, changed_cb, g_object_ref (self));
  else
    {
      skerry_credentials_put (self->pending, offer);
      update (self);
    }
}

static AdwActionRow *
append_row (SkerryTokensGroup *self, SkerryToken *token, const char *note)
{
  AdwActionRow *row = g_object_new (SKERRY_TYPE_CONTROL_ROW, "use-markup", FALSE, NULL);
  const char *access = skerry_token_get_read_only (token) ? _ ("Read-only") : _ ("Can push and publish");
  g_autoptr (GString) subtitle = g_string_new (note != NULL ? note : access);

  if (note != NULL)
    g_string_append_printf (subtitle, " · %s", access);
  if (skerry_token_get_user (token) != NULL)
    g_string_append_printf (subtitle, " · %s", skerry_token_get_user (token));
  g_object_set (row, "title", skerry_token_get_address (token), "subtitle", subtitle->str, NULL);
  gtk_list_box_append (self->list, GTK_WIDGET (row));
  return row;
}

static void
add_button (SkerryTokensGroup *self, AdwActionRow *row, SkerryToken *token, GtkWidget *button, GCallback callback)
{
  gtk_widget_set_valign (button, GTK_ALIGN_CENTER);
  g_object_set_data_full (G_OBJECT (button), TOKEN_KEY, g_object_ref (token), g_object_unref);
  g_signal_connect_swapped (button, "clicked", callback, self);
  adw_action_row_add_suffix (row, button);
}

static void
append_own (SkerryTokensGroup *self, SkerryToken *token)
{
  AdwActionRow *row = append_row (self, token, NULL);
  GtkWidget *edit = g_object_new (GTK_TYPE_BUTTON, "icon-name", "document-edit-symbolic", "has-frame", FALSE,
                                  "tooltip-text", _ ("Edit Token"), NULL);
  GtkWidget *remove = g_object_new (GTK_TYPE_BUTTON, "icon-name", "user-trash-symbolic", "has-frame", FALSE,
                                    "tooltip-text", _ ("Remove Token"), NULL);

  skerry_widget_name (edit, _ ("Edit the Token for %s"), skerry_token_get_address (token));
  skerry_widget_name (remove, _ ("Remove the Token for %s"), skerry_token_get_address (token));
  add_button (self, row, token, edit, G_CALLBACK (edit_clicked_cb));
  add_button (self, row, token, remove, G_CALLBACK (remove_clicked_cb));
}

static void
append_offer (SkerryTokensGroup *self, const SkerryCredential *offer)
{
  g_autofree char *note = g_strdup_printf (_ ("Found in %s, not in use"), offer->found_in);
  AdwActionRow *row = append_row (self, offer->token, note);
  /* A button that is made with a label would keep that as its accessible name. */
  GtkWidget *use = g_object_new (GTK_TYPE_BUTTON, "child", gtk_label_new (_ ("Use")), NULL);

  gtk_widget_add_css_class (use, "text-button");
  skerry_widget_name (use, _ ("Use the Token for %s"), skerry_token_get_address (offer->token));
  add_button (self, row, offer->token, use, G_CALLBACK (use_clicked_cb));
}

static void
update (SkerryTokensGroup *self)
{
  g_autoptr (GHashTable) given = g_hash_table_new (g_str_hash, g_str_equal);

  while (gtk_list_box_get_row_at_index (self->list, 0) != NULL)
    gtk_list_box_remove (self->list, GTK_WIDGET (gtk_list_box_get_row_at_index (self->list, 0)));

  for (guint i = 0; i < self->pending->len; i++)
    {
      const SkerryCredential *credential = self->pending->pdata[i];

      g_hash_table_add (given, (char *) skerry_token_get_address (credential->token));
      append_own (self, credential->token);
    }
  for (SkerryTokens *set = self->tokens; set != NULL; set = skerry_tokens_get_inherited (set))
    for (guint i = 0; i < g_list_model_get_n_items (G_LIST_MODEL (set)); i++)
      {
        g_autoptr (SkerryToken) token = g_list_model_get_item (G_LIST_MODEL (set), i);
        gboolean is_new = g_hash_table_add (given, (char *) skerry_token_get_address (token));

        if (set == self->tokens)
          append_own (self, token);
        else if (is_new)
          append_row (self, token, _ ("From the profile"));
      }
  for (guint i = 0; i < self->offers->len; i++)
    {
      const SkerryCredential *offer = self->offers->pdata[i];

      if (!g_hash_table_contains (given, skerry_token_get_address (offer->token)))
        append_offer (self, offer);
    }
}

static void
skerry_tokens_group_dispose (GObject *object)
{
  SkerryTokensGroup *self = SKERRY_TOKENS_GROUP (object);

  if (self->tokens != NULL)
    g_signal_handlers_disconnect_by_data (self->tokens, self);
  g_clear_object (&self->tokens);
  G_OBJECT_CLASS (skerry_tokens_group_parent_class)->dispose (object);
}

static void
skerry_tokens_group_finalize (GObject *object)
{
  SkerryTokensGroup *self = SKERRY_TOKENS_GROUP (object);

  g_ptr_array_unref (self->pending);
  g_ptr_array_unref (self->offers);
  G_OBJECT_CLASS (skerry_tokens_group_parent_class)->finalize (object);
}

static void
skerry_tokens_group_class_init (SkerryTokensGroupClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = skerry_tokens_group_dispose;
  G_OBJECT_CLASS (klass)->finalize = skerry_tokens_group_finalize;

  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-tokens-group.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerryTokensGroup, add_button);
  gtk_widget_class_bind_template_child (widget_class, SkerryTokensGroup, list);
  gtk_widget_class_bind_template_callback (widget_class, edit_clicked_cb);
}

static void
skerry_tokens_group_init (SkerryTokensGroup *self)
{
  self->pending = skerry_credentials_new ();
  self->offers = skerry_credentials_new ();
  gtk_widget_init_template (GTK_WIDGET (self));
}

void
skerry_tokens_group_set_tokens (SkerryTokensGroup *self, SkerryTokens *tokens)
{
  if (self->tokens == tokens)
    return;

  if (self->tokens != NULL)
    g_signal_handlers_disconnect_by_data (self->tokens, self);
  g_set_object (&self->tokens, tokens);
  if (tokens != NULL)
    g_signal_connect_swapped (tokens, "changed", G_CALLBACK (update), self);
  while (tokens != NULL && self->pending->len > 0)
    {
      g_autoptr (SkerryCredential) credential = g_ptr_array_steal_index (self->pending, 0);

      skerry_tokens_set_async (tokens, credential->token, credential->value, changed_cb, g_object_ref (self));
    }
  skerry_tokens_group_set_offers (self, NULL);
}

void
skerry_tokens_group_set_offers (SkerryTokensGroup *self, GPtrArray *offers)
{
  g_ptr_array_unref (self->offers);
  self->offers = skerry_credentials_copy (offers);
  update (self);
}

GPtrArray *
skerry_tokens_group_get_pending (SkerryTokensGroup *self)
{
  return self->pending;
}

void
skerry_tokens_group_clear_pending (SkerryTokensGroup *self)
{
  g_ptr_array_set_size (self->pending, 0);
  update (self);
}
