#include "config.h"

#include "ui/wizard/skerry-build-page.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "service/skerry-service.h"
#include "ui/common/skerry-toast.h"
#include "ui/common/text/skerry-console.h"

#define PULSE_MS 120

struct _SkerryBuildPage
{
  GtkBox parent_instance;

  GtkLabel *heading;
  GtkLabel *detail;
  GtkLabel *assurance;
  GtkProgressBar *bar;
  GtkWidget *log_box;
  SkerryConsole *console;
  GtkWidget *retry_button;
  GtkWidget *hold_button;

  SkerrySpec *spec;
  SkerrySandbox *edited;
  SkerryKeyStorage key_storage;
  SkerryProgress *progress;
  GCancellable *cancellable; /* Only during a build. */
  guint pulse;
};

enum
{
  BUILT,
  BACK,
  REFUSED,
  N_SIGNALS
};

static guint signals[N_SIGNALS];
static GParamSpec *busy_property;

G_DEFINE_FINAL_TYPE (SkerryBuildPage, skerry_build_page, GTK_TYPE_BOX)

static gboolean
pulse_cb (gpointer data)
{
  SkerryBuildPage *self = data;

  if (skerry_progress_get_fraction (self->progress) < 0)
    gtk_progress_bar_pulse (self->bar);
  return G_SOURCE_CONTINUE;
}

static void
progress_changed_cb (SkerryBuildPage *self)
{
  if (self->cancellable == NULL || g_cancellable_is_cancelled (self->cancellable))
    return;
  gtk_label_set_text (self->detail, skerry_progress_get_stage (self->progress));
  if (skerry_progress_get_fraction (self->progress) >= 0)
    gtk_progress_bar_set_fraction (self->bar, skerry_progress_get_fraction (self->progress));
}

/* A build can end at any time, and must not take the focus from elsewhere in the window. */
static void
set_busy (SkerryBuildPage *self, gboolean busy)
{
  gboolean had_focus = gtk_widget_get_focus_child (GTK_WIDGET (self)) != NULL;

  g_clear_object (&self->cancellable);
  g_clear_handle_id (&self->pulse, g_source_remove);
  if (busy)
    {
      self->cancellable = g_cancellable_new ();
      self->pulse = g_timeout_add (PULSE_MS, pulse_cb, self);
    }
  g_object_notify_by_pspec (G_OBJECT (self), busy_property);
  if (had_focus)
    gtk_widget_grab_focus (GTK_WIDGET (self));
}

static void
show_failure (SkerryBuildPage *self, const GError *error)
{
  gboolean keyring = g_error_matches (error, SKERRY_ERROR, SKERRY_ERROR_KEYRING);
  gboolean can_hold = keyring && self->key_storage == SKERRY_KEYS_IN_KEYRING;
  g_autofree char *log = skerry_console_dup_text (self->console);

  gtk_widget_set_visible (self->log_box, *log != '\0');
  gtk_label_set_text (self->heading, skerry_is_cancelled (error) ? _ ("Build Cancelled")
                                     : keyring                   ? _ ("The Keyring Cannot Be Used")
                                                                 : _ ("Build Failed"));
  gtk_label_set_text (self->detail, skerry_is_cancelled (error) ? "" : error->message);
  gtk_label_set_text (self->assurance,
                      can_hold ? _ ("Skerry can keep the key in memory instead. You will have to enter it again, "
                                    "with Edit, after Skerry quits.")
                      : self->edited != NULL ? _ ("The sandbox is as it was, and your changes are still in the form.")
                                             : _ ("Nothing was left behind, and your choices are still in the form."));
  gtk_widget_set_visible (self->hold_button, can_hold);
}

static void
built_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryBuildPage) self = user_data;
  g_autoptr (SkerrySandbox) sandbox = NULL;
  g_autoptr (GError) error = NULL;
  gboolean shown_at_field = FALSE;

  if (self->edited == NULL)
    sandbox = skerry_sandboxes_create_finish (SKERRY_SANDBOXES (source), result, &error);
  else if (skerry_sandboxes_finish (SKERRY_SANDBOXES (source), result, &error))
    sandbox = g_object_ref (self->edited);

  set_busy (self, FALSE);
  if (sandbox != NULL)
    g_signal_emit (self, signals[BUILT], 0, sandbox);
  else
    g_signal_emit (self, signals[REFUSED], 0, error, &shown_at_field);
  if (sandbox == NULL && !shown_at_field)
    show_failure (self, error);
}

