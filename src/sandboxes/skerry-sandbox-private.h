#pragma once

#include "profiles/skerry-profiles.h"
#include "sandboxes/skerry-group.h"
#include "sandboxes/skerry-record.h"
#include "servers/skerry-servers.h"

/* What every sandbox shares. */
typedef struct
{
  SkerryStore *store;
  SkerryKeyring *keyring;
  SkerryHostRules *shared_rules;
  SkerryServers *servers;
  SkerryProfiles *profiles;
} SkerrySandboxContext;

SkerrySandboxContext skerry_sandbox_context_copy (const SkerrySandboxContext *self);
void skerry_sandbox_context_clear (SkerrySandboxContext *self);

struct _SkerrySandbox
{
  GObject parent_instance;

  SkerrySandboxContext context;
  SkerryRecord *record;
  GDateTime *created;
  GDateTime *updated;

  SkerryDocker *docker; /* NULL while the status is unknown. */
  GPtrArray *group;
  gboolean elsewhere;  /* An engine answers, but not the sandbox's. */
  gboolean connecting; /* Its server has neither answered nor failed yet. */
  gboolean outdated;   /* What it inherits has changed since its containers were made. */
  gboolean out_of_memory;
  char *notice;
  SkerryOperation operation;

  /* Derived from the above by skerry_sandbox_update(). */
  SkerryStatus status;
  char *container_id;
  char *problem;
  SkerryRemedy remedy;

  SkerryGuard *guard;
  SkerryLink *link;
  SkerryGateway *gateway;
  SkerryAgent *agent;
  char *attached_id;
  GPtrArray *hidden_monitors;

  /* SkerrySandboxes' own. */
  GQueue jobs;            /* GTask; the first one runs. */
  gint64 settled_at;      /* When its last job ended, on the monotonic clock. */
  gint64 reconcile_after; /* Likewise; holds back the next attempt after one that failed. */
  gboolean deleted;
};

/* Takes @record. Signal "hidden-file-changed": a hidden file may have lost its cover. */
SkerrySandbox *skerry_sandbox_new (SkerryRecord *record, const SkerrySandboxContext *context);
void skerry_sandbox_take_record (SkerrySandbox *self, SkerryRecord *record);
/* What @docker says of it; both are NULL when that is not known. */
void skerry_sandbox_set_group (SkerrySandbox *self, SkerryDocker *docker, GPtrArray *group);
void skerry_sandbox_set_connecting (SkerrySandbox *self, gboolean connecting);
void skerry_sandbox_set_operation (SkerrySandbox *self, SkerryOperation operation);
/* Derives status and problem again. */
void skerry_sandbox_update (SkerrySandbox *self);

/* Connects link, gateway and agent to the running container, or lets go of it. */
void skerry_sandbox_attach (SkerrySandbox *self);
void skerry_sandbox_detach (SkerrySandbox *self);

char *skerry_sandbox_diagnose (SkerrySandbox *self, SkerryRemedy *remedy);
const char *skerry_status_get_label (SkerryStatus status, SkerryOperation operation);
