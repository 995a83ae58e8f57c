#include "gateway/guard/skerry-guard.h"

#include "gateway/guard/skerry-address.h"

#define DEFAULT_PATIENCE_MS 25000
/* Until then, retries share the first attempt's wait: pip gives up on each after 15 seconds, and would never read why.
 */
#define WAIT_ANEW_SPAN (5 * G_TIME_SPAN_MINUTE)
#define ASKED_TIME "skerry-asked-time"
#define ONCE_SPAN G_TIME_SPAN_MINUTE
#define ONCE_UNUSED G_MAXINT64

struct _SkerryGuard
{
  GObject parent_instance;

  SkerryHostRules *own_rules;
  SkerryHostRules *shared_rules;
  SkerryHostRules *package_sources;
  SkerryTokens *tokens; /* May be NULL. */
  GListStore *visits;
  GListStore *asks;
  GHashTable *once; /* When each one expires, by the visit's title. */
  GList *waiters;
  guint patience_ms;
  gboolean sources_unknown;
  GPtrArray *deferred; /* The tasks that wait for the package sources. */
};

/* The data of a task. */
typedef struct
{
  char *sandbox_id;
  SkerryHostVisit *visit;
} Admission;

typedef struct
{
  GTask *task;
  SkerryHostVisit *visit;
  GSource *deadline;
} Waiter;

G_DEFINE_FINAL_TYPE (SkerryGuard, skerry_guard, G_TYPE_OBJECT)

static guint changed_signal;
static guint judged_signal;
static guint allowed_once_signal;
static guint sources_wanted_signal;

static void
admission_free (Admission *admission)
{
  g_free (admission->sandbox_id);
  g_object_unref (admission->visit);
  g_free (admission);
}

static void
announce (SkerryGuard *self, GTask *task, SkerryVerdict verdict)
{
  const Admission *admission = g_task_get_task_data (task);

  g_signal_emit (self, judged_signal, 0, admission->sandbox_id, admission->visit, verdict);
}

static SkerryHostRule *
match_users_rules (SkerryGuard *self, const char *host, guint16 port)
{
  SkerryHostRule *rule = skerry_host_rules_match (self->own_rules, host, port);

  return rule != NULL ? rule : skerry_host_rules_match (self->shared_rules, host, port);
}

static SkerryHostRule *
match_with_aliases (SkerryGuard *self, const char *host, guint16 port)
{
  SkerryHostRule *rule = match_users_rules (self, host, port);

  if (rule == NULL && (g_str_equal (host, "127.0.0.1") || g_str_equal (host, "::1")))
    rule = match_users_rules (self, "localhost", port);
  return rule;
}

SkerryHostRule *
skerry_guard_match (SkerryGuard *self, const char *host, guint16 port)
{
  return match_with_aliases (self, host, port) ?: skerry_host_rules_match (self->package_sources, host, port);
}

gboolean
skerry_guard_has_token (SkerryGuard *self, const char *host, guint16 port)
{
  return self->tokens != NULL && skerry_tokens_has_host (self->tokens, host, port);
}

gboolean
skerry_guard_allows_uploads (SkerryGuard *self, SkerryHostVisit *visit)
{
  SkerryHostRule *rule =
      match_with_aliases (self, skerry_host_visit_get_host (visit), skerry_host_visit_get_port (visit));
  const gint64 *once_until = g_hash_table_lookup (self->once, skerry_host_visit_get_title (visit));

  if (rule != NULL)
    return skerry_host_rule_get_allow (rule);
  return once_until != NULL && *once_until > g_get_monotonic_time ();
}

gboolean
skerry_guard_allows_address (SkerryGuard *self, GInetAddress *address, guint16 port)
{
  g_autofree char *text = g_inet_address_to_string (address);
  g_autofree char *port_suffix = g_strdup_printf (":%u", port);
  SkerryHostRule *rule = skerry_guard_match (self, text, port);

  if (rule != NULL && !skerry_host_rule_get_allow (rule))
    return FALSE;
  if (skerry_address_is_public (address) && !skerry_address_is_own (address))
    return TRUE;
  return rule != NULL && rule != skerry_host_rules_match (self->package_sources, text, port) &&
         g_str_has_suffix (skerry_host_rule_get_pattern (rule), port_suffix);
}

