#include "service/alerts/skerry-alert-sources.h"

#include "service/alerts/skerry-budget-alerts.h"
#include "service/alerts/skerry-chat-alerts.h"
#include "service/alerts/skerry-disk-alerts.h"
#include "service/alerts/skerry-host-alerts.h"

struct _SkerryAlertSources
{
  SkerryAlerts *alerts;
  GPtrArray *sources;
};

SkerryAlertSources *
skerry_alert_sources_new (SkerryService *service)
{
  SkerryAlertSources *self = g_new (SkerryAlertSources, 1);
  SkerryStore *store = skerry_service_get_store (service);
  SkerrySandboxes *sandboxes = skerry_service_get_sandboxes (service);
  /* With no window a turn is some program's, which hears of its end by itself. */
  gboolean tells_of_endings = skerry_service_get_role (service) == SKERRY_SERVICE_WINDOW;

  self->alerts = skerry_alerts_new (store);
  self->sources = g_ptr_array_new_with_free_func (g_object_unref);
  g_ptr_array_add (self->sources, skerry_chat_alerts_new (self->alerts, sandboxes, tells_of_endings));
  g_ptr_array_add (self->sources, skerry_host_alerts_new (self->alerts, service));
  g_ptr_array_add (self->sources, skerry_budget_alerts_new (self->alerts, store, sandboxes));
  g_ptr_array_add (self->sources, skerry_disk_alerts_new (self->alerts, skerry_service_get_disk_watch (service)));
  return self;
}

void
skerry_alert_sources_free (SkerryAlertSources *self)
{
  g_ptr_array_unref (self->sources);
  g_object_unref (self->alerts);
  g_free (self);
}

SkerryAlerts *
skerry_alert_sources_get_alerts (SkerryAlertSources *self)
{
  return self->alerts;
}
