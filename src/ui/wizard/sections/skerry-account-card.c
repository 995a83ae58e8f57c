#include "config.h"

#include "ui/wizard/sections/skerry-account-card.h"

#include <glib/gi18n.h>

#include "base/skerry-amounts.h"
#include "base/skerry-error.h"
#include "gateway/providers/skerry-key-test.h"
#include "gateway/providers/skerry-model-probe.h"
#include "ui/common/forms/skerry-field.h"
#include "ui/common/rows/skerry-toggle-row.h"
#include "ui/common/skerry-widgets.h"
#include "ui/compat/skerry-spinner.h"
#include "ui/wizard/skerry-stored-key.h"

#define TYPING_PAUSE_MS 400

typedef enum
{
  STORED_UNKNOWN, /* Left to the core, which looks again when it makes the sandbox. */
  STORED_NONE,
  STORED_FOUND,
} Stored;

struct _SkerryAccountCard
{
  AdwBin parent_instance;

  GtkWidget *header_row;
  GtkWidget *spinner;
  GtkWidget *remove_button;
  GtkWidget *test_button;
  GtkWidget *address_row;
  GtkWidget *key_row;
  GtkWidget *model_row;
  GtkWidget *listed_row;
  GtkDropDown *listed_models;
  GtkWidget *context_row;
  SkerryToggleRow *images_row;

  char *id;
  char *sandbox_id;
  Stored stored;
  gboolean test_wanted; /* Once the stored key is found. */
  gboolean has_result;  /* The status is that of a test. */
  GCancellable *cancellable;
  guint pause;
};

static guint remove_signal;

G_DEFINE_FINAL_TYPE (SkerryAccountCard, skerry_account_card, ADW_TYPE_BIN)

static void
show_status (SkerryAccountCard *self, const char *text, const char *style)
{
  const char *const styles[] = { "success", "warning" };

  self->has_result = FALSE;
  adw_action_row_set_subtitle (ADW_ACTION_ROW (self->header_row), text);
  for (gsize i = 0; i < G_N_ELEMENTS (styles); i++)
    gtk_widget_remove_css_class (self->header_row, styles[i]);
  if (style != NULL)
    gtk_widget_add_css_class (self->header_row, style);
}

static void
stop (SkerryAccountCard *self)
{
  g_clear_handle_id (&self->pause, g_source_remove);
  g_cancellable_cancel (self->cancellable);
  g_clear_object (&self->cancellable);
}

static GCancellable *
restart (SkerryAccountCard *self, gboolean testing)
{
  stop (self);
  gtk_widget_set_visible (self->spinner, testing);
  return self->cancellable = g_cancellable_new ();
}

static SkerryAccount *
read_account (SkerryAccountCard *self)
{
  SkerryAccount *account = skerry_account_new (self->id);

  skerry_field_read (self->address_row, &account->base_url);
  skerry_field_read (self->key_row, &account->key);
  skerry_field_read_list (self->model_row, ",", &account->models);
  return account;
}

static gboolean
check_row (GtkWidget *row, gboolean (*check) (SkerryAccount *, GError **), SkerryAccount *account)
{
  g_autoptr (GError) error = NULL;

  check (account, &error);
  return skerry_field_report (row, error);
}

static gboolean
check_address_and_key (SkerryAccountCard *self, SkerryAccount *account)
{
  if (!check_row (self->address_row, skerry_account_check_address, account) ||
      !check_row (self->key_row, skerry_account_check_key, account))
    return FALSE;
  if (account->key != NULL || !skerry_account_needs_key (account) || self->stored != STORED_NONE)
    return TRUE;
  skerry_field_set_error (self->key_row, _ ("Paste the API key from your account with this provider."));
  return FALSE;
}

static void
offer_models (SkerryAccountCard *self, GStrv models)
{
  g_autoptr (GtkStringList) list = gtk_string_list_new ((const char *const[]){ _ ("Choose…"), NULL });

  gtk_string_list_splice (list, 1, 0, (const char *const *) models);
  gtk_drop_down_set_model (self->listed_models, G_LIST_MODEL (list));
  gtk_widget_set_visible (self->listed_row, models[0] != NULL);
}

