#pragma once

#include "gateway/skerry-model-report.h"
#include "net/http/skerry-http-head.h"

/* What a provider's error reply means. These keep nothing, and are for any thread. Times are as from g_get_real_time(),
 * which @now is too. */

/* From when the fields of @response say that the provider may be tried again, or 0. */
gint64 skerry_model_failure_get_retry_time (const SkerryHttpHead *response, gint64 now);
/* Sets the outcome of @result, which has its status and that time, from @body, which may be cut short. It may set the
 * time too. */
void skerry_model_failure_classify (SkerryModelResult *result, const char *body, gint64 now);
/* The same for an @error inside a reply that began as a success; see SkerryReplyFacts. A rate limit or an overload gets
 * the status that it would have had at the start. */
void skerry_model_failure_classify_in_stream (SkerryModelResult *result, const char *error, gint64 now);
