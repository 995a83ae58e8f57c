#include "config.h"

#include "gateway/tls/skerry-inspection.h"

#include "base/skerry-error.h"
#include "gateway/skerry-dial.h"
#include "gateway/skerry-refusal.h"
#include "gateway/tls/skerry-downloads.h"
#include "gateway/tls/skerry-token-use.h"
#include "net/http/skerry-http-pool.h"

#include <glib/gi18n.h>
#include <libsoup/soup.h>

/* The request owns it. */
typedef struct
{
  SkerryGuard *guard;
  char *sandbox_id;
  SkerryHostVisit *visit;
  GList *addresses;
  SkerryTokens *tokens;
  char *target;
  gboolean is_secure;

  gboolean only_downloads;
  const SkerryQuery *query;
  gboolean dropped_credentials;
  SkerryToken *token; /* May be NULL, and then so are the next two. */
  char *value;
  char *authorization;
} Inspection;

static void
inspection_free (gpointer data)
{
  Inspection *self = data;

  g_object_unref (self->guard);
  g_free (self->sandbox_id);
  g_object_unref (self->visit);
  g_resolver_free_addresses (self->addresses);
  g_clear_object (&self->tokens);
  g_free (self->target);
  g_clear_object (&self->token);
  g_free (self->value);
  g_free (self->authorization);
  g_free (self);
}

static const char *
get_title (Inspection *self)
{
  return skerry_host_visit_get_title (self->visit);
}

/* The visit, which stands for the host and its port, keeps the idle connections. This tells TLS from plain ones. */
static guint16
get_pool_key (Inspection *self)
{
  return self->is_secure ? SKERRY_HTTPS_PORT : SKERRY_HTTP_PORT;
}

static void
forward (SkerryHttpRequest *request, Inspection *self, GIOStream *server, gboolean is_reused)
{
  g_autofree char *silence = g_strdup_printf (_ ("%s gave no answer."), get_title (self));

  skerry_dial_address_request_on (server, skerry_http_request_get_head (request), self->target);
  skerry_http_request_forward_lasting (request, server, is_reused, G_OBJECT (self->visit), get_pool_key (self),
                                       silence);
}

static void
connected_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryHttpRequest) request = user_data;
  Inspection *self = skerry_http_request_get_user_data (request);
  g_autoptr (GError) error = NULL;
  g_autoptr (GIOStream) server = skerry_dial_finish (result, &error);

  if (server != NULL)
    forward (request, self, server, FALSE);
  if (server != NULL || skerry_is_cancelled (error))
    return;

  g_debug ("Could not reach %s: %s", get_title (self), error->message);
  skerry_host_visit_set_verdict (self->visit, SKERRY_VERDICT_UNREACHABLE);
  if (g_error_matches (error, G_TLS_ERROR, G_TLS_ERROR_BAD_CERTIFICATE))
    skerry_http_request_refuse (request, SOUP_STATUS_BAD_GATEWAY,
                                _ ("Skerry sent nothing to %s: its certificate is for another name, has expired, or is "
                                   "from an authority that the user’s computer does not trust."),
                                get_title (self));
  else
    skerry_http_request_refuse (request, SOUP_STATUS_BAD_GATEWAY, _ ("Could not reach %s: %s"), get_title (self),
                                error->message);
}

static void
connect_anew (SkerryHttpRequest *request, gpointer user_data)
{
  Inspection *self = user_data;

  skerry_dial_checked_async (self->is_secure ? SKERRY_DIAL_HTTPS : SKERRY_DIAL_HTTP,
                             skerry_host_visit_get_host (self->visit), skerry_host_visit_get_port (self->visit),
                             self->addresses, skerry_http_request_get_cancellable (request), connected_cb,
                             g_object_ref (request));
}

static void
send_on (SkerryHttpRequest *request, Inspection *self)
{
  SkerryHttpHead *head = skerry_http_request_get_head (request);

  if (self->only_downloads)
    self->dropped_credentials = skerry_downloads_strip (head) && self->token == NULL;
  if (self->token != NULL)
    skerry_token_use_apply (head, skerry_token_get_header (self->token), self->authorization);

  g_autoptr (GIOStream) idle = skerry_http_request_can_repeat (request)
                                   ? skerry_http_pool_take (G_OBJECT (self->visit), get_pool_key (self))
                                   : NULL;

  if (idle != NULL)
    forward (request, self, idle, TRUE);
  else
    connect_anew (request, self);
}

