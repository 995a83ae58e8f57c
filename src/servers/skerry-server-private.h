#pragma once

#include "servers/skerry-server-settings.h"

struct _SkerryServer
{
  GObject parent_instance;

  SkerryServerSettings *settings;
  gboolean locked;
  SkerryEngine *engine;
  SkerrySsh *ssh;

  SkerryServerState state;
  char *detail;
  char *command;
  char *path;
  gboolean checking;

  gboolean disconnected;
  guint n_holds;
  GPtrArray *waiting;        /* The tasks of those who asked for a check. */
  GCancellable *cancellable; /* Of the check, and then of the wait for the login's end. */
  guint retry_source;
  guint retry_seconds;
};

SkerryServer *skerry_server_new_local (SkerryEngine *engine);
SkerryServer *skerry_server_new (const SkerryServerSettings *settings, gboolean locked);
void skerry_server_set_settings (SkerryServer *self, const SkerryServerSettings *settings);
void skerry_server_set_state (SkerryServer *self, SkerryServerState state, const char *detail, const char *command);
void skerry_server_set_checking (SkerryServer *self, gboolean checking);

/* skerry-server-check.c */
void skerry_server_follow_engine (SkerryServer *self);
/* What was found out no longer holds, since the address or the folder has changed. */
void skerry_server_start_over (SkerryServer *self);
/* For good. The second form also tells everyone that it has been removed. */
void skerry_server_disconnect (SkerryServer *self);
void skerry_server_retire (SkerryServer *self);
