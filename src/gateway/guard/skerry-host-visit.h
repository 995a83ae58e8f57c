#pragma once

#include <json-glib/json-glib.h>

#include "base/skerry-masker.h"

/* What happened between a sandbox and one host and port, updated in place. Its guard owns it, on the main thread.
 *
 * Each getter is also a property of that name ("last-time", "verdict-label"), with change notification. */
#define SKERRY_TYPE_HOST_VISIT (skerry_host_visit_get_type ())
G_DECLARE_FINAL_TYPE (SkerryHostVisit, skerry_host_visit, SKERRY, HOST_VISIT, GObject)

typedef enum
{
  SKERRY_VERDICT_WAITING, /* For the user's answer. */
  SKERRY_VERDICT_UNANSWERED,
  SKERRY_VERDICT_ALLOWED,
  SKERRY_VERDICT_ALLOWED_ONCE,
  SKERRY_VERDICT_DENIED,
  SKERRY_VERDICT_PRIVATE,        /* It is, or resolved to, an address that needs a rule of its own. */
  SKERRY_VERDICT_UNREACHABLE,    /* Allowed, but it did not answer. */
  SKERRY_VERDICT_UPLOAD_REFUSED, /* It is allowed for downloads only, and a request was something else. */
} SkerryVerdict;

#define SKERRY_TYPE_VERDICT (skerry_verdict_get_type ())
GType skerry_verdict_get_type (void);

const char *skerry_host_visit_get_host (SkerryHostVisit *self);
guint skerry_host_visit_get_port (SkerryHostVisit *self);
/* The host, with its port unless that is 80 or 443. */
const char *skerry_host_visit_get_title (SkerryHostVisit *self);
/* The pattern of the rule that would allow it: the title, or after SKERRY_VERDICT_PRIVATE the address and port. */
const char *skerry_host_visit_get_pattern (SkerryHostVisit *self);
GDateTime *skerry_host_visit_get_first_time (SkerryHostVisit *self);
GDateTime *skerry_host_visit_get_last_time (SkerryHostVisit *self);
guint skerry_host_visit_get_attempts (SkerryHostVisit *self);
guint64 skerry_host_visit_get_bytes_sent (SkerryHostVisit *self);
guint64 skerry_host_visit_get_bytes_received (SkerryHostVisit *self);
/* Of the latest attempt or answer. */
SkerryVerdict skerry_host_visit_get_verdict (SkerryHostVisit *self);
const char *skerry_host_visit_get_verdict_label (SkerryHostVisit *self);

/* For the guard and the gateway. Attempts and bytes are notified at most twice a second. */
SkerryHostVisit *skerry_host_visit_new (const char *host, guint16 port);
void skerry_host_visit_add_attempt (SkerryHostVisit *self);
void skerry_host_visit_add_bytes (SkerryHostVisit *self, gsize sent, gsize received);
void skerry_host_visit_set_verdict (SkerryHostVisit *self, SkerryVerdict verdict);
void skerry_host_visit_set_private (SkerryHostVisit *self, const char *address);

/* A host whose name holds one of @secrets (or NULL) is not stored. */
void skerry_host_visit_search_for_secrets (SkerryHostVisit *self, SkerrySecrets *secrets);
gboolean skerry_host_visit_has_secret (SkerryHostVisit *self);
/* The stored form. Reading gives NULL if it is none, and a visit that was waiting comes back as not answered. */
JsonObject *skerry_host_visit_to_json (SkerryHostVisit *self);
SkerryHostVisit *skerry_host_visit_from_json (JsonObject *object);
