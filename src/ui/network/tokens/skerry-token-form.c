#include "config.h"

#include "ui/network/tokens/skerry-token-form.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "ui/common/rows/skerry-toggle-row.h"

struct _SkerryTokenForm
{
  SkerryForm parent_instance;
  GtkWidget *address_row;
  GtkWidget *value_row;
  GtkWidget *user_row;
  SkerryToggleRow *writable_row;

  SkerryTokens *tokens;
  GPtrArray *pending;
  SkerryToken *edited;
};

G_DEFINE_FINAL_TYPE (SkerryTokenForm, skerry_token_form, SKERRY_TYPE_FORM)

static void
finish (SkerryTokenForm *self, const GError *error)
{
  if (error == NULL)
    g_signal_emit_by_name (self, "saved");
  skerry_form_finish (self, error,
                      g_error_matches (error, SKERRY_ERROR, SKERRY_ERROR_INVALID) ? self->value_row : NULL);
}

static void
saved_cb (GObject *tokens, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryTokenForm) self = user_data;
  g_autoptr (GError) error = NULL;

  skerry_tokens_change_finish (SKERRY_TOKENS (tokens), result, &error);
  if (gtk_widget_get_root (GTK_WIDGET (self)) != NULL)
    finish (self, error);
}

/* NULL after showing the error at its field. */
static SkerryToken *
read_token (SkerryTokenForm *self, gboolean keeps_value)
{
  g_autofree char *address = skerry_field_dup_text (self->address_row);
  g_autofree char *user = g_strstrip (skerry_field_dup_text (self->user_row));
  gboolean writable = skerry_toggle_row_get_active (self->writable_row);
  g_autoptr (GError) error = NULL;
  g_autoptr (SkerryToken) without_user = skerry_token_new (&(SkerryTokenSettings){ address }, &error);

  if (without_user == NULL)
    {
      skerry_form_finish (self, error, self->address_row);
      return NULL;
    }
  /* The form has no field for the kind, which an old value still needs, nor for another header. */
  gboolean has_header = self->edited != NULL && !g_str_equal (skerry_token_get_header (self->edited), "Authorization");

  if ((keeps_value || has_header) && g_str_equal (user, skerry_token_get_user (self->edited) ?: ""))
    return skerry_token_copy (self->edited, !writable);

  SkerryToken *token = skerry_token_new (&(SkerryTokenSettings){ address, user, .writable = writable }, &error);

  if (token == NULL)
    skerry_form_finish (self, error, self->user_row);
  return token;
}

static void
add_pending (SkerryTokenForm *self, SkerryToken *token, const char *value)
{
  const SkerryCredential *old = skerry_credentials_find (self->pending, skerry_token_get_address (token));
  g_autoptr (GError) error = NULL;
  g_autoptr (SkerryCredential) credential =
      skerry_credential_new (token, value ?: (old != NULL ? old->value : ""), NULL, &error);

  if (credential != NULL)
    skerry_credentials_put (self->pending, credential);
  finish (self, error);
}

static void
skerry_token_form_submit (SkerryForm *form)
{
  SkerryTokenForm *self = SKERRY_TOKEN_FORM (form);
  g_autofree char *value = skerry_field_dup_text (self->value_row);
  gboolean keeps_value = self->edited != NULL && *value == '\0';
  g_autoptr (SkerryToken) token = read_token (self, keeps_value);

  if (token == NULL)
    return;
  if (self->tokens != NULL)
    skerry_tokens_set_async (self->tokens, token, keeps_value ? NULL : value, saved_cb, g_object_ref (self));
  else
    add_pending (self, token, keeps_value ? NULL : value);
}

static void
skerry_token_form_finalize (GObject *object)
{
  SkerryTokenForm *self = SKERRY_TOKEN_FORM (object);

  g_clear_object (&self->tokens);
  g_clear_pointer (&self->pending, g_ptr_array_unref);
  g_clear_object (&self->edited);
  G_OBJECT_CLASS (skerry_token_form_parent_class)->finalize (object);
}

static void
skerry_token_form_class_init (SkerryTokenFormClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = skerry_token_form_finalize;
  SKERRY_FORM_CLASS (klass)->submit = skerry_token_form_submit;
  g_signal_new ("saved", SKERRY_TYPE_TOKEN_FORM, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);

  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-token-form.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerryTokenForm, address_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryTokenForm, value_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryTokenForm, user_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryTokenForm, writable_row);
}

static void
skerry_token_form_init (SkerryTokenForm *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

SkerryTokenForm *
skerry_token_form_present (GtkWidget *parent, SkerryTokens *tokens, GPtrArray *pending, SkerryToken *edited)
{
  SkerryTokenForm *self = g_object_new (SKERRY_TYPE_TOKEN_FORM, NULL);

  g_set_object (&self->tokens, tokens);
  g_set_object (&self->edited, edited);
  self->pending = g_ptr_array_ref (pending);
  if (edited != NULL)
    {
      /* A value must not pass to another host without being given again. */
      skerry_field_set_text (self->address_row, skerry_token_get_address (edited));
      gtk_widget_set_sensitive (self->address_row, FALSE);
      g_object_set (self->value_row, "title", _ ("New Token (Optional)"), NULL);
      skerry_field_set_text (self->user_row, skerry_token_get_user (edited));
      skerry_toggle_row_set_active (self->writable_row, !skerry_token_get_read_only (edited));
    }
  skerry_form_present (self, parent, edited != NULL ? _ ("Edit Token") : _ ("Add Token"),
                       edited != NULL ? _ ("_Save") : _ ("_Add"));
  return self;
}
