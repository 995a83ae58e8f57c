#pragma once

#include "gateway/budget/skerry-ledger.h"
#include "gateway/guard/skerry-host-rules.h"
#include "profiles/skerry-profiles.h"
#include "servers/skerry-servers.h"

/* The objects that every sandbox works with. It never changes, and whoever keeps it has a reference, which only the
 * main thread may drop. Worker threads may use the store, the keyring and the profiles. */
typedef struct
{
  SkerryStore *store;
  SkerryKeyring *keyring;
  SkerryProfiles *profiles;
  SkerryServers *servers;
  SkerryHostRules *shared_rules;
  SkerryLedger *ledger;
} SkerrySandboxContext;

SkerrySandboxContext *skerry_sandbox_context_new (SkerryStore *store, SkerryKeyring *keyring, SkerryProfiles *profiles,
                                                  SkerryServers *servers, SkerryLedger *ledger);
SkerrySandboxContext *skerry_sandbox_context_ref (SkerrySandboxContext *self);
void skerry_sandbox_context_unref (SkerrySandboxContext *self);
