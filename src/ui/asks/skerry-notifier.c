#include "ui/asks/skerry-notifier.h"

#include "service/alerts/skerry-alert-sources.h"
#include "ui/chat/skerry-conversation.h"
#include "ui/common/skerry-toast.h"

struct _SkerryNotifier
{
  GObject parent_instance;

  GApplication *application;
  SkerrySandboxes *sandboxes;
  SkerryAlertSources *sources;
};

G_DEFINE_FINAL_TYPE (SkerryNotifier, skerry_notifier, G_TYPE_OBJECT)

static void
raised_cb (GApplication *application, const SkerryAlert *alert)
{
  g_autoptr (GNotification) notification = g_notification_new (alert->title);

  g_notification_set_body (notification, alert->body);
  if (alert->urgent)
    g_notification_set_priority (notification, G_NOTIFICATION_PRIORITY_HIGH);
  if (alert->open_action != NULL)
    {
      g_autofree char *action = g_strconcat ("app.", alert->open_action, NULL);

      g_notification_set_default_action_and_target_value (notification, action, alert->open_target);
    }
  for (guint i = 0; i < alert->buttons->len; i++)
    {
      const SkerryAlertButton *button = &g_array_index (alert->buttons, SkerryAlertButton, i);
      g_autofree char *action = g_strconcat ("app.", button->action, NULL);

      g_notification_add_button_with_target_value (notification, button->label, action, button->target);
    }
  g_application_send_notification (application, alert->name, notification);
}

static void
failed_cb (GtkApplication *application, const char *message)
{
  GtkWindow *window = gtk_application_get_active_window (application);

  if (window != NULL)
    skerry_toast (GTK_WIDGET (window), message);
}

static void
show_chat_activated (SkerryNotifier *self, GVariant *parameter)
{
  const char *sandbox_id;
  const char *session_id;

  g_variant_get (parameter, "(&s&s)", &sandbox_id, &session_id);

  SkerrySandbox *sandbox = skerry_sandboxes_find (self->sandboxes, sandbox_id);

  if (sandbox != NULL && *session_id != '\0')
    skerry_conversation_open (skerry_conversation_get (sandbox), session_id, NULL);
  g_action_group_activate_action (G_ACTION_GROUP (self->application), "show-sandbox",
                                  g_variant_new ("(ss)", sandbox_id, "chat"));
}

static void
export_actions (GActionGroup *actions, GApplication *application)
{
  g_auto (GStrv) names = g_action_group_list_actions (actions);

  for (char **name = names; *name != NULL; name++)
    g_action_map_add_action (G_ACTION_MAP (application), g_action_map_lookup_action (G_ACTION_MAP (actions), *name));
}

static void
skerry_notifier_finalize (GObject *object)
{
  SkerryNotifier *self = SKERRY_NOTIFIER (object);

  skerry_alert_sources_free (self->sources);
  g_object_unref (self->sandboxes);
  G_OBJECT_CLASS (skerry_notifier_parent_class)->finalize (object);
}

static void
skerry_notifier_class_init (SkerryNotifierClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_notifier_finalize;
}

static void
skerry_notifier_init (SkerryNotifier *self)
{
}

SkerryNotifier *
skerry_notifier_new (GApplication *application, SkerryService *service)
{
  SkerryNotifier *self = g_object_new (SKERRY_TYPE_NOTIFIER, NULL);

  self->application = application;
  self->sandboxes = g_object_ref (skerry_service_get_sandboxes (service));
  self->sources = skerry_alert_sources_new (service);

  SkerryAlerts *alerts = skerry_alert_sources_get_alerts (self->sources);

  skerry_alerts_add_action (alerts, "show-chat", "(ss)", G_CALLBACK (show_chat_activated), self);
  export_actions (skerry_alerts_get_actions (alerts), application);
  g_signal_connect_object (alerts, "raised", G_CALLBACK (raised_cb), application, G_CONNECT_SWAPPED);
  g_signal_connect_object (alerts, "withdrawn", G_CALLBACK (g_application_withdraw_notification), application,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (alerts, "failed", G_CALLBACK (failed_cb), application, G_CONNECT_SWAPPED);
  return self;
}
