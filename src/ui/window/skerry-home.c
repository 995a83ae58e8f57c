#include "ui/window/skerry-home.h"

#include "service/inbox/skerry-inbox.h"
#include "service/skerry-engine-advice.h"
#include "service/skerry-service.h"
#include "ui/common/skerry-toast.h"
#include "ui/inbox/skerry-inbox-view.h"

#include <glib/gi18n.h>

struct _SkerryHome
{
  AdwBin parent_instance;
  GtkStack *stack;
  AdwStatusPage *engine_page;
  GtkWidget *command_box;
  GtkLabel *command_label;
  GtkLabel *detail_label;
};

G_DEFINE_FINAL_TYPE (SkerryHome, skerry_home, ADW_TYPE_BIN)

static SkerryEngine *
get_engine (void)
{
  return skerry_service_get_engine (skerry_service_get_default ());
}

static void
show_problem (SkerryHome *self, SkerryEngine *engine)
{
  SkerryEngineState state = skerry_engine_get_state (engine);
  const SkerryEngineAdvice *problem = skerry_engine_advice_find (state);
  const char *command = skerry_engine_advice_suggest_command (state, skerry_engine_get_address (engine));
  const char *facts[] = { skerry_engine_get_address (engine), skerry_engine_get_reason (engine),
                          skerry_engine_get_detail (engine) };
  g_autoptr (GString) detail = g_string_new (NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (facts); i++)
    if (facts[i] != NULL && state != SKERRY_ENGINE_NOT_INSTALLED)
      g_string_append_printf (detail, detail->len > 0 ? "\n%s" : "%s", facts[i]);

  g_object_set (self->engine_page, "title", _ (problem->title), "description", _ (problem->advice), "icon-name",
                problem->icon, NULL);
  gtk_widget_set_visible (self->command_box, command != NULL);
  gtk_label_set_text (self->command_label, command != NULL ? command : "");
  gtk_label_set_text (self->detail_label, detail->str);
  gtk_stack_set_visible_child (self->stack, GTK_WIDGET (self->engine_page));
}

static gboolean
is_first_time (SkerryService *service)
{
  return g_list_model_get_n_items (G_LIST_MODEL (skerry_service_get_sandboxes (service))) == 0 &&
         g_list_model_get_n_items (G_LIST_MODEL (skerry_service_get_jobs (service))) == 0 &&
         skerry_inbox_get_entries (skerry_service_get_inbox (service))->len == 0;
}

static void
update (SkerryHome *self)
{
  SkerryService *service = skerry_service_get_default ();

  if (skerry_home_get_engine_problem () != NULL)
    show_problem (self, get_engine ());
  else if (!skerry_sandboxes_get_loaded (skerry_service_get_sandboxes (service)))
    gtk_stack_set_visible_child_name (self->stack, "loading");
  else
    gtk_stack_set_visible_child_name (self->stack, is_first_time (service) ? "welcome" : "inbox");
}

static void
copy_activated (GtkWidget *widget, const char *name, GVariant *parameter)
{
  skerry_copy_text (widget, gtk_label_get_text (SKERRY_HOME (widget)->command_label));
}

static void
retry_activated (GtkWidget *widget, const char *name, GVariant *parameter)
{
  skerry_engine_retry (get_engine ());
}

static void
skerry_home_class_init (SkerryHomeClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  g_type_ensure (SKERRY_TYPE_INBOX_VIEW);
  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-home.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerryHome, stack);
  gtk_widget_class_bind_template_child (widget_class, SkerryHome, engine_page);
  gtk_widget_class_bind_template_child (widget_class, SkerryHome, command_box);
  gtk_widget_class_bind_template_child (widget_class, SkerryHome, command_label);
  gtk_widget_class_bind_template_child (widget_class, SkerryHome, detail_label);
  gtk_widget_class_install_action (widget_class, "home.copy", NULL, copy_activated);
  gtk_widget_class_install_action (widget_class, "home.retry", NULL, retry_activated);
}

static void
skerry_home_init (SkerryHome *self)
{
  SkerrySandboxes *sandboxes = skerry_service_get_sandboxes (skerry_service_get_default ());

  gtk_widget_init_template (GTK_WIDGET (self));
  g_signal_connect_object (get_engine (), "notify", G_CALLBACK (update), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (sandboxes, "notify::loaded", G_CALLBACK (update), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (skerry_service_get_inbox (skerry_service_get_default ()), "changed", G_CALLBACK (update),
                           self, G_CONNECT_SWAPPED);
  update (self);
}

const char *
skerry_home_get_engine_problem (void)
{
  const SkerryEngineAdvice *problem = skerry_engine_advice_find (skerry_engine_get_state (get_engine ()));

  return problem != NULL ? _ (problem->title) : NULL;
}
