#pragma once

#include "net/http/skerry-http-head.h"

/* Tells the requests that only fetch something from those that could store or change something on a host. These are
 * pure functions, for any thread. */

/* A kind of POST that fetches, such as an audit. */
typedef struct _SkerryQuery SkerryQuery;

typedef enum
{
  SKERRY_REQUEST_DOWNLOAD,
  SKERRY_REQUEST_QUERY,      /* It is a download if skerry_query_check() takes its body. */
  SKERRY_REQUEST_STATISTICS, /* A report that a package manager sends by itself, and can do without. */
  SKERRY_REQUEST_OTHER,
} SkerryRequestKind;

/* @target is the path and query. A request that will carry a token may also be a GraphQL query. */
SkerryRequestKind skerry_downloads_classify (const SkerryHttpHead *head, const char *target, gboolean has_token,
                                             const SkerryQuery **query);
/* Leaves only the fields that a download needs. Returns whether credentials were among the others. */
gboolean skerry_downloads_strip (SkerryHttpHead *head);

/* The most bytes that the body may have, compressed or not. */
gsize skerry_query_get_limit (const SkerryQuery *self);
/* The body to send in place of @body, or NULL if it is not such a query. */
GBytes *skerry_query_check (const SkerryQuery *self, const SkerryHttpHead *head, GBytes *body);
