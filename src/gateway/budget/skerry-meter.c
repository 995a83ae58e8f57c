#include "config.h"

#include "gateway/budget/skerry-meter.h"

#include <glib/gi18n.h>
#include <libsoup/soup.h>

#include "gateway/budget/skerry-pricing.h"
#include "gateway/budget/skerry-usage-chunk.h"

#define MAX_BODY_MIB 64
/* Long enough for a reply that was nearly done, and short enough for Abort to stop a long one. */
#define READ_ON_MILLISECONDS 2000

struct _SkerryMeter
{
  GObject parent_instance;

  SkerryBudget *budget;
  SkerryAccount *account;
  SkerryRequestReader *request_reader;
  SkerryUsageReader *usage_reader;
  SkerryUsageChunkFilter *chunk_filter; /* NULL unless it was Skerry that asked for the usage. */
  SkerryOrder order;
  char *session_id;
  gint64 time;

  SkerryHttpRequest *request; /* Not owned, and NULL once it has ended. */
  const SkerryMeterFuncs *funcs;
  gboolean may_fetch;
  gsize gathered;
  SkerryClaim claim;
  SkerryReservation *reservation;
  gint64 send_time; /* 0 until it may be sent. */
  guint status;     /* 0 until the provider answers. */

  gboolean hung_up;
  SkerryHttpDrain *drain;
  guint drain_source; /* It has a reference. */
};

G_DEFINE_FINAL_TYPE (SkerryMeter, skerry_meter, G_TYPE_OBJECT)

static void
skerry_meter_finalize (GObject *object)
{
  SkerryMeter *self = SKERRY_METER (object);

  g_clear_pointer (&self->chunk_filter, skerry_usage_chunk_filter_free);
  skerry_usage_reader_free (self->usage_reader);
  skerry_request_reader_free (self->request_reader);
  skerry_account_free (self->account);
  g_free (self->session_id);
  g_object_unref (self->budget);
  G_OBJECT_CLASS (skerry_meter_parent_class)->finalize (object);
}

static void
skerry_meter_class_init (SkerryMeterClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_meter_finalize;
}

static void
skerry_meter_init (SkerryMeter *self)
{
}

static gboolean
is_billed (SkerryMeter *self, const SkerryReplyFacts *reply, gboolean was_sent)
{
  if (self->status == 0)
    return was_sent;
  /* Some providers give their errors with the status of a success. */
  return SOUP_STATUS_IS_SUCCESSFUL (self->status) &&
         (!reply->has_error || reply->has_input_count || reply->text_size > 0);
}

static void
settle (SkerryMeter *self, gboolean was_sent)
{
  if (self->reservation == NULL)
    return;

  SkerryReplyFacts reply = skerry_usage_reader_get_facts (self->usage_reader);
  gboolean billed = is_billed (self, &reply, was_sent);
  SkerryCut cut = {
    .seconds = (double) (g_get_monotonic_time () - self->send_time) / G_USEC_PER_SEC,
    .hung_up = self->hung_up && reply.state != SKERRY_REPLY_FINISHED,
  };

  if (billed && cut.hung_up)
    cut.n_earlier = skerry_budget_count_hang_up (self->budget);

  SkerryUsage usage = billed ? skerry_order_get_usage (&self->order, &reply, &cut) : (SkerryUsage){ 0 };

  g_debug ("A request to %s is charged %" G_GINT64_FORMAT " tokens%s", self->account->id,
           skerry_token_counts_sum (&usage.tokens), usage.estimates > 0 ? ", by estimate" : "");
  skerry_budget_settle (self->budget, g_steal_pointer (&self->reservation),
                        &(SkerryCharge){ self->session_id, self->time, usage });
}

/* It may free @self. */
static void
stop_reading_on (SkerryMeter *self)
{
  g_clear_pointer (&self->drain, skerry_http_drain_free);
  settle (self, TRUE);
  g_clear_handle_id (&self->drain_source, g_source_remove);
}

/* Skerry is quitting, which cuts the request. That is no crash, so an estimate will do. */
static void
ledger_closing_cb (SkerryMeter *self)
{
  if (self->request != NULL)
    {
      skerry_budget_withdraw (self->budget, &self->claim);
      settle (self, self->send_time != 0);
      skerry_http_request_abort (self->request);
    }
  else
    stop_reading_on (self);
}