GHashTable *
skerry_guard_dup_lent_ports (SkerryGuard *self)
{
  GHashTable *ports = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  SkerryHostRules *scopes[] = { self->shared_rules, self->own_rules };

  for (guint i = 0; i < G_N_ELEMENTS (scopes); i++)
    {
      g_auto (GStrv) patterns = skerry_host_rules_dup_allowed (scopes[i]);

      for (char **pattern = patterns; *pattern != NULL; pattern++)
        {
          guint16 port = skerry_host_pattern_get_local_port (*pattern);
          g_autofree char *host = port != 0 ? skerry_host_parse (*pattern, &port) : NULL;

          if (host != NULL && skerry_host_rule_get_allow (skerry_guard_match (self, host, port)))
            g_hash_table_insert (ports, GUINT_TO_POINTER (port), g_steal_pointer (&host));
        }
    }
  return ports;
}

/* SKERRY_VERDICT_WAITING if only the user can tell. */
static SkerryVerdict
judge (SkerryGuard *self, SkerryHostVisit *visit)
{
  const char *host = skerry_host_visit_get_host (visit);
  guint16 port = skerry_host_visit_get_port (visit);
  SkerryHostRule *rule = match_with_aliases (self, host, port);

  if (rule != NULL)
    return skerry_host_rule_get_allow (rule) ? SKERRY_VERDICT_ALLOWED : SKERRY_VERDICT_DENIED;
  if (skerry_guard_allows_uploads (self, visit))
    return SKERRY_VERDICT_ALLOWED_ONCE;
  if (skerry_host_rules_match (self->package_sources, host, port) != NULL || skerry_guard_has_token (self, host, port))
    return SKERRY_VERDICT_ALLOWED;
  return SKERRY_VERDICT_WAITING;
}

static void
give_verdict (SkerryGuard *self, GTask *task, SkerryHostVisit *visit, SkerryVerdict verdict)
{
  gint64 *once_until = g_hash_table_lookup (self->once, skerry_host_visit_get_title (visit));

  if (verdict == SKERRY_VERDICT_ALLOWED_ONCE && once_until != NULL && *once_until == ONCE_UNUSED)
    *once_until = g_get_monotonic_time () + ONCE_SPAN;
  announce (self, task, verdict);
  g_task_return_int (task, verdict);
}

static Waiter *
find_waiter (SkerryGuard *self, SkerryHostVisit *visit)
{
  for (GList *item = self->waiters; item != NULL; item = item->next)
    if (g_str_equal (skerry_host_visit_get_title (((Waiter *) item->data)->visit), skerry_host_visit_get_title (visit)))
      return item->data;
  return NULL;
}

static void
release_waiter (SkerryGuard *self, Waiter *waiter, SkerryVerdict verdict)
{
  self->waiters = g_list_remove (self->waiters, waiter);
  g_source_destroy (waiter->deadline);
  g_source_unref (waiter->deadline);
  if (verdict != SKERRY_VERDICT_UNANSWERED || find_waiter (self, waiter->visit) == NULL)
    skerry_host_visit_set_verdict (waiter->visit, verdict);
  give_verdict (self, waiter->task, waiter->visit, verdict);
  g_object_unref (waiter->visit);
  g_object_unref (waiter->task);
  g_free (waiter);
}

static gboolean
has_same_title (gconstpointer a, gconstpointer b)
{
  return g_str_equal (skerry_host_visit_get_title ((gpointer) a), skerry_host_visit_get_title ((gpointer) b));
}

/* Ports 80 and 443 of one host are one question. */
static gboolean
find_ask (SkerryGuard *self, SkerryHostVisit *visit, guint *position)
{
  return g_list_store_find_with_equal_func (self->asks, visit, has_same_title, position);
}

