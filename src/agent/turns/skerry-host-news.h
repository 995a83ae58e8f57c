#pragma once

#include "agent/turns/skerry-teller.h"
#include "gateway/guard/skerry-guard.h"

/* Tells the agent why the guard refused a host, since many tools show only a status, and tells it again when the user
 * allows that host. A refusal counts against the sessions that were working at the time, and is kept in the database.
 * The sandbox's supervisor owns it, on the main thread. */
#define SKERRY_TYPE_HOST_NEWS (skerry_host_news_get_type ())
G_DECLARE_FINAL_TYPE (SkerryHostNews, skerry_host_news, SKERRY, HOST_NEWS, GObject)

SkerryHostNews *skerry_host_news_new (SkerryStore *store, const char *sandbox_id, SkerryGuard *guard,
                                      SkerryTeller *teller);
void skerry_host_news_set_agent (SkerryHostNews *self, SkerryAgent *agent);
