#pragma once

/* What the Test button does: it finds out whether an agent's first prompt would be answered. Call it on the main
 * thread; the work is done on a worker. */

#include <gio/gio.h>

#include "gateway/providers/skerry-account.h"

/* What a test has learnt, even one that failed. */
typedef struct
{
  GStrv models;    /* Those that the provider lists. Never NULL. */
  char *base_url;  /* The address with "/v1", if that was missing. */
  char *model;     /* The one that was tried, if the account names none. */
  char *warning;   /* Why an agent would not work well with a model that answers. */
  guint64 context; /* What its server says that the default model takes, or 0. */
} SkerryKeyTestFindings;

void skerry_key_test_findings_clear (SkerryKeyTestFindings *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (SkerryKeyTestFindings, skerry_key_test_findings_clear)

/* The address and key of @account have been checked; it may have no key or model. This costs a reply of a few tokens
 * from its default model, and from each other one that the provider does not list. */
void skerry_key_test_async (const SkerryAccount *account, GCancellable *cancellable, GAsyncReadyCallback callback,
                            gpointer user_data);
/* A refused key is SKERRY_ERROR_INVALID, and a model that the provider does not have SKERRY_ERROR_NOT_FOUND. */
gboolean skerry_key_test_finish (GAsyncResult *result, SkerryKeyTestFindings *findings, GError **error);