SkerryMeter *
skerry_meter_new (SkerryBudget *budget, const SkerryAccount *account, SkerryModelApi api, const char *model,
                  gboolean streams, const char *session_id)
{
  SkerryMeter *self = g_object_new (SKERRY_TYPE_METER, NULL);

  self->budget = g_object_ref (budget);
  self->account = skerry_account_copy (account);
  self->session_id = g_strdup (session_id);
  self->time = g_get_real_time ();
  self->request_reader = skerry_request_reader_new (api, model, streams);
  self->usage_reader = skerry_usage_reader_new (api);
  self->order = (SkerryOrder){ skerry_budget_get_ledger (budget), self->account,
                               skerry_request_reader_get_facts (self->request_reader) };
  g_signal_connect_object (self->order.ledger, "closing", G_CALLBACK (ledger_closing_cb), self, G_CONNECT_SWAPPED);
  return self;
}

static SkerryStake
get_stake (gpointer user_data)
{
  SkerryMeter *self = user_data;
  SkerryUsage most;

  return skerry_order_get_stake (&self->order, &most);
}

static void
recorded_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  SkerryMeter *self = SKERRY_METER (source);
  g_autoptr (GError) error = NULL;

  if (!g_task_propagate_boolean (G_TASK (result), &error) && self->request != NULL &&
      skerry_budget_holds (self->budget))
    skerry_http_request_refuse (self->request, SOUP_STATUS_SERVICE_UNAVAILABLE,
                                _ ("Skerry sent nothing to the model, because it cannot record the cost. %s"),
                                error->message);
  else if (self->request != NULL)
    {
      self->send_time = g_get_monotonic_time ();
      self->funcs->recorded (self->request);
    }
}

static void
admit (gpointer user_data)
{
  SkerryMeter *self = user_data;
  SkerryUsage most;
  SkerryStake stake = skerry_order_get_stake (&self->order, &most);

  self->reservation = skerry_budget_reserve (self->budget, self->account->id, self->order.request->model, &most, &stake,
                                             g_task_new (self, NULL, recorded_cb, NULL));
  self->funcs->admitted (self->request);
}

static void
refuse_at_limit (gpointer user_data, const char *reason)
{
  SkerryMeter *self = user_data;

  self->funcs->over_budget (self->request, reason);
}

void
skerry_meter_start (SkerryMeter *self, SkerryHttpRequest *request, gboolean may_be_held, gboolean may_fetch,
                    const SkerryMeterFuncs *funcs)
{
  self->request = request;
  self->funcs = funcs;
  self->may_fetch = may_fetch;
  self->claim = (SkerryClaim){ may_be_held, get_stake, admit, refuse_at_limit, self };
  skerry_http_request_gather (request);
}

/* Mistral always gives the usage, and refuses a request for it. */
static gboolean
must_ask_for_usage (const SkerryAccount *account)
{
  return !g_str_equal (account->id, "mistral") &&
         !g_str_has_prefix (skerry_account_get_base_url (account), "https://api.mistral.ai/");
}

/* Refuses a request that may not pass, and then returns FALSE. */
static gboolean
check (SkerryMeter *self)
{
  const SkerryRequestFacts *facts = self->order.request;
  SkerryHttpHead *head = skerry_http_request_get_head (self->request);
  g_autoptr (GError) error = NULL;

  skerry_request_reader_end (self->request_reader, &error);
  if (error != NULL && facts->api != SKERRY_MODEL_API_FREE && skerry_budget_holds (self->budget))
    skerry_http_request_refuse (self->request, SOUP_STATUS_BAD_REQUEST,
                                _ ("Skerry cannot keep this request within the sandbox’s budget. %s"), error->message);
  else if (!self->may_fetch && (!facts->is_read || skerry_http_head_is_compressed (head)))
    skerry_http_request_refuse (self->request, SOUP_STATUS_BAD_REQUEST,
                                _ ("Skerry cannot tell whether this request keeps to the sandbox’s network rules. Send "
                                   "it as a JSON object, uncompressed."));
  else if (!self->may_fetch && facts->would_fetch)
    skerry_http_request_refuse (
        self->request, SOUP_STATUS_FORBIDDEN,
        _ ("This request would have the provider contact another host, past the sandbox’s "
           "network rules. Download files here and send their content, and leave out MCP servers "
           "and tools that fetch pages. Or ask the user to open the sandbox’s network."));
  else
    return TRUE;
  return FALSE;
}

static void
join_line (SkerryMeter *self, GByteArray *body)
{
  SkerryHttpHead *head = skerry_http_request_get_head (self->request);

  /* The provider must read the body as it was read here, and leave nothing out of its reply. */
  if (self->order.request->is_read)
    skerry_http_head_set (head, "Content-Type", "application/json");
  skerry_http_head_remove (head, "X-Goog-FieldMask");
  if (must_ask_for_usage (self->account) && skerry_request_reader_ask_for_usage (self->request_reader, body))
    self->chunk_filter = skerry_usage_chunk_filter_new ();
  if (self->order.request->api != SKERRY_MODEL_API_FREE)
    skerry_budget_claim (self->budget, &self->claim);
  else
    {
      self->funcs->admitted (self->request);
      self->funcs->recorded (self->request);
    }
}

