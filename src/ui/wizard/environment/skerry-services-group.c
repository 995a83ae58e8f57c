#include "config.h"

#include "ui/wizard/environment/skerry-services-group.h"

#include <glib/gi18n.h>

#include "base/skerry-values.h"
#include "environment/services/skerry-sidecars.h"
#include "ui/common/rows/skerry-toggle-row.h"
#include "ui/wizard/environment/skerry-rows.h"
#include "ui/wizard/environment/skerry-service-form.h"
#include "ui/wizard/environment/skerry-version-row.h"

#define NAME_KEY "skerry-service-name"

struct _SkerryServicesGroup
{
  AdwPreferencesGroup parent_instance;

  GtkWidget *add_row;
  GtkMenuButton *add_button;

  SkerryEnvironment *environment;
  GPtrArray *offered; /* SkerrySidecar. One that is switched off keeps the user's changes here. */
  char *offer_path;
  GPtrArray *version_rows;
};

G_DEFINE_FINAL_TYPE (SkerryServicesGroup, skerry_services_group, ADW_TYPE_PREFERENCES_GROUP)

static void update (SkerryServicesGroup *self);

static const char *
get_name (gpointer widget)
{
  return g_object_get_data (widget, NAME_KEY);
}

/* Puts a copy of @sidecar in the place of the one called @old_name, or else at the end. */
static void
put_sidecar (GPtrArray *list, const char *old_name, const SkerrySidecar *sidecar)
{
  guint place = list->len;

  if (g_ptr_array_find (list, skerry_sidecar_list_find (list, old_name), &place))
    g_ptr_array_remove_index (list, place);
  g_ptr_array_insert (list, (int) place, skerry_sidecar_copy (sidecar));
}

static void
changed_cb (SkerryServicesGroup *self)
{
  gtk_widget_grab_focus (GTK_WIDGET (self->add_button));
  update (self);
}

static void
submitted_cb (SkerryServicesGroup *self, const SkerrySidecar *sidecar, SkerryServiceForm *form)
{
  const char *old_name = skerry_service_form_get_old_name (form);
  g_autoptr (SkerryEnvironment) tried = skerry_environment_copy (self->environment);
  g_autoptr (GError) clash = NULL;

  put_sidecar (tried->sidecars, old_name, sidecar);
  /* A clash among the others is no fault of this one, and may be what the user is about to mend. */
  if (skerry_sidecars_check (tried, &clash) || !skerry_sidecars_check (self->environment, NULL))
    {
      g_clear_error (&clash);
      put_sidecar (self->environment->sidecars, old_name, sidecar);
      changed_cb (self);
    }
  skerry_service_form_finish (form, clash);
}

static void
present_form (SkerryServicesGroup *self, const SkerrySidecar *edited)
{
  g_signal_connect_object (skerry_service_form_present (GTK_WIDGET (self), edited), "submitted",
                           G_CALLBACK (submitted_cb), self, G_CONNECT_SWAPPED);
}

static void
edit_clicked_cb (SkerryServicesGroup *self, GtkWidget *button)
{
  present_form (self, skerry_sidecar_list_find (self->environment->sidecars, get_name (button)));
}

static void
remove_clicked_cb (SkerryServicesGroup *self, GtkWidget *button)
{
  g_ptr_array_remove (self->environment->sidecars,
                      skerry_sidecar_list_find (self->environment->sidecars, get_name (button)));
  changed_cb (self);
}

static void
switched_cb (SkerryServicesGroup *self, GParamSpec *property, SkerryToggleRow *row)
{
  GPtrArray *chosen = self->environment->sidecars;
  SkerrySidecar *sidecar = skerry_sidecar_list_find (chosen, get_name (row));

  skerry_field_set_error (self->add_row, NULL);
  if (skerry_toggle_row_get_active (row))
    put_sidecar (chosen, get_name (row), skerry_sidecar_list_find (self->offered, get_name (row)));
  else if (sidecar != NULL)
    {
      put_sidecar (self->offered, sidecar->name, sidecar);
      g_ptr_array_remove (chosen, sidecar);
    }
}

static void
connect_for_service (SkerryServicesGroup *self, gpointer widget, const char *signal, GCallback callback,
                     const char *name)
{
  g_object_set_data_full (widget, NAME_KEY, g_strdup (name), g_free);
  g_signal_connect_object (widget, signal, callback, self, G_CONNECT_SWAPPED);
}

/* Returns its Edit button. */
static GtkWidget *
add_sidecar_row (SkerryServicesGroup *self, GtkWidget *row, const SkerrySidecar *sidecar, const char *source)
{
  g_autoptr (GString) subtitle = g_string_new (sidecar->image);
  GtkWidget *edit = skerry_row_button_new ("document-edit-symbolic", g_strdup_printf (_ ("Edit %s"), sidecar->name));

  if (source != NULL)
    g_string_append_printf (subtitle, " · %s", source);
  if (skerry_sidecar_find_kind (sidecar) == NULL)
    g_string_append_printf (subtitle, " · %s", _ ("Undo does not cover its data"));
  adw_preferences_row_set_use_markup (ADW_PREFERENCES_ROW (row), FALSE);
  g_object_set (row, "title", sidecar->name, "subtitle", subtitle->str, NULL);
  connect_for_service (self, edit, "clicked", G_CALLBACK (edit_clicked_cb), sidecar->name);
  adw_action_row_add_suffix (ADW_ACTION_ROW (row), edit);
  skerry_insert_row_before (self->add_row, row);
  return edit;
}