static void
settle (SkerryGuard *self, SkerryHostVisit *visit, SkerryVerdict fallback)
{
  SkerryVerdict verdict = judge (self, visit);
  Waiter *waiter;
  guint position;

  skerry_host_visit_set_verdict (visit, verdict != SKERRY_VERDICT_WAITING ? verdict : fallback);
  if (find_ask (self, visit, &position))
    g_list_store_remove (self->asks, position);
  while ((waiter = find_waiter (self, visit)) != NULL)
    {
      verdict = judge (self, waiter->visit);
      release_waiter (self, waiter, verdict != SKERRY_VERDICT_WAITING ? verdict : fallback);
    }
}

static void
rules_changed_cb (SkerryGuard *self)
{
  for (guint i = g_list_model_get_n_items (G_LIST_MODEL (self->asks)); i > 0; i--)
    {
      g_autoptr (SkerryHostVisit) visit = g_list_model_get_item (G_LIST_MODEL (self->asks), i - 1);

      if (visit != NULL && judge (self, visit) != SKERRY_VERDICT_WAITING)
        settle (self, visit, SKERRY_VERDICT_UNANSWERED);
    }
  g_signal_emit (self, changed_signal, 0);
}

void
skerry_guard_answer (SkerryGuard *self, SkerryHostVisit *visit, SkerryHostAnswer answer)
{
  G_GNUC_UNUSED g_autoptr (SkerryHostVisit) held = g_object_ref (visit);
  g_autofree char *pattern = g_strdup (skerry_host_visit_get_pattern (visit));
  const char *title = skerry_host_visit_get_title (visit);
  gint64 unused = ONCE_UNUSED;

  g_hash_table_remove (self->once, title);
  switch (answer)
    {
    case SKERRY_ANSWER_ALLOW_ONCE:
      if (skerry_host_visit_get_verdict (visit) == SKERRY_VERDICT_PRIVATE)
        return;
      g_hash_table_insert (self->once, g_strdup (title), g_memdup2 (&unused, sizeof unused));
      g_signal_emit (self, allowed_once_signal, 0, visit);
      break;
    case SKERRY_ANSWER_ALLOW_EVERYWHERE:
      skerry_host_rules_set (self->shared_rules, pattern, TRUE);
      skerry_host_rules_remove (self->own_rules, pattern);
      break;
    case SKERRY_ANSWER_ALLOW_HERE:
    case SKERRY_ANSWER_DENY:
      skerry_host_rules_set (self->own_rules, answer == SKERRY_ANSWER_DENY ? title : pattern,
                             answer != SKERRY_ANSWER_DENY);
      break;
    default:
      break;
    }
  settle (self, visit, SKERRY_VERDICT_UNANSWERED);
}

static gboolean
deadline_cb (gpointer user_data)
{
  Waiter *waiter = user_data;

  release_waiter (g_task_get_source_object (waiter->task), waiter, SKERRY_VERDICT_UNANSWERED);
  return G_SOURCE_REMOVE;
}

/* A full list gives up its oldest question that nobody waits on, so that a flood cannot shut out later ones. */
static gboolean
add_ask (SkerryGuard *self, SkerryHostVisit *visit)
{
  guint count = g_list_model_get_n_items (G_LIST_MODEL (self->asks));

  if (find_ask (self, visit, NULL))
    return TRUE;
  for (guint i = 0; i < count && count == SKERRY_GUARD_MAX_ASKS; i++)
    {
      g_autoptr (SkerryHostVisit) old = g_list_model_get_item (G_LIST_MODEL (self->asks), i);

      if (find_waiter (self, old) == NULL)
        {
          g_list_store_remove (self->asks, i);
          count--;
        }
    }
  if (count < SKERRY_GUARD_MAX_ASKS)
    g_list_store_append (self->asks, visit);
  return count < SKERRY_GUARD_MAX_ASKS;
}

static guint
find_patience_left (SkerryGuard *self, SkerryHostVisit *visit)
{
  gint64 now = g_get_monotonic_time ();
  guint position;
  g_autoptr (GObject) ask =
      find_ask (self, visit, &position) ? g_list_model_get_item (G_LIST_MODEL (self->asks), position) : NULL;
  const gint64 *asked = ask != NULL ? g_object_get_data (ask, ASKED_TIME) : NULL;

  if (asked != NULL && now - *asked < WAIT_ANEW_SPAN)
    return MAX (self->patience_ms - (now - *asked) / G_TIME_SPAN_MILLISECOND, 0);
  g_object_set_data_full (ask != NULL ? ask : G_OBJECT (visit), ASKED_TIME, g_memdup2 (&now, sizeof now), g_free);
  return self->patience_ms;
}

