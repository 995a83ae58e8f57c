#include "ui/wizard/skerry-starting-spec.h"

#include "sandboxes/spec/skerry-spec-json.h"
#include "service/skerry-service.h"

#define RECORD_KIND "wizard"
#define RECORD_ID "last"

static const char *const remembered[] = {
  "agent",        "providers", "permissions", "gitConfig", "gitWritable", "network",
  "allowedHosts", "memory",    "cpus",        "processes", "image",       "bringOwnSetup",
};

SkerrySpec *
skerry_starting_spec_new (SkerrySandbox *edited)
{
  g_autoptr (JsonObject) record = NULL;
  SkerrySpec *spec;

  if (edited != NULL)
    {
      SkerryGuard *guard = skerry_sandbox_get_guard (edited);

      spec = skerry_spec_copy (skerry_sandbox_get_spec (edited));
      if (guard != NULL)
        {
          g_strfreev (spec->allowed_hosts);
          spec->allowed_hosts = skerry_host_rules_dup_allowed (skerry_guard_get_own_rules (guard));
        }
      return spec;
    }

  record = skerry_store_dup (skerry_service_get_store (skerry_service_get_default ()), RECORD_KIND, RECORD_ID);
  spec = record != NULL ? skerry_spec_from_json (record, NULL) : NULL;
  return spec != NULL ? spec : skerry_spec_new ();
}

void
skerry_starting_spec_remember (const SkerrySpec *spec)
{
  g_autoptr (JsonObject) whole = skerry_spec_to_json (spec);
  g_autoptr (JsonObject) record = json_object_new ();

  for (gsize i = 0; i < G_N_ELEMENTS (remembered); i++)
    if (json_object_has_member (whole, remembered[i]))
      json_object_set_member (record, remembered[i], json_object_dup_member (whole, remembered[i]));
  /* With a profile, these were its choice rather than the user's. */
  if (*spec->profile != '\0')
    {
      json_object_remove_member (record, "memory");
      json_object_remove_member (record, "cpus");
    }
  skerry_store_put_async (skerry_service_get_store (skerry_service_get_default ()), RECORD_KIND, RECORD_ID, record,
                          NULL, NULL);
}
