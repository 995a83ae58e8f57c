#include "ui/preferences/skerry-preferences.h"

#include "service/proxy/skerry-proxy.h"
#include "service/skerry-service.h"
#include "ui/budget/skerry-budget-group.h"
#include "ui/budget/skerry-prices-group.h"
#include "ui/common/rows/skerry-field-row.h"
#include "ui/common/rows/skerry-toggle-row.h"
#include "ui/common/skerry-terminal.h"
#include "ui/compat/skerry-dialogs.h"
#include "ui/editor/skerry-editor-row.h"
#include "ui/preferences/skerry-saved-keys.h"

#include <glib/gi18n.h>

struct _SkerryPreferences
{
  AdwPreferencesPage parent_instance;
  SkerryFieldRow *engine_row;
  SkerryFieldRow *address_row;
  SkerryFieldRow *reason_row;
  GtkEditable *engine_entry;
  SkerryFieldRow *terminal_row;
  GtkEditable *terminal_entry;
  SkerryFieldRow *proxy_row;
  GtkButton *offer_button;
  GtkEditable *port_entry;
  SkerryToggleRow *prices_row;

  SkerryService *service;
  GSettings *settings;
  GCancellable *terminal_search;
};

G_DEFINE_FINAL_TYPE (SkerryPreferences, skerry_preferences, ADW_TYPE_PREFERENCES_PAGE)

static void
show_outcome (SkerryFieldRow *row, const char *text, gboolean failed)
{
  skerry_field_row_set_value (row, text);
  (failed ? gtk_widget_add_css_class : gtk_widget_remove_css_class) (GTK_WIDGET (row), "error");
}

static void
update_engine (SkerryPreferences *self)
{
  SkerryEngine *engine = skerry_service_get_engine (self->service);
  SkerryRuntime *runtime = skerry_engine_get_runtime (engine);
  const char *detail = skerry_engine_get_detail (engine);

  if (runtime != NULL)
    {
      const SkerryRuntimeInfo *info = skerry_runtime_get_info (runtime);
      g_autofree char *text = g_strdup_printf (info->rootless ? _ ("%s %s, rootless") : _ ("%s %s, running as root"),
                                               info->product, info->version);

      show_outcome (self->engine_row, text, FALSE);
    }
  else
    show_outcome (self->engine_row, detail != NULL ? detail : _ ("None"), TRUE);
  skerry_field_row_set_value (self->address_row, skerry_engine_get_address (engine));
  skerry_field_row_set_value (self->reason_row, skerry_engine_get_reason (engine));
}

static void
terminal_found_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  SkerryPreferences *self = SKERRY_PREFERENCES (source);
  g_autoptr (GError) error = NULL;
  g_auto (GStrv) words = skerry_find_terminal_finish (result, &error);
  g_autofree char *command = words != NULL ? g_strjoinv (" ", words) : NULL;

  if (!g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    show_outcome (self->terminal_row, words != NULL ? command : error->message, words == NULL);
}

static void
cancel_terminal_search (SkerryPreferences *self)
{
  g_cancellable_cancel (self->terminal_search);
  g_clear_object (&self->terminal_search);
}

static void
update_terminal (SkerryPreferences *self)
{
  cancel_terminal_search (self);
  self->terminal_search = g_cancellable_new ();
  skerry_find_terminal_async (self, self->terminal_search, terminal_found_cb, NULL);
}

static void
update_proxy (SkerryPreferences *self)
{
  SkerryProxy *proxy = skerry_service_get_proxy (self->service);
  const char *problem = skerry_proxy_get_problem (proxy);
  g_autofree char *port = g_strdup_printf ("%u", skerry_proxy_get_port (proxy));
  g_autofree char *listening = g_strdup_printf (_ ("Listening on localhost:%s"), port);
  g_autofree char *offer = g_strdup_printf (_ ("_Use Port %u"), skerry_proxy_get_free_port (proxy));

  show_outcome (self->proxy_row, problem != NULL ? problem : listening, problem != NULL);
  gtk_button_set_label (self->offer_button, offer);
  gtk_widget_set_visible (GTK_WIDGET (self->offer_button), skerry_proxy_get_free_port (proxy) != 0);
}

static void
update_port (SkerryPreferences *self)
{
  g_autofree char *port = g_strdup_printf ("%u", skerry_proxy_get_port (skerry_service_get_proxy (self->service)));

  gtk_editable_set_text (self->port_entry, port);
}

