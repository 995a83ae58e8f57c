#pragma once

#include "base/skerry-secret-source.h"
#include "gateway/budget/skerry-budget.h"
#include "gateway/providers/skerry-account.h"
#include "gateway/skerry-model-report.h"
#include "net/http/skerry-http-request.h"
#include "store/skerry-keyring.h"

/* The way of a request from a sandbox to a model's provider, on the main thread. */

/* What the agent has for every key. */
#define SKERRY_PLACEHOLDER_KEY "kept-outside-the-sandbox"

/* Everything is borrowed. */
typedef struct
{
  GPtrArray *accounts; /* SkerryAccount */
  SkerryKeyring *keyring;
  const char *owner;                 /* Of the keys. */
  SkerrySecretSource *secret_source; /* What to keep out of requests, or NULL. */
  SkerryBudget *budget;              /* Without one, nothing is metered, checked or reported. */
  SkerryModelReport *report;
  const char *user_agent;    /* A part of the agent's User-Agent. */
  gboolean may_fetch;        /* A request may have the provider contact other hosts. */
  const char *session_field; /* The header field in which the agent names its session, or NULL. */
} SkerryModelAccess;

/* Sends @request to the provider that @path ("ID/rest") names. */
void skerry_model_route_serve (SkerryHttpRequest *request, const char *path, const SkerryModelAccess *access);

/* Whether @rest, appended to an address, stays below it however a server decodes it. */
gboolean skerry_model_route_path_is_safe (const char *rest);