static void
add_offered_row (SkerryServicesGroup *self, const SkerrySidecar *offered)
{
  const SkerrySidecar *chosen = skerry_sidecar_list_find (self->environment->sidecars, offered->name);
  g_autofree char *source = g_strdup_printf (_ ("From %s"), self->offer_path);
  GtkWidget *row = g_object_new (SKERRY_TYPE_TOGGLE_ROW, "active", chosen != NULL, NULL);
  GtkWidget *edit = add_sidecar_row (self, row, chosen != NULL ? chosen : offered, source);

  g_object_bind_property (row, "active", edit, "sensitive", G_BINDING_SYNC_CREATE);
  connect_for_service (self, row, "notify::active", G_CALLBACK (switched_cb), offered->name);
}

static void
add_own_row (SkerryServicesGroup *self, const SkerrySidecar *sidecar)
{
  GtkWidget *row = g_object_new (SKERRY_TYPE_CONTROL_ROW, NULL);
  GtkWidget *remove = skerry_row_button_new ("list-remove-symbolic", g_strdup_printf (_ ("Remove %s"), sidecar->name));

  add_sidecar_row (self, row, sidecar, NULL);
  connect_for_service (self, remove, "clicked", G_CALLBACK (remove_clicked_cb), sidecar->name);
  adw_action_row_add_suffix (ADW_ACTION_ROW (row), remove);
}

static void
add_catalog_row (SkerryServicesGroup *self, const SkerryTechnology *technology)
{
  SkerryVersionRow *row = skerry_version_row_new (technology, self->environment);

  g_signal_connect_object (row, "removed", G_CALLBACK (changed_cb), self, G_CONNECT_SWAPPED);
  skerry_insert_row_before (self->add_row, row);
  g_ptr_array_add (self->version_rows, row);
}

static void
update (SkerryServicesGroup *self)
{
  GPtrArray *chosen = self->environment->sidecars;

  g_ptr_array_set_size (self->version_rows, 0);
  skerry_remove_rows_before (self->add_row);
  for (guint i = 0; i < self->offered->len; i++)
    add_offered_row (self, self->offered->pdata[i]);
  for (char **id = self->environment->technologies; *id != NULL; id++)
    if (skerry_catalog_find (*id) != NULL && skerry_catalog_find (*id)->kind == SKERRY_TECHNOLOGY_SERVICE)
      add_catalog_row (self, skerry_catalog_find (*id));
  for (guint i = 0; i < chosen->len; i++)
    if (skerry_sidecar_list_find (self->offered, ((SkerrySidecar *) chosen->pdata[i])->name) == NULL)
      add_own_row (self, chosen->pdata[i]);
}

static void
add_activated (GtkWidget *widget, const char *name, GVariant *id)
{
  SkerryServicesGroup *self = SKERRY_SERVICES_GROUP (widget);

  skerry_environment_set_technology (self->environment, g_variant_get_string (id, NULL), TRUE);
  update (self);
}

static void
add_image_activated (GtkWidget *widget, const char *name, GVariant *parameter)
{
  present_form (SKERRY_SERVICES_GROUP (widget), NULL);
}

static void
skerry_services_group_finalize (GObject *object)
{
  SkerryServicesGroup *self = SKERRY_SERVICES_GROUP (object);

  g_ptr_array_unref (self->offered);
  g_ptr_array_unref (self->version_rows);
  g_free (self->offer_path);

  G_OBJECT_CLASS (skerry_services_group_parent_class)->finalize (object);
}

static void
skerry_services_group_class_init (SkerryServicesGroupClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = skerry_services_group_finalize;

  gtk_widget_class_install_action (widget_class, "services.add", "s", add_activated);
  gtk_widget_class_install_action (widget_class, "services.add-image", NULL, add_image_activated);

  g_type_ensure (SKERRY_TYPE_CONTROL_ROW);
  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-services-group.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerryServicesGroup, add_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryServicesGroup, add_button);
}

static void
skerry_services_group_init (SkerryServicesGroup *self)
{
  g_autoptr (GMenu) menu = g_menu_new ();
  g_autoptr (GMenu) others = g_menu_new ();
  gsize count;
  const SkerryTechnology *catalog = skerry_catalog_list (&count);

  gtk_widget_init_template (GTK_WIDGET (self));
  self->offered = skerry_sidecar_list_new ();
  self->version_rows = g_ptr_array_new ();

  for (gsize i = 0; i < count; i++)
    if (catalog[i].kind == SKERRY_TECHNOLOGY_SERVICE)
      {
        g_autofree char *action = g_strconcat ("services.add::", catalog[i].id, NULL);

        g_menu_append (menu, catalog[i].title, action);
      }
  g_menu_append (others, _ ("_Other Image…"), "services.add-image");
  g_menu_append_section (menu, NULL, G_MENU_MODEL (others));
  gtk_menu_button_set_menu_model (self->add_button, G_MENU_MODEL (menu));
}

void
skerry_services_group_show (SkerryServicesGroup *self, SkerryEnvironment *environment)
{
  self->environment = environment;
  update (self);
}

void
skerry_services_group_set_offer (SkerryServicesGroup *self, const SkerryComposeOffer *offer)
{
  g_ptr_array_unref (self->offered);
  self->offered = offer != NULL ? skerry_sidecar_list_copy (offer->services) : skerry_sidecar_list_new ();
  skerry_take_string (&self->offer_path, offer != NULL ? g_strjoinv (", ", offer->paths) : NULL);
}

gboolean
skerry_services_group_check (SkerryServicesGroup *self)
{
  gboolean valid = TRUE;

  for (guint i = 0; i < self->version_rows->len; i++)
    valid &= skerry_version_row_check (self->version_rows->pdata[i]);
  return valid;
}

GtkWidget *
skerry_services_group_get_last_row (SkerryServicesGroup *self)
{
  return self->add_row;
}
