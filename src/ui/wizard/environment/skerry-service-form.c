#include "config.h"

#include "ui/wizard/environment/skerry-service-form.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-values.h"

struct _SkerryServiceForm
{
  SkerryForm parent_instance;

  GtkWidget *image_row;
  GtkWidget *name_row;
  GtkWidget *port_row;
  GtkWidget *volume_row;
  GtkWidget *command_row;
  GtkWidget *variables_row;

  SkerrySidecar *original; /* It also has the settings that only a compose file gives. */
};

static guint submitted_signal;

G_DEFINE_FINAL_TYPE (SkerryServiceForm, skerry_service_form, SKERRY_TYPE_FORM)

typedef gboolean (*Reader) (SkerrySidecar *sidecar, const char *text, GError **error);

static gboolean
read_image (SkerrySidecar *sidecar, const char *text, GError **error)
{
  skerry_take_string (&sidecar->image, g_strdup (text));
  return TRUE;
}

static gboolean
read_name (SkerrySidecar *sidecar, const char *text, GError **error)
{
  skerry_take_string (&sidecar->name, g_strdup (text));
  return TRUE;
}

static gboolean
read_port (SkerrySidecar *sidecar, const char *text, GError **error)
{
  guint64 port = 0;

  if (*text != '\0' && !g_ascii_string_to_unsigned (text, 10, 1, G_MAXUINT16, &port, NULL))
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("“%s” is not a port. Use a number from 1 to 65535."), text);
  sidecar->port = (guint16) port;
  return TRUE;
}

static gboolean
read_volume (SkerrySidecar *sidecar, const char *text, GError **error)
{
  skerry_take_string (&sidecar->volume, g_strdup (text));
  return TRUE;
}

static gboolean
read_command (SkerrySidecar *sidecar, const char *text, GError **error)
{
  return skerry_sidecar_parse_command (text, &sidecar->command, error);
}

static gboolean
read_variables (SkerrySidecar *sidecar, const char *text, GError **error)
{
  g_autofree char *old_text = g_strjoinv ("\n", sidecar->variables);
  g_auto (GStrv) lines = g_strsplit_set (text, "\r\n", -1);
  g_autoptr (GStrvBuilder) variables = g_strv_builder_new ();

  /* A value from a compose file can have several lines, which only survive if nothing is split. */
  if (g_str_equal (g_strstrip (old_text), text))
    return TRUE;
  for (char **line = lines; *line != NULL; line++)
    if (*g_strstrip (*line) != '\0' && **line != '#')
      g_strv_builder_add (variables, *line);
  g_strfreev (sidecar->variables);
  sidecar->variables = g_strv_builder_end (variables);
  return TRUE;
}

/* The service is checked after each field, so the field that makes it wrong gets the error. */
static void
skerry_service_form_submit (SkerryForm *form)
{
  SkerryServiceForm *self = SKERRY_SERVICE_FORM (form);
  g_autoptr (SkerrySidecar) sidecar = skerry_sidecar_copy (self->original);
  const struct
  {
    GtkWidget *row;
    Reader read;
  } fields[] = {
    { self->image_row, read_image },   { self->name_row, read_name },       { self->port_row, read_port },
    { self->volume_row, read_volume }, { self->command_row, read_command }, { self->variables_row, read_variables },
  };

  /* An image's name need not make a host name, so until the user's is read there is a good one. */
  skerry_take_string (&sidecar->name, g_strdup ("service"));
  for (gsize i = 0; i < G_N_ELEMENTS (fields); i++)
    {
      g_autofree char *text = g_strstrip (skerry_field_dup_text (fields[i].row));
      g_autoptr (GError) error = NULL;

      if (!fields[i].read (sidecar, text, &error) || !skerry_sidecar_check (sidecar, &error))
        {
          skerry_form_finish (self, error, fields[i].row);
          return;
        }
    }
  g_signal_emit (self, submitted_signal, 0, sidecar);
}

static void
skerry_service_form_finalize (GObject *object)
{
  skerry_sidecar_free (SKERRY_SERVICE_FORM (object)->original);

  G_OBJECT_CLASS (skerry_service_form_parent_class)->finalize (object);
}

static void
skerry_service_form_class_init (SkerryServiceFormClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = skerry_service_form_finalize;
  SKERRY_FORM_CLASS (klass)->submit = skerry_service_form_submit;

  submitted_signal = g_signal_new ("submitted", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                   G_TYPE_NONE, 1, G_TYPE_POINTER);

  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-service-form.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerryServiceForm, image_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryServiceForm, name_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryServiceForm, port_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryServiceForm, volume_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryServiceForm, command_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryServiceForm, variables_row);
}

static void
skerry_service_form_init (SkerryServiceForm *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

SkerryServiceForm *
skerry_service_form_present (GtkWidget *parent, const SkerrySidecar *edited)
{
  SkerryServiceForm *self = g_object_new (SKERRY_TYPE_SERVICE_FORM, NULL);
  SkerrySidecar *sidecar = edited != NULL ? skerry_sidecar_copy (edited) : skerry_sidecar_new ("", "");
  g_autofree char *port = sidecar->port != 0 ? g_strdup_printf ("%u", sidecar->port) : NULL;
  g_autofree char *command = skerry_sidecar_format_command ((const char *const *) sidecar->command);
  g_autofree char *variables = g_strjoinv ("\n", sidecar->variables);

  self->original = sidecar;
  skerry_field_set_text (self->image_row, sidecar->image);
  skerry_field_set_text (self->name_row, sidecar->name);
  skerry_field_set_text (self->port_row, port);
  skerry_field_set_text (self->volume_row, sidecar->volume);
  skerry_field_set_text (self->command_row, command);
  skerry_field_set_text (self->variables_row, variables);
  skerry_form_present (self, parent, edited != NULL ? _ ("Edit Service") : _ ("Add Service"),
                       edited != NULL ? _ ("_Save") : _ ("_Add"));
  return self;
}

const char *
skerry_service_form_get_old_name (SkerryServiceForm *self)
{
  return self->original->name;
}

void
skerry_service_form_finish (SkerryServiceForm *self, const GError *clash)
{
  skerry_form_finish (self, clash, self->name_row);
}
