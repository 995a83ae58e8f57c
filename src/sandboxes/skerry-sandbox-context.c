#include "sandboxes/skerry-sandbox-context.h"

SkerrySandboxContext *
skerry_sandbox_context_new (SkerryStore *store, SkerryKeyring *keyring, SkerryProfiles *profiles,
                            SkerryServers *servers, SkerryLedger *ledger)
{
  SkerrySandboxContext *self = g_rc_box_new (SkerrySandboxContext);

  *self = (SkerrySandboxContext){
    .store = g_object_ref (store),
    .keyring = g_object_ref (keyring),
    .profiles = g_object_ref (profiles),
    .ledger = g_object_ref (ledger),
    .servers = g_object_ref (servers),
    .shared_rules = skerry_host_rules_new (store, SKERRY_HOST_RULES_ALL, NULL),
  };
  return self;
}

SkerrySandboxContext *
skerry_sandbox_context_ref (SkerrySandboxContext *self)
{
  return g_rc_box_acquire (self);
}

static void
context_clear (gpointer data)
{
  SkerrySandboxContext *self = data;

  g_object_unref (self->shared_rules);
  g_object_unref (self->ledger);
  g_object_unref (self->servers);
  g_object_unref (self->profiles);
  g_object_unref (self->keyring);
  g_object_unref (self->store);
}

void
skerry_sandbox_context_unref (SkerrySandboxContext *self)
{
  g_rc_box_release_full (self, context_clear);
}