/* Of a model in the catalogue, the user need say nothing. */
static void
update_limit_rows (SkerryAccountCard *self)
{
  g_autoptr (SkerryAccount) account = read_account (self);
  gboolean wanted = *gtk_editable_get_text (GTK_EDITABLE (self->context_row)) != '\0' ||
                    !skerry_toggle_row_get_active (self->images_row) || !skerry_account_check_models (account, NULL) ||
                    skerry_model_probe_is_needed (account);

  gtk_widget_set_visible (self->context_row, wanted);
  gtk_widget_set_visible (GTK_WIDGET (self->images_row), wanted);
}

static gboolean
read_context_size (SkerryAccountCard *self, SkerryAccount *account)
{
  g_autofree char *text = g_strstrip (skerry_field_dup_text (self->context_row));
  g_autoptr (GError) error = NULL;
  double size = 0;

  if (*text != '\0' && !skerry_parse_amount (text, SKERRY_UNIT_TOKENS, &size, &error))
    return skerry_field_report (self->context_row, error);
  account->context_size = (guint64) MIN (size, G_MAXUINT32);
  return check_row (self->context_row, skerry_account_check_context_size, account);
}

static void
show_findings (SkerryAccountCard *self, const SkerryKeyTestFindings *findings, const GError *error)
{
  g_autofree char *size = skerry_format_count ((double) findings->context);
  g_autofree char *with_size = g_strdup_printf (_ ("The test passed; the context is %s tokens"), size);

  if (error != NULL)
    show_status (self, _ ("The test failed"), "warning");
  else if (findings->warning != NULL)
    show_status (self, findings->warning, "warning");
  else
    show_status (self, findings->context > 0 ? with_size : _ ("The test passed"), "success");
  self->has_result = TRUE;

  if (g_error_matches (error, SKERRY_ERROR, SKERRY_ERROR_INVALID))
    skerry_field_report (self->key_row, error);
  else if (g_error_matches (error, SKERRY_ERROR, SKERRY_ERROR_NOT_FOUND))
    skerry_field_report (self->model_row, error);
  else
    skerry_field_report (self->header_row, error);
}

static void
model_chosen_cb (SkerryAccountCard *self)
{
  GtkStringObject *item = gtk_drop_down_get_selected_item (self->listed_models);

  if (item != NULL && gtk_drop_down_get_selected (self->listed_models) > 0)
    gtk_editable_set_text (GTK_EDITABLE (self->model_row), gtk_string_object_get_string (item));
}

static void
tested_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GError) error = NULL;
  g_auto (SkerryKeyTestFindings) findings = { 0 };
  SkerryAccountCard *self = user_data;

  skerry_key_test_finish (result, &findings, &error);
  if (skerry_is_cancelled (error))
    return;

  /* First, since editing a field takes the last result away. */
  if (findings.base_url != NULL)
    skerry_field_set_text (self->address_row, findings.base_url);
  if (findings.model != NULL)
    skerry_field_set_text (self->model_row, findings.model);
  restart (self, FALSE);
  offer_models (self, findings.models);
  show_findings (self, &findings, error);
}

/* The stored key is only borrowed for the test; it never enters the form. */
static void
start_test (SkerryAccountCard *self, const char *stored_key)
{
  g_autoptr (SkerryAccount) account = read_account (self);

  restart (self, FALSE);
  if (!check_address_and_key (self, account))
    return;
  /* Without a model, the test takes one from the server's list. */
  if (!check_row (self->model_row, skerry_account_tidy_models, account))
    return;
  if (account->key == NULL)
    account->key = g_strdup (stored_key);
  show_status (self, _ ("Testing…"), NULL);
  skerry_key_test_async (account, restart (self, TRUE), tested_cb, self);
}