static char *
dup_typed (GtkEditable *entry)
{
  return g_strstrip (g_strdup (gtk_editable_get_text (entry)));
}

static void
engine_applied_cb (SkerryPreferences *self)
{
  g_autofree char *address = dup_typed (self->engine_entry);

  g_settings_set_string (self->settings, "engine", address);
}

static void
terminal_applied_cb (SkerryPreferences *self)
{
  g_autofree char *command = dup_typed (self->terminal_entry);

  g_settings_set_string (self->settings, "terminal", command);
  update_terminal (self);
}

static void
port_applied_cb (SkerryPreferences *self)
{
  g_autofree char *text = dup_typed (self->port_entry);
  guint64 port;

  if (!g_ascii_string_to_unsigned (text, 10, 1, G_MAXUINT16, &port, NULL))
    {
      show_outcome (self->proxy_row, _ ("A port is a number from 1 to 65535."), TRUE);
      return;
    }

  g_settings_set (self->settings, "proxy-port", "q", (guint16) port);
  update_proxy (self);
}

static void
offer_clicked_cb (SkerryPreferences *self)
{
  skerry_proxy_use_free_port (skerry_service_get_proxy (self->service));
}

static void
skerry_preferences_dispose (GObject *object)
{
  cancel_terminal_search (SKERRY_PREFERENCES (object));
  G_OBJECT_CLASS (skerry_preferences_parent_class)->dispose (object);
}

static void
skerry_preferences_class_init (SkerryPreferencesClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = skerry_preferences_dispose;

  g_type_ensure (SKERRY_TYPE_BUDGET_GROUP);
  g_type_ensure (SKERRY_TYPE_PRICES_GROUP);
  g_type_ensure (SKERRY_TYPE_EDITOR_ROW);
  g_type_ensure (SKERRY_TYPE_FIELD_ROW);
  g_type_ensure (SKERRY_TYPE_SAVED_KEYS);
  g_type_ensure (SKERRY_TYPE_TOGGLE_ROW);
  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-preferences.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerryPreferences, engine_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryPreferences, address_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryPreferences, reason_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryPreferences, engine_entry);
  gtk_widget_class_bind_template_child (widget_class, SkerryPreferences, terminal_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryPreferences, terminal_entry);
  gtk_widget_class_bind_template_child (widget_class, SkerryPreferences, proxy_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryPreferences, offer_button);
  gtk_widget_class_bind_template_child (widget_class, SkerryPreferences, port_entry);
  gtk_widget_class_bind_template_child (widget_class, SkerryPreferences, prices_row);
  gtk_widget_class_bind_template_callback (widget_class, engine_applied_cb);
  gtk_widget_class_bind_template_callback (widget_class, terminal_applied_cb);
  gtk_widget_class_bind_template_callback (widget_class, port_applied_cb);
  gtk_widget_class_bind_template_callback (widget_class, offer_clicked_cb);
}

static void
skerry_preferences_init (SkerryPreferences *self)
{
  SkerryProxy *proxy;

  self->service = skerry_service_get_default ();
  self->settings = skerry_service_get_settings (self->service);
  proxy = skerry_service_get_proxy (self->service);
  gtk_widget_init_template (GTK_WIDGET (self));

  g_settings_bind (self->settings, "engine", self->engine_entry, "text", G_SETTINGS_BIND_GET);
  g_settings_bind (self->settings, "terminal", self->terminal_entry, "text", G_SETTINGS_BIND_GET);
  g_settings_bind (self->settings, "update-prices", self->prices_row, "active", G_SETTINGS_BIND_DEFAULT);
  g_signal_connect_object (skerry_service_get_engine (self->service), "notify", G_CALLBACK (update_engine), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (proxy, "notify", G_CALLBACK (update_proxy), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (proxy, "notify::port", G_CALLBACK (update_port), self, G_CONNECT_SWAPPED);
  update_engine (self);
  update_terminal (self);
  update_proxy (self);
  update_port (self);
}

void
skerry_preferences_present (GtkWidget *parent)
{
  skerry_dialog_present (parent, _ ("Preferences"), g_object_new (SKERRY_TYPE_PREFERENCES, NULL), 560, 720);
}
