#pragma once

#include "gateway/budget/skerry-ledger.h"
#include "gateway/budget/skerry-request-reader.h"
#include "gateway/budget/skerry-usage-reader.h"
#include "gateway/providers/skerry-account.h"

/* What a request can cost at most, and what it did cost. These keep nothing, and are for the ledger's thread. */

/* All are borrowed. */
typedef struct
{
  SkerryLedger *ledger; /* For the user's prices. */
  const SkerryAccount *account;
  const SkerryRequestFacts *request;
} SkerryOrder;

/* How a reply without its last figures came to an end. */
typedef struct
{
  double seconds;   /* For which the model may have worked. */
  gboolean hung_up; /* The client left, and the provider may not have stopped. */
  guint n_earlier;  /* Recent hang-ups before this one. */
} SkerryCut;

/* @most is what a crash leaves charged. */
SkerryStake skerry_order_get_stake (const SkerryOrder *self, SkerryUsage *most);
/* The provider's figures if @reply has them all, and otherwise an estimate that errs upwards. */
SkerryUsage skerry_order_get_usage (const SkerryOrder *self, const SkerryReplyFacts *reply, const SkerryCut *cut);