static void
looked_up_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *key = skerry_stored_key_find_finish (result, &error);
  g_autoptr (SkerryAccount) account = NULL;
  SkerryAccountCard *self = user_data;

  if (skerry_is_cancelled (error))
    return;

  account = read_account (self);
  skerry_account_check_address (account, NULL);
  /* A sandbox that is edited keeps its key, even if the keyring will not show it now. */
  self->stored = key != NULL ? STORED_FOUND : error != NULL && self->sandbox_id != NULL ? STORED_UNKNOWN : STORED_NONE;
  adw_preferences_row_set_title (ADW_PREFERENCES_ROW (self->key_row), key != NULL ? _ ("New API Key (Optional)")
                                                                      : skerry_account_needs_key (account)
                                                                          ? _ ("API Key")
                                                                          : _ ("API Key (Optional)"));
  if (error != NULL)
    show_status (self, error->message, "warning");
  else if (key != NULL)
    show_status (self, _ ("Your saved key is used unless you paste another"), NULL);
  if (self->test_wanted)
    start_test (self, key);
}

static void
look_up (SkerryAccountCard *self, gboolean test_wanted)
{
  g_autoptr (SkerryAccount) account = read_account (self);

  self->test_wanted = test_wanted;
  if (skerry_account_check_address (account, NULL))
    skerry_stored_key_find_async (account, self->sandbox_id, restart (self, test_wanted), looked_up_cb, self);
  else if (test_wanted)
    start_test (self, NULL);
}

static void
paused_cb (gpointer data)
{
  SkerryAccountCard *self = data;

  self->pause = 0;
  look_up (self, FALSE);
}

static void
test_cb (SkerryAccountCard *self)
{
  skerry_field_set_error (self->header_row, NULL);
  if (*gtk_editable_get_text (GTK_EDITABLE (self->key_row)) != '\0')
    start_test (self, NULL);
  else
    look_up (self, TRUE);
}

/* The result of the last test no longer applies. */
static void
changed_cb (SkerryAccountCard *self, GtkWidget *row)
{
  gboolean is_empty = *gtk_editable_get_text (GTK_EDITABLE (self->key_row)) == '\0';

  restart (self, FALSE);
  show_status (self, "", NULL);
  skerry_field_set_error (self->header_row, NULL);
  if (row == self->address_row)
    {
      self->stored = STORED_UNKNOWN;
      gtk_widget_set_visible (self->listed_row, FALSE);
    }
  if (is_empty)
    self->pause = g_timeout_add_once (TYPING_PAUSE_MS, paused_cb, self);
}

static void
model_changed_cb (SkerryAccountCard *self)
{
  /* What was said of the key stays, but the test was of another model. */
  if (gtk_widget_get_visible (self->spinner) || self->has_result)
    {
      restart (self, FALSE);
      show_status (self, "", NULL);
    }
  update_limit_rows (self);
}

static void
remove_cb (SkerryAccountCard *self)
{
  g_signal_emit (self, remove_signal, 0);
}

static void
skerry_account_card_dispose (GObject *object)
{
  SkerryAccountCard *self = SKERRY_ACCOUNT_CARD (object);

  stop (self);
  g_clear_pointer (&self->id, g_free);
  g_clear_pointer (&self->sandbox_id, g_free);

  G_OBJECT_CLASS (skerry_account_card_parent_class)->dispose (object);
}

static void
skerry_account_card_class_init (SkerryAccountCardClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = skerry_account_card_dispose;

  remove_signal =
      g_signal_new ("remove", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);

  g_type_ensure (SKERRY_TYPE_SPINNER);
  g_type_ensure (SKERRY_TYPE_TOGGLE_ROW);
  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-account-card.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerryAccountCard, header_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryAccountCard, spinner);
  gtk_widget_class_bind_template_child (widget_class, SkerryAccountCard, remove_button);
  gtk_widget_class_bind_template_child (widget_class, SkerryAccountCard, test_button);
  gtk_widget_class_bind_template_child (widget_class, SkerryAccountCard, address_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryAccountCard, key_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryAccountCard, model_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryAccountCard, listed_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryAccountCard, listed_models);
  gtk_widget_class_bind_template_child (widget_class, SkerryAccountCard, context_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryAccountCard, images_row);
  gtk_widget_class_bind_template_callback (widget_class, model_changed_cb);
  gtk_widget_class_bind_template_callback (widget_class, changed_cb);
  gtk_widget_class_bind_template_callback (widget_class, model_chosen_cb);
  gtk_widget_class_bind_template_callback (widget_class, remove_cb);
  gtk_widget_class_bind_template_callback (widget_class, test_cb);
}