void
skerry_meter_gather (SkerryMeter *self, GByteArray *body, gboolean is_whole)
{
  gsize added = body->len - self->gathered;
  gboolean has_room = skerry_budget_count_memory (self->budget, (gssize) added);

  if (added > 0)
    skerry_request_reader_feed (self->request_reader, body->data + self->gathered, added);
  self->gathered = body->len;

  if (body->len > (gsize) MAX_BODY_MIB * 1024 * 1024)
    skerry_http_request_refuse (self->request, SOUP_STATUS_REQUEST_ENTITY_TOO_LARGE,
                                _ ("A request to a model may have at most %d MiB."), MAX_BODY_MIB);
  else if (!has_room)
    skerry_http_request_refuse (self->request, SOUP_STATUS_SERVICE_UNAVAILABLE,
                                _ ("This sandbox has too many large requests to models under way. Try again later."));
  else if (is_whole && check (self))
    join_line (self, body);
}

void
skerry_meter_respond (SkerryMeter *self, const SkerryHttpHead *response)
{
  self->status = response->status;
  /* Nothing can be taken out of a reply whose length has been given. */
  if (!SOUP_STATUS_IS_SUCCESSFUL (self->status) || skerry_http_head_get (response, "Content-Length") != NULL)
    g_clear_pointer (&self->chunk_filter, skerry_usage_chunk_filter_free);
}

gboolean
skerry_meter_receive (SkerryMeter *self, const guint8 **data, gsize *length, gboolean is_last)
{
  if (!SOUP_STATUS_IS_SUCCESSFUL (self->status))
    return TRUE;

  skerry_usage_reader_feed (self->usage_reader, *data, *length);
  if (is_last)
    skerry_usage_reader_end (self->usage_reader);
  if (self->chunk_filter != NULL)
    skerry_usage_chunk_filter_run (self->chunk_filter, data, length, is_last);

  SkerryReplyFacts reply = skerry_usage_reader_get_facts (self->usage_reader);

  /* Before the client hears the end, so that its next request, and the user, find this one counted. */
  if (is_last || reply.has_last_count)
    settle (self, TRUE);
  /* A server that ends its replies by closing the connection ends one that is cut short in the same way. */
  return !is_last || !reply.is_event_stream || reply.state == SKERRY_REPLY_FINISHED || reply.has_error;
}

static void
drain_respond_cb (const SkerryHttpHead *response, gpointer user_data)
{
  skerry_meter_respond (user_data, response);
}

static void
drain_receive_cb (const guint8 *data, gsize length, gpointer user_data)
{
  skerry_meter_receive (user_data, &data, &length, FALSE);
}

static void
drain_end_cb (gboolean is_whole, gpointer user_data)
{
  SkerryMeter *self = user_data;

  if (is_whole)
    skerry_usage_reader_end (self->usage_reader);
  stop_reading_on (self);
}

static gboolean
drain_timeout_cb (gpointer user_data)
{
  stop_reading_on (user_data);
  return G_SOURCE_REMOVE;
}

void
skerry_meter_end (SkerryMeter *self)
{
  static const SkerryHttpDrainFuncs funcs = { drain_respond_cb, drain_receive_cb, drain_end_cb };
  SkerryHttpRequest *request = g_steal_pointer (&self->request);

  if (request == NULL)
    return;

  gboolean was_sent = skerry_http_request_was_sent (request);

  skerry_budget_withdraw (self->budget, &self->claim);
  skerry_budget_count_memory (self->budget, -(gssize) self->gathered);
  self->hung_up = skerry_http_request_was_left (request);
  if (self->reservation == NULL || !self->hung_up || (!was_sent && self->status == 0))
    {
      settle (self, was_sent);
      return;
    }
  self->drain = skerry_http_request_read_on (request, &funcs, self);
  self->drain_source = g_timeout_add_full (G_PRIORITY_DEFAULT, READ_ON_MILLISECONDS, drain_timeout_cb,
                                           g_object_ref (self), g_object_unref);
}

gboolean
skerry_meter_saw_end (SkerryMeter *self)
{
  return skerry_usage_reader_get_facts (self->usage_reader).state == SKERRY_REPLY_FINISHED;
}

const char *
skerry_meter_get_error (SkerryMeter *self)
{
  return skerry_usage_reader_get_facts (self->usage_reader).error;
}