static void
looked_up_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryHttpRequest) request = user_data;
  Inspection *self = skerry_http_request_get_user_data (request);
  g_autoptr (GError) error = NULL;

  self->value = skerry_tokens_lookup_finish (self->tokens, result, &error);
  if (self->value == NULL)
    {
      skerry_http_request_refuse (request, SOUP_STATUS_FAILED_DEPENDENCY, _ ("Skerry cannot read the token for %s. %s"),
                                  skerry_token_get_address (self->token), error->message);
      return;
    }
  self->authorization = skerry_token_use_dup_authorization (self->token, self->value,
                                                            skerry_http_request_get_head (request), self->target);
  send_on (request, self);
}

static void
pass (SkerryHttpRequest *request, Inspection *self)
{
  if (self->token == NULL)
    send_on (request, self);
  else
    skerry_tokens_lookup_async (self->tokens, self->token, skerry_http_request_get_cancellable (request), looked_up_cb,
                                g_object_ref (request));
}

/* The guard is not told about a read-only token, since its advice would be a rule, which changes nothing then. */
static void
note_upload (Inspection *self)
{
  if (self->token != NULL)
    skerry_host_visit_set_verdict (self->visit, SKERRY_VERDICT_UPLOAD_REFUSED);
  else
    skerry_guard_note_upload (self->guard, self->sandbox_id, self->visit);
}

static void
refuse_upload (SkerryHttpRequest *request, Inspection *self)
{
  g_autofree char *message = skerry_refusal_describe (self->visit, SKERRY_VERDICT_UPLOAD_REFUSED);

  note_upload (self);
  if (self->token != NULL)
    skerry_http_request_refuse (request, SOUP_STATUS_FORBIDDEN,
                                _ ("Skerry blocked this request: the token for %s is read-only. To push, publish or "
                                   "change anything there, ask the user to let that token write."),
                                skerry_token_get_address (self->token));
  else
    skerry_http_request_refuse (request, SOUP_STATUS_FORBIDDEN, "%s", message);
}

static void
check_body (SkerryHttpRequest *request, GByteArray *body, gboolean is_whole, gpointer user_data)
{
  Inspection *self = user_data;
  gsize limit = skerry_query_get_limit (self->query);

  if (body->len > limit)
    {
      g_autofree char *size = g_format_size_full (limit, G_FORMAT_SIZE_IEC_UNITS);

      note_upload (self);
      skerry_http_request_refuse (request, SOUP_STATUS_REQUEST_ENTITY_TOO_LARGE,
                                  _ ("Skerry blocked a request to %s: this host is allowed for downloads only, and "
                                     "such a request may have at most %s."),
                                  get_title (self), size);
    }
  if (body->len > limit || !is_whole)
    return;

  g_autoptr (GBytes) given = g_bytes_new (body->data, body->len);
  g_autoptr (GBytes) checked = skerry_query_check (self->query, skerry_http_request_get_head (request), given);

  if (checked == NULL)
    {
      refuse_upload (request, self);
      return;
    }
  if (checked != given)
    g_byte_array_append (g_byte_array_set_size (body, 0), g_bytes_get_data (checked, NULL), g_bytes_get_size (checked));
  pass (request, self);
}

static void
pass_if_download (SkerryHttpRequest *request, Inspection *self)
{
  SkerryRequestKind kind = skerry_downloads_classify (skerry_http_request_get_head (request), self->target,
                                                      self->token != NULL, &self->query);

  if (kind == SKERRY_REQUEST_QUERY)
    skerry_http_request_gather (request);
  else if (kind == SKERRY_REQUEST_DOWNLOAD && !skerry_http_request_has_body (request))
    pass (request, self);
  else if (kind == SKERRY_REQUEST_STATISTICS)
    skerry_http_request_refuse (request, SOUP_STATUS_FORBIDDEN, _ ("Skerry sends no statistics to %s."),
                                get_title (self));
  else
    refuse_upload (request, self);
}

