#pragma once

#include "gateway/budget/skerry-budget.h"
#include "gateway/budget/skerry-model-api.h"
#include "gateway/providers/skerry-account.h"
#include "net/http/skerry-http-request.h"

/* Takes one model request through the budget: it reads the body, waits in line, reserves, reads the reply and settles.
 * The route of that request owns it, on the main thread. After a hang-up it keeps itself for a moment, to read on. */
#define SKERRY_TYPE_METER (skerry_meter_get_type ())
G_DECLARE_FINAL_TYPE (SkerryMeter, skerry_meter, SKERRY, METER, GObject)

/* None is called once the request has ended. */
typedef struct
{
  /* It has its reservation, so the connection may be made. */
  void (*admitted) (SkerryHttpRequest *request);
  /* The reservation would survive a crash, so the request may be sent. */
  void (*recorded) (SkerryHttpRequest *request);
  /* It is at a limit. Answer with @reason. */
  void (*over_budget) (SkerryHttpRequest *request, const char *reason);
} SkerryMeterFuncs;

/* @model and @streams are from skerry_model_api_find(). @session_id is for the SkerryCharge. */
SkerryMeter *skerry_meter_new (SkerryBudget *budget, const SkerryAccount *account, SkerryModelApi api,
                               const char *model, gboolean streams, const char *session_id);
/* Gathers the body of @request, and refuses it if it cannot be metered, or would have the provider contact another
 * host without @may_fetch. A count of tokens is checked only for that. */
void skerry_meter_start (SkerryMeter *self, SkerryHttpRequest *request, gboolean may_be_held, gboolean may_fetch,
                         const SkerryMeterFuncs *funcs);

/* For the request's hooks of the same names. */
void skerry_meter_gather (SkerryMeter *self, GByteArray *body, gboolean is_whole);
void skerry_meter_respond (SkerryMeter *self, const SkerryHttpHead *response);
gboolean skerry_meter_receive (SkerryMeter *self, const guint8 **data, gsize *length, gboolean is_last);
void skerry_meter_end (SkerryMeter *self);

/* Whether the reply has said that it is over. */
gboolean skerry_meter_saw_end (SkerryMeter *self);
/* The error in a reply whose status was that of a success, as in SkerryReplyFacts, or NULL. */
const char *skerry_meter_get_error (SkerryMeter *self);
