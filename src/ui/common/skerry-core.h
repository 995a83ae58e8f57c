#pragma once

#include "service/skerry-service.h"

/* Parts of the running core. */

static inline SkerryProfiles *
skerry_get_profiles (void)
{
  return skerry_service_get_profiles (skerry_service_get_default ());
}

static inline SkerryServers *
skerry_get_servers (void)
{
  return skerry_service_get_servers (skerry_service_get_default ());
}

static inline SkerryCommandRunner *
skerry_get_commands (void)
{
  return skerry_service_get_commands (skerry_service_get_default ());
}

static inline SkerryJobList *
skerry_get_jobs (void)
{
  return skerry_service_get_jobs (skerry_service_get_default ());
}

static inline SkerryLedger *
skerry_get_ledger (void)
{
  return skerry_service_get_ledger (skerry_service_get_default ());
}