static void
skerry_account_card_init (SkerryAccountCard *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  skerry_drop_down_name_button (self->listed_models);
}

GtkWidget *
skerry_account_card_new (const SkerryAccount *account, SkerrySandbox *edited)
{
  SkerryAccountCard *self = g_object_new (SKERRY_TYPE_ACCOUNT_CARD, NULL);
  const SkerryProvider *provider = skerry_provider_find (account->id);
  const char *title = g_str_has_prefix (account->id, SKERRY_CUSTOM_ACCOUNT_ID) ? _ ("OpenAI-Compatible Server")
                                                                               : skerry_account_get_title (account);
  g_autofree char *remove_label = g_strdup_printf (_ ("Remove %s"), title);

  self->id = g_strdup (account->id);
  self->sandbox_id = edited != NULL ? g_strdup (skerry_sandbox_get_id (edited)) : NULL;
  adw_preferences_row_set_title (ADW_PREFERENCES_ROW (self->header_row), title);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->remove_button), GTK_ACCESSIBLE_PROPERTY_LABEL, remove_label,
                                  -1);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->test_button), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, title, -1);

  if (account->context_size > 0)
    {
      g_autofree char *size = g_strdup_printf ("%" G_GUINT64_FORMAT, account->context_size);

      skerry_field_set_text (self->context_row, size);
    }
  skerry_toggle_row_set_active (self->images_row, !account->no_images);
  gtk_widget_set_visible (self->address_row, provider == NULL || account->base_url != NULL);
  gtk_editable_set_text (GTK_EDITABLE (self->address_row), account->base_url != NULL ? account->base_url : "");
  if (provider != NULL && account->models[0] == NULL)
    gtk_editable_set_text (GTK_EDITABLE (self->model_row), provider->default_model);
  else
    skerry_field_write_list (self->model_row, ", ", account->models);
  update_limit_rows (self);
  look_up (self, FALSE);
  return GTK_WIDGET (self);
}

const char *
skerry_account_card_get_id (SkerryAccountCard *self)
{
  return self->id;
}

GtkWidget *
skerry_account_card_get_header (SkerryAccountCard *self)
{
  return self->header_row;
}

void
skerry_account_card_append_typed (SkerryAccountCard *self, GString *text)
{
  GtkWidget *const rows[] = { self->address_row, self->key_row, self->model_row, self->context_row };

  g_string_append_printf (text, "%s %d\n", self->id, skerry_toggle_row_get_active (self->images_row));
  for (gsize i = 0; i < G_N_ELEMENTS (rows); i++)
    g_string_append_printf (text, "%s\n", gtk_editable_get_text (GTK_EDITABLE (rows[i])));
}

SkerryAccount *
skerry_account_card_dup_account (SkerryAccountCard *self)
{
  g_autoptr (SkerryAccount) account = read_account (self);
  const SkerryProvider *provider = skerry_provider_find (self->id);

  /* An unchanged default is not stored, so that it follows Skerry's updates. */
  if (provider != NULL && g_strv_length (account->models) == 1 &&
      g_str_equal (account->models[0], provider->default_model))
    g_clear_pointer (&account->models[0], g_free);
  if (!check_address_and_key (self, account) || !check_row (self->model_row, skerry_account_check_models, account))
    return NULL;
  account->no_images = !skerry_toggle_row_get_active (self->images_row);
  return read_context_size (self, account) ? g_steal_pointer (&account) : NULL;
}

/* Not the widget's own grab_focus, which Tab would use too, and so pass over the header's buttons. */
void
skerry_account_card_focus_first_field (SkerryAccountCard *self)
{
  gtk_widget_grab_focus (gtk_widget_get_visible (self->address_row) ? self->address_row : self->key_row);
}