static void
wait_for_answer (SkerryGuard *self, GTask *task, SkerryHostVisit *visit)
{
  Waiter *waiter = g_new (Waiter, 1);
  g_autoptr (GSource) client_left = g_cancellable_source_new (g_task_get_cancellable (task));

  *waiter =
      (Waiter){ g_object_ref (task), g_object_ref (visit), g_timeout_source_new (find_patience_left (self, visit)) };
  g_source_set_dummy_callback (client_left);
  g_source_add_child_source (waiter->deadline, client_left);
  g_source_set_callback (waiter->deadline, deadline_cb, waiter, NULL);
  g_source_attach (waiter->deadline, NULL);
  self->waiters = g_list_append (self->waiters, waiter);

  skerry_host_visit_set_verdict (visit, SKERRY_VERDICT_WAITING);
  if (!add_ask (self, visit))
    release_waiter (self, waiter, SKERRY_VERDICT_UNANSWERED);
  else
    announce (self, task, SKERRY_VERDICT_WAITING);
}

static void
admit (SkerryGuard *self, GTask *task)
{
  SkerryHostVisit *visit = ((Admission *) g_task_get_task_data (task))->visit;
  const char *host = skerry_host_visit_get_host (visit);
  g_autoptr (GInetAddress) address =
      g_inet_address_new_from_string (g_str_equal (host, "localhost") ? "127.0.0.1" : host);
  SkerryVerdict verdict = judge (self, visit);

  /* Never ask about a private address, so that a hasty click cannot allow it. */
  if (verdict == SKERRY_VERDICT_WAITING && address != NULL &&
      !skerry_guard_allows_address (self, address, skerry_host_visit_get_port (visit)))
    {
      skerry_host_visit_set_private (visit, host);
      verdict = SKERRY_VERDICT_PRIVATE;
    }

  if (verdict == SKERRY_VERDICT_WAITING)
    wait_for_answer (self, task, visit);
  else
    {
      /* The downloads that follow a refused upload must not hide it from the user. */
      if (verdict != SKERRY_VERDICT_ALLOWED || skerry_host_visit_get_verdict (visit) != SKERRY_VERDICT_UPLOAD_REFUSED ||
          skerry_guard_allows_uploads (self, visit))
        skerry_host_visit_set_verdict (visit, verdict);
      give_verdict (self, task, visit, verdict);
    }
}

void
skerry_guard_admit_async (SkerryGuard *self, const char *sandbox_id, SkerryHostVisit *visit, GCancellable *cancellable,
                          GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (self, cancellable, callback, user_data);
  Admission *admission = g_new (Admission, 1);

  *admission = (Admission){ g_strdup (sandbox_id), g_object_ref (visit) };
  g_task_set_source_tag (task, skerry_guard_admit_async);
  g_task_set_check_cancellable (task, FALSE);
  g_task_set_task_data (task, admission, (GDestroyNotify) admission_free);
  if (!self->sources_unknown ||
      match_users_rules (self, skerry_host_visit_get_host (visit), skerry_host_visit_get_port (visit)) != NULL)
    {
      admit (self, task);
      return;
    }

  g_ptr_array_add (self->deferred, g_steal_pointer (&task));
  if (self->deferred->len == 1)
    g_signal_emit (self, sources_wanted_signal, 0);
}

void
skerry_guard_note_private (SkerryGuard *self, const char *sandbox_id, SkerryHostVisit *visit, const char *address)
{
  skerry_host_visit_set_private (visit, address);
  g_signal_emit (self, judged_signal, 0, sandbox_id, visit, SKERRY_VERDICT_PRIVATE);
}

void
skerry_guard_note_upload (SkerryGuard *self, const char *sandbox_id, SkerryHostVisit *visit)
{
  skerry_host_visit_set_verdict (visit, SKERRY_VERDICT_UPLOAD_REFUSED);
  g_signal_emit (self, judged_signal, 0, sandbox_id, visit, SKERRY_VERDICT_UPLOAD_REFUSED);
}