static void
run (SkerryBuildPage *self, SkerryKeyStorage key_storage)
{
  SkerrySandboxes *sandboxes = skerry_service_get_sandboxes (skerry_service_get_default ());
  g_autofree char *heading =
      g_strdup_printf (self->edited != NULL ? _ ("Updating %s") : _ ("Creating %s"), self->spec->name);

  if (self->cancellable != NULL)
    return;

  if (self->progress != NULL)
    g_signal_handlers_disconnect_by_data (self->progress, self->console);
  g_clear_object (&self->progress);
  self->progress = skerry_progress_new ();
  self->key_storage = key_storage;
  g_signal_connect_object (self->progress, "notify", G_CALLBACK (progress_changed_cb), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (self->progress, "output", G_CALLBACK (skerry_console_append), self->console,
                           G_CONNECT_SWAPPED);

  gtk_label_set_text (self->heading, heading);
  gtk_label_set_text (self->detail, _ ("Preparing…"));
  gtk_label_set_text (self->assurance,
                      _ ("A first build can take a few minutes. You can use the rest of Skerry meanwhile."));
  gtk_progress_bar_set_fraction (self->bar, 0);
  skerry_console_clear (self->console);
  gtk_widget_set_visible (self->log_box, TRUE);
  set_busy (self, TRUE);
  gtk_widget_set_visible (self->hold_button, FALSE);

  if (self->edited != NULL)
    skerry_sandboxes_edit_async (sandboxes, self->edited, self->spec, key_storage, self->progress, self->cancellable,
                                 built_cb, g_object_ref (self));
  else
    skerry_sandboxes_create_async (sandboxes, self->spec, key_storage, self->progress, self->cancellable, built_cb,
                                   g_object_ref (self));
}

static void
retry_cb (SkerryBuildPage *self)
{
  run (self, self->key_storage);
}

static void
hold_cb (SkerryBuildPage *self)
{
  run (self, SKERRY_KEYS_UNTIL_QUIT);
}

static void
back_cb (SkerryBuildPage *self)
{
  g_signal_emit (self, signals[BACK], 0);
}

static void
copy_cb (SkerryBuildPage *self)
{
  g_autofree char *log = skerry_console_dup_text (self->console);

  skerry_copy_text (GTK_WIDGET (self), log);
}

/* Do not focus Cancel: a second press of the key that started the build would cancel it. */
static gboolean
skerry_build_page_grab_focus (GtkWidget *widget)
{
  SkerryBuildPage *self = SKERRY_BUILD_PAGE (widget);

  return self->cancellable != NULL ? gtk_widget_child_focus (GTK_WIDGET (self->console), GTK_DIR_TAB_FORWARD)
                                   : gtk_widget_grab_focus (self->retry_button);
}

static void
skerry_build_page_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  g_value_set_boolean (value, skerry_build_page_get_busy (SKERRY_BUILD_PAGE (object)));
}

static void
skerry_build_page_dispose (GObject *object)
{
  SkerryBuildPage *self = SKERRY_BUILD_PAGE (object);

  g_clear_pointer (&self->spec, skerry_spec_free);
  g_clear_object (&self->edited);
  g_clear_object (&self->progress);

  G_OBJECT_CLASS (skerry_build_page_parent_class)->dispose (object);
}

static void
skerry_build_page_class_init (SkerryBuildPageClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  GType type = G_TYPE_FROM_CLASS (klass);

  object_class->get_property = skerry_build_page_get_property;
  object_class->dispose = skerry_build_page_dispose;
  widget_class->grab_focus = skerry_build_page_grab_focus;

  busy_property = g_param_spec_boolean ("busy", NULL, NULL, FALSE, G_PARAM_READABLE);
  g_object_class_install_property (object_class, 1, busy_property);
  signals[BUILT] =
      g_signal_new ("built", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1, SKERRY_TYPE_SANDBOX);
  signals[BACK] = g_signal_new ("back", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  signals[REFUSED] =
      g_signal_new ("refused", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_BOOLEAN, 1, G_TYPE_ERROR);

  g_type_ensure (SKERRY_TYPE_CONSOLE);
  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-build-page.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerryBuildPage, heading);
  gtk_widget_class_bind_template_child (widget_class, SkerryBuildPage, detail);
  gtk_widget_class_bind_template_child (widget_class, SkerryBuildPage, assurance);
  gtk_widget_class_bind_template_child (widget_class, SkerryBuildPage, bar);
  gtk_widget_class_bind_template_child (widget_class, SkerryBuildPage, log_box);
  gtk_widget_class_bind_template_child (widget_class, SkerryBuildPage, console);
  gtk_widget_class_bind_template_child (widget_class, SkerryBuildPage, retry_button);
  gtk_widget_class_bind_template_child (widget_class, SkerryBuildPage, hold_button);
  gtk_widget_class_bind_template_callback (widget_class, back_cb);
  gtk_widget_class_bind_template_callback (widget_class, copy_cb);
  gtk_widget_class_bind_template_callback (widget_class, hold_cb);
  gtk_widget_class_bind_template_callback (widget_class, retry_cb);
  gtk_widget_class_bind_template_callback (widget_class, skerry_build_page_cancel);
}

static void
skerry_build_page_init (SkerryBuildPage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

void
skerry_build_page_start (SkerryBuildPage *self, const SkerrySpec *spec, SkerrySandbox *edited)
{
  g_clear_pointer (&self->spec, skerry_spec_free);
  self->spec = skerry_spec_copy (spec);
  g_set_object (&self->edited, edited);
  run (self, self->key_storage);
}

void
skerry_build_page_cancel (SkerryBuildPage *self)
{
  if (self->cancellable == NULL)
    return;
  gtk_label_set_text (self->detail, _ ("Cancelling…"));
  g_cancellable_cancel (self->cancellable);
}

gboolean
skerry_build_page_get_busy (SkerryBuildPage *self)
{
  return self->cancellable != NULL;
}
