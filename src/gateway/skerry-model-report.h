#pragma once

#include <glib-object.h>

/* How the agent's model requests fare at the gateway, which knows more of a failure than the agent passes on. Requests
 * of other programs are left out, and so are those that the agent itself hangs up on. The sandbox owns it, on the main
 * thread.
 *
 * Signal "changed": a request has ended, well or not. It is emitted before the agent can hear of a failure. */
#define SKERRY_TYPE_MODEL_REPORT (skerry_model_report_get_type ())
G_DECLARE_FINAL_TYPE (SkerryModelReport, skerry_model_report, SKERRY, MODEL_REPORT, GObject)

typedef enum
{
  SKERRY_MODEL_ANSWERED,
  SKERRY_MODEL_UNREACHABLE,   /* No connection could be made. */
  SKERRY_MODEL_CUT_OFF,       /* The connection ended before the reply did. */
  SKERRY_MODEL_RATE_LIMITED,  /* The provider answered 429, or named a time at which to try again. */
  SKERRY_MODEL_OUT_OF_CREDIT, /* The account at the provider is empty, so waiting does not help. */
  SKERRY_MODEL_OVER_BUDGET,   /* Skerry answered 402. */
  SKERRY_MODEL_REFUSED,       /* The provider answered with another error. */
} SkerryModelOutcome;

typedef struct
{
  SkerryModelOutcome outcome;
  guint status;         /* The provider's, or 0. */
  gint64 time;          /* As from g_get_real_time(). */
  gint64 retry_time;    /* The same, from when the provider says that it may be tried again; or 0. */
  const char *provider; /* Its ID. */
} SkerryModelResult;

SkerryModelReport *skerry_model_report_new (void);

/* Of the request that ended last, or NULL. */
const SkerryModelResult *skerry_model_report_get_last (SkerryModelReport *self);
/* For the gateway. It sets the time. */
void skerry_model_report_add (SkerryModelReport *self, const SkerryModelResult *result);