SkerryVerdict
skerry_guard_admit_finish (SkerryGuard *self, GAsyncResult *result)
{
  return g_task_propagate_int (G_TASK (result), NULL);
}

/* Forget hosts that were only tried before those that were sent data, which matter more to the user. */
static gboolean
is_less_telling (SkerryHostVisit *a, SkerryHostVisit *b)
{
  gboolean a_reached = skerry_host_visit_get_bytes_sent (a) > 0;
  gboolean b_reached = skerry_host_visit_get_bytes_sent (b) > 0;

  if (a_reached != b_reached)
    return b_reached;
  return g_date_time_compare (skerry_host_visit_get_last_time (a), skerry_host_visit_get_last_time (b)) < 0;
}

SkerryHostVisit *
skerry_guard_visit (SkerryGuard *self, const char *host, guint16 port)
{
  guint count = g_list_model_get_n_items (G_LIST_MODEL (self->visits));
  SkerryHostVisit *weakest = NULL;
  guint weakest_position = 0;

  for (guint i = 0; i < count; i++)
    {
      g_autoptr (SkerryHostVisit) known = g_list_model_get_item (G_LIST_MODEL (self->visits), i);

      if (skerry_host_visit_get_port (known) == port && g_str_equal (skerry_host_visit_get_host (known), host))
        {
          skerry_host_visit_add_attempt (known);
          return known;
        }
      if (weakest == NULL || is_less_telling (known, weakest))
        {
          weakest = known;
          weakest_position = i;
        }
    }

  g_autoptr (SkerryHostVisit) visit = skerry_host_visit_new (host, port);
  if (count == SKERRY_GUARD_MAX_VISITS)
    g_list_store_remove (self->visits, weakest_position);
  g_list_store_insert (self->visits, 0, visit);
  return visit;
}

static gboolean
has_same_port_and_host (gconstpointer a, gconstpointer b)
{
  return skerry_host_visit_get_port ((gpointer) a) == skerry_host_visit_get_port ((gpointer) b) &&
         has_same_title (a, b);
}

void
skerry_guard_restore (SkerryGuard *self, SkerryHostVisit *visit, gboolean asks)
{
  guint position;
  g_autoptr (SkerryHostVisit) listed =
      g_list_store_find_with_equal_func (self->visits, visit, has_same_port_and_host, &position)
          ? g_list_model_get_item (G_LIST_MODEL (self->visits), position)
          : NULL;

  if (listed == NULL && g_list_model_get_n_items (G_LIST_MODEL (self->visits)) < SKERRY_GUARD_MAX_VISITS)
    g_list_store_insert (self->visits, asks ? 0 : g_list_model_get_n_items (G_LIST_MODEL (self->visits)), visit);
  if (asks && judge (self, visit) == SKERRY_VERDICT_WAITING)
    add_ask (self, listed ?: visit);
}

static void
skerry_guard_finalize (GObject *object)
{
  SkerryGuard *self = SKERRY_GUARD (object);

  g_object_unref (self->own_rules);
  g_object_unref (self->shared_rules);
  g_object_unref (self->package_sources);
  g_clear_object (&self->tokens);
  g_object_unref (self->visits);
  g_object_unref (self->asks);
  g_hash_table_unref (self->once);
  g_ptr_array_unref (self->deferred);
  G_OBJECT_CLASS (skerry_guard_parent_class)->finalize (object);
}