static void
hide_token (SkerryHttpRequest *request, Inspection *self, SkerryHttpHead *response)
{
  g_auto (GStrv) secrets = skerry_token_use_dup_secrets (self->value, self->authorization, response->status);

  /* A session would do all that the token does. */
  skerry_http_head_remove (response, "Set-Cookie");
  if (secrets[0] != NULL)
    skerry_http_request_mask_all (request, (const char *const *) secrets);

  if (skerry_http_head_is_compressed (response))
    skerry_http_request_refuse (request, SOUP_STATUS_BAD_GATEWAY,
                                _ ("%s compressed its answer unasked, so Skerry cannot keep the token out of it."),
                                get_title (self));
  /* Passed on, it would make git ask for a password, which nobody inside has. */
  else if (response->status == SOUP_STATUS_UNAUTHORIZED)
    skerry_http_request_refuse (request, SOUP_STATUS_FORBIDDEN,
                                _ ("%s did not accept the token that Skerry has for %s. Ask the user for a new one."),
                                get_title (self), skerry_token_get_address (self->token));
}

static void
check_response (SkerryHttpRequest *request, SkerryHttpHead *response, gpointer user_data)
{
  Inspection *self = user_data;
  guint status = response->status;

  if (self->token != NULL)
    hide_token (request, self, response);
  else if (self->dropped_credentials &&
           (status == SOUP_STATUS_UNAUTHORIZED || status == SOUP_STATUS_FORBIDDEN || status == SOUP_STATUS_NOT_FOUND))
    {
      g_autofree char *message = g_strdup_printf (
          _ ("Skerry sends no credentials from the sandbox to %s, which is allowed for downloads only. "
             "If they are needed, ask the user to give Skerry a token for it."),
          get_title (self));

      /* Package managers go on to the next source after a 404, so it stays one. */
      if (status == SOUP_STATUS_NOT_FOUND)
        skerry_refusal_set_reason (response, message);
      else
        skerry_http_request_refuse (request, SOUP_STATUS_FORBIDDEN, "%s", message);
    }
}

static void
count_bytes (gsize sent, gsize received, gpointer user_data)
{
  skerry_host_visit_add_bytes (((Inspection *) user_data)->visit, sent, received);
}

static SkerryToken *
match_token (Inspection *self)
{
  if (self->tokens == NULL || !self->is_secure)
    return NULL;
  return skerry_tokens_match (self->tokens, skerry_host_visit_get_host (self->visit),
                              skerry_host_visit_get_port (self->visit), self->target);
}

static void
tokens_changed_cb (SkerryHttpRequest *request)
{
  Inspection *self = skerry_http_request_get_user_data (request);

  if (match_token (self) != self->token)
    skerry_http_request_abort (request);
}

/* A tunnel would carry anything, and TRACE answers with the request. */
static gboolean
may_carry_token (const SkerryHttpHead *head, const char *target)
{
  return skerry_http_head_get (head, "Upgrade") == NULL && g_ascii_strcasecmp (head->method, "TRACE") != 0 &&
         !skerry_target_yields_credentials (target);
}

void
skerry_inspection_serve (SkerryHttpRequest *request, const SkerryDestination *destination, const char *target,
                         gboolean is_secure)
{
  static const SkerryHttpHooks hooks = {
    .refuse = skerry_refusal_send,
    .respond = check_response,
    .count = count_bytes,
    .gather = check_body,
    .reconnect = connect_anew,
    .destroy = inspection_free,
  };
  Inspection *self = g_new0 (Inspection, 1);

  self->guard = g_object_ref (destination->guard);
  self->sandbox_id = g_strdup (destination->sandbox_id);
  self->visit = g_object_ref (destination->visit);
  for (GList *item = destination->addresses; item != NULL; item = item->next)
    self->addresses = g_list_append (self->addresses, g_object_ref (item->data));
  g_set_object (&self->tokens, destination->tokens);
  self->target = g_strdup (target);
  self->is_secure = is_secure;
  g_set_object (&self->token, match_token (self));
  skerry_http_request_set_hooks (request, &hooks, self);

  if (self->token != NULL)
    {
      self->only_downloads = skerry_token_get_read_only (self->token);
      g_signal_connect_object (self->tokens, "changed", G_CALLBACK (tokens_changed_cb), request, G_CONNECT_SWAPPED);
    }
  else
    self->only_downloads = !destination->allows_uploads;

  if (self->token != NULL && !may_carry_token (skerry_http_request_get_head (request), target))
    skerry_http_request_refuse (request, SOUP_STATUS_FORBIDDEN,
                                _ ("Skerry blocked this request: its answer could bring credentials for %s into the "
                                   "sandbox, so the token is not used for it."),
                                get_title (self));
  else if (self->only_downloads)
    pass_if_download (request, self);
  else
    pass (request, self);
}
