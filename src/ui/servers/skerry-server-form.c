#include "ui/servers/skerry-server-form.h"

#include "base/skerry-json.h"
#include "ui/common/skerry-core.h"
#include "ui/common/skerry-widgets.h"

#include <glib/gi18n.h>

struct _SkerryServerForm
{
  SkerryForm parent_instance;
  GtkWidget *address_row;
  GtkWidget *name_row;
  AdwComboRow *kind_row;
  GtkStringList *kinds;
  GtkWidget *folder_row;

  SkerryServer *edited;
};

G_DEFINE_FINAL_TYPE (SkerryServerForm, skerry_server_form, SKERRY_TYPE_FORM)

/* The combo row lists the addable kinds in their order. */
static const SkerryServerKind *
get_selected_kind (SkerryServerForm *self)
{
  guint n_kinds;
  const SkerryServerKind *kinds = skerry_server_kinds_get_addable (&n_kinds);
  guint selected = adw_combo_row_get_selected (self->kind_row);

  return selected < n_kinds ? &kinds[selected] : skerry_server_kind_get_default ();
}

static void
select_kind (SkerryServerForm *self, const SkerryServerKind *kind)
{
  guint n_kinds;
  const SkerryServerKind *kinds = skerry_server_kinds_get_addable (&n_kinds);

  for (guint i = 0; i < n_kinds; i++)
    if (&kinds[i] == kind)
      adw_combo_row_set_selected (self->kind_row, i);
}

static void
kind_changed_cb (SkerryServerForm *self)
{
  skerry_combo_row_explain (self->kind_row, skerry_server_kind_get_description (get_selected_kind (self)));
}

static void
skerry_server_form_submit (SkerryForm *form)
{
  SkerryServerForm *self = SKERRY_SERVER_FORM (form);
  const char *members[] = { "address", "name", "folder" };
  GtkWidget *rows[] = { self->address_row, self->name_row, self->folder_row };
  g_autoptr (JsonObject) settings = json_object_new ();
  g_autoptr (GError) error = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (rows); i++)
    {
      g_autofree char *text = skerry_field_dup_text (rows[i]);

      if (!skerry_servers_check_field (skerry_get_servers (), self->edited, members[i], text, &error))
        {
          skerry_form_finish (self, error, rows[i]);
          return;
        }
      json_object_set_string_member (settings, members[i], text);
    }

  json_object_set_string_member (settings, "kind", get_selected_kind (self)->id);
  if (self->edited != NULL ? skerry_servers_edit (skerry_get_servers (), self->edited, settings, &error)
                           : skerry_servers_add (skerry_get_servers (), settings, &error) != NULL)
    skerry_save_servers (GTK_WIDGET (self));
  skerry_form_finish (self, error, NULL);
}

static void
skerry_server_form_finalize (GObject *object)
{
  g_clear_object (&SKERRY_SERVER_FORM (object)->edited);
  G_OBJECT_CLASS (skerry_server_form_parent_class)->finalize (object);
}

static void
skerry_server_form_class_init (SkerryServerFormClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = skerry_server_form_finalize;
  SKERRY_FORM_CLASS (klass)->submit = skerry_server_form_submit;

  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-server-form.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerryServerForm, address_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryServerForm, name_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryServerForm, kind_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryServerForm, kinds);
  gtk_widget_class_bind_template_child (widget_class, SkerryServerForm, folder_row);
  gtk_widget_class_bind_template_callback (widget_class, kind_changed_cb);
}

static void
skerry_server_form_init (SkerryServerForm *self)
{
  guint n_kinds;
  const SkerryServerKind *kinds = skerry_server_kinds_get_addable (&n_kinds);

  gtk_widget_init_template (GTK_WIDGET (self));
  for (guint i = 0; i < n_kinds; i++)
    gtk_string_list_append (self->kinds, skerry_server_kind_get_title (&kinds[i]));
  g_object_set (self->folder_row, "placeholder", SKERRY_SERVER_DEFAULT_FOLDER, NULL);
  kind_changed_cb (self);
}

void
skerry_server_form_present (GtkWidget *parent, SkerryServer *edited)
{
  SkerryServerForm *self = g_object_new (SKERRY_TYPE_SERVER_FORM, NULL);

  if (g_set_object (&self->edited, edited))
    {
      skerry_field_set_text (self->address_row, skerry_server_get_address (edited));
      skerry_field_set_text (self->name_row, skerry_server_get_name (edited));
      skerry_field_set_text (self->folder_row, skerry_server_get_folder (edited));
      select_kind (self, skerry_server_get_kind (edited));
      gtk_widget_set_sensitive (GTK_WIDGET (self->kind_row), FALSE);
    }
  skerry_form_present (self, parent, edited != NULL ? _ ("Edit Server") : _ ("Add Server"),
                       edited != NULL ? _ ("_Save") : _ ("_Add"));
}

static void
saved_cb (GObject *servers, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GtkWindow) window = user_data;
  g_autoptr (GError) error = NULL;

  if (!skerry_servers_save_finish (SKERRY_SERVERS (servers), result, &error))
    skerry_show_failure (window, _ ("Could Not Save"), error->message);
}

void
skerry_save_servers (GtkWidget *widget)
{
  GtkWindow *window = GTK_WINDOW (gtk_widget_get_root (widget));
  GtkWindow *under_dialog = gtk_window_get_transient_for (window);

  skerry_servers_save_async (skerry_get_servers (), saved_cb,
                             g_object_ref (under_dialog != NULL ? under_dialog : window));
}