static void
skerry_guard_class_init (SkerryGuardClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_guard_finalize;
  changed_signal = g_signal_new ("changed", SKERRY_TYPE_GUARD, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  judged_signal = g_signal_new ("judged", SKERRY_TYPE_GUARD, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 3,
                                G_TYPE_STRING, SKERRY_TYPE_HOST_VISIT, SKERRY_TYPE_VERDICT);
  allowed_once_signal = g_signal_new ("allowed-once", SKERRY_TYPE_GUARD, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                      G_TYPE_NONE, 1, SKERRY_TYPE_HOST_VISIT);
  sources_wanted_signal =
      g_signal_new ("sources-wanted", SKERRY_TYPE_GUARD, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
skerry_guard_init (SkerryGuard *self)
{
  self->visits = g_list_store_new (SKERRY_TYPE_HOST_VISIT);
  self->asks = g_list_store_new (SKERRY_TYPE_HOST_VISIT);
  self->once = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  self->patience_ms = DEFAULT_PATIENCE_MS;
  self->deferred = g_ptr_array_new_with_free_func (g_object_unref);
}

static SkerryHostRules *
follow (SkerryGuard *self, SkerryHostRules *rules)
{
  g_signal_connect_object (rules, "items-changed", G_CALLBACK (rules_changed_cb), self, G_CONNECT_SWAPPED);
  return rules;
}

SkerryGuard *
skerry_guard_new (SkerryHostRules *own_rules, SkerryHostRules *shared_rules)
{
  SkerryGuard *self = g_object_new (SKERRY_TYPE_GUARD, NULL);

  self->own_rules = follow (self, g_object_ref (own_rules));
  self->shared_rules = follow (self, g_object_ref (shared_rules));
  self->package_sources = follow (self, skerry_host_rules_new (NULL, NULL, NULL));
  return self;
}

void
skerry_guard_set_package_sources (SkerryGuard *self, const char *const *patterns)
{
  g_auto (GStrv) old = skerry_host_rules_dup_allowed (self->package_sources);

  for (char **pattern = old; *pattern != NULL; pattern++)
    if (patterns == NULL || !g_strv_contains (patterns, *pattern))
      skerry_host_rules_remove (self->package_sources, *pattern);
  skerry_host_rules_load (self->package_sources, patterns, TRUE);

  g_autoptr (GPtrArray) deferred = self->deferred;

  self->deferred = g_ptr_array_new_with_free_func (g_object_unref);
  self->sources_unknown = FALSE;
  for (guint i = 0; i < deferred->len; i++)
    admit (self, deferred->pdata[i]);
}

void
skerry_guard_set_tokens (SkerryGuard *self, SkerryTokens *tokens)
{
  if (self->tokens == tokens)
    return;
  if (self->tokens != NULL)
    g_signal_handlers_disconnect_by_data (self->tokens, self);
  if (tokens != NULL)
    g_signal_connect_object (tokens, "changed", G_CALLBACK (rules_changed_cb), self, G_CONNECT_SWAPPED);
  g_set_object (&self->tokens, tokens);
  rules_changed_cb (self);
}

SkerryTokens *
skerry_guard_get_tokens (SkerryGuard *self)
{
  return self->tokens;
}

void
skerry_guard_defer_package_sources (SkerryGuard *self)
{
  self->sources_unknown = TRUE;
}

SkerryHostRules *
skerry_guard_get_own_rules (SkerryGuard *self)
{
  return self->own_rules;
}

SkerryHostRules *
skerry_guard_get_shared_rules (SkerryGuard *self)
{
  return self->shared_rules;
}

GListModel *
skerry_guard_get_package_sources (SkerryGuard *self)
{
  return G_LIST_MODEL (self->package_sources);
}

GListModel *
skerry_guard_get_visits (SkerryGuard *self)
{
  return G_LIST_MODEL (self->visits);
}

void
skerry_guard_clear_visits (SkerryGuard *self)
{
  g_list_store_remove_all (self->visits);
}

GListModel *
skerry_guard_get_asks (SkerryGuard *self)
{
  return G_LIST_MODEL (self->asks);
}

SkerryHostVisit *
skerry_guard_dup_ask (SkerryGuard *self, const char *title)
{
  for (guint i = 0; i < g_list_model_get_n_items (G_LIST_MODEL (self->asks)); i++)
    {
      g_autoptr (SkerryHostVisit) visit = g_list_model_get_item (G_LIST_MODEL (self->asks), i);

      if (g_str_equal (skerry_host_visit_get_title (visit), title))
        return g_steal_pointer (&visit);
    }
  return NULL;
}

void
skerry_guard_set_patience (SkerryGuard *self, guint milliseconds)
{
  self->patience_ms = milliseconds;
}
