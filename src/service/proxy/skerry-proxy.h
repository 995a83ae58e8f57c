#pragma once

#include "commands/jobs/skerry-job-list.h"
#include "sandboxes/skerry-sandboxes.h"

/* The reverse proxy on the loopback, through which the user's programs reach each sandbox's agent, web page and
 * previews. SkerryService owns it, on the main thread.
 *
 * Properties: "port", "listening", "problem" (why it does not listen, in a sentence, or NULL) and "free-port" (one to
 * offer instead while there is a problem, else 0). */
#define SKERRY_TYPE_PROXY (skerry_proxy_get_type ())
G_DECLARE_FINAL_TYPE (SkerryProxy, skerry_proxy, SKERRY, PROXY, GObject)

/* Listens on SKERRY_PROXY_PORT, else on the "proxy-port" key of @settings, and moves when that key changes. A port
 * that is taken is tried again every few seconds. */
SkerryProxy *skerry_proxy_new (SkerrySandboxes *sandboxes, SkerryJobList *jobs, GSettings *settings);
void skerry_proxy_close (SkerryProxy *self);

guint skerry_proxy_get_port (SkerryProxy *self);
gboolean skerry_proxy_get_listening (SkerryProxy *self);
const char *skerry_proxy_get_problem (SkerryProxy *self);
guint skerry_proxy_get_free_port (SkerryProxy *self);
/* Accepts the offer, and saves it as the preference. */
void skerry_proxy_use_free_port (SkerryProxy *self);

/* These change with "port". The SDK's and the web page's are NULL for an agent that serves no HTTP. */
char *skerry_proxy_dup_sdk_url (SkerryProxy *self, SkerrySandbox *sandbox);
char *skerry_proxy_dup_web_url (SkerryProxy *self, SkerrySandbox *sandbox);
char *skerry_proxy_dup_preview_url (SkerryProxy *self, SkerrySandbox *sandbox, guint port);
char *skerry_proxy_dup_job_url (SkerryProxy *self, const char *job_id, guint port);
