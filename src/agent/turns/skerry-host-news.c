#include "agent/turns/skerry-host-news.h"

#include "base/skerry-json.h"
#include "gateway/guard/skerry-host-pattern.h"
#include "store/skerry-sandbox-kinds.h"

/* As many as the guard remembers hosts. */
#define MAX_REFUSALS SKERRY_GUARD_MAX_VISITS
/* Each note costs a request to the model, and a program can try any number of hosts. */
#define MAX_EXPLAINED 10
#define SAVE_MS 200

typedef struct
{
  char *session_id;
  char *host; /* In its one spelling, which has no room for quotes or spaces. */
  guint16 port;
  char *address;       /* The private one that it led to, or NULL. */
  gboolean was_upload; /* To a host that is allowed for downloads. */
} Refusal;

struct _SkerryHostNews
{
  GObject parent_instance;

  SkerryStore *store;
  char *sandbox_id;
  SkerryGuard *guard;
  SkerryTeller *teller;
  SkerryAgent *agent;
  GPtrArray *refusals;
  guint explained; /* Since the agent was last idle. */
  guint pause;     /* Keeps a flood of refusals from keeping the disk busy. */
  gboolean outdated;
};

G_DEFINE_FINAL_TYPE (SkerryHostNews, skerry_host_news, G_TYPE_OBJECT)

static void
refusal_free (gpointer data)
{
  Refusal *refusal = data;

  g_free (refusal->session_id);
  g_free (refusal->host);
  g_free (refusal->address);
  g_free (refusal);
}

static Refusal *
add_refusal (SkerryHostNews *self, const char *session_id, const char *host, guint16 port, const char *address)
{
  Refusal *refusal = g_new (Refusal, 1);

  *refusal = (Refusal){ g_strdup (session_id), g_strdup (host), port, g_strdup (address) };
  if (self->refusals->len == MAX_REFUSALS)
    g_ptr_array_remove_index (self->refusals, 0);
  g_ptr_array_add (self->refusals, refusal);
  return refusal;
}

static void
save (SkerryHostNews *self)
{
  JsonArray *list = json_array_new ();
  g_autoptr (JsonObject) record = skerry_json_new ("refusals", skerry_json_array (list), NULL);

  for (guint i = 0; i < self->refusals->len; i++)
    {
      const Refusal *refusal = self->refusals->pdata[i];

      json_array_add_object_element (list, skerry_json_new ("session", skerry_json_string (refusal->session_id), "host",
                                                            skerry_json_string (refusal->host), "port",
                                                            skerry_json_int (refusal->port), "address",
                                                            skerry_json_string (refusal->address), "upload",
                                                            skerry_json_boolean (refusal->was_upload), NULL));
    }
  self->outdated = FALSE;
  skerry_store_put_async (self->store, SKERRY_REFUSALS_KIND, self->sandbox_id, self->refusals->len > 0 ? record : NULL,
                          NULL, NULL);
}

static void
pause_ended_cb (gpointer data)
{
  SkerryHostNews *self = data;

  self->pause = 0;
  /* The sandbox may have been deleted meanwhile. */
  if (self->outdated && skerry_store_contains (self->store, SKERRY_RECORD_KIND, self->sandbox_id))
    save (self);
}

static void
save_soon (SkerryHostNews *self)
{
  self->outdated = TRUE;
  if (self->pause != 0)
    return;
  save (self);
  self->pause = g_timeout_add_once (SAVE_MS, pause_ended_cb, self);
}

static char *
dup_title (const Refusal *refusal)
{
  return skerry_host_format (refusal->host, refusal->port == SKERRY_HTTP_PORT || refusal->port == SKERRY_HTTPS_PORT
                                                ? 0
                                                : refusal->port);
}

static gboolean
is_known (SkerryHostNews *self, const char *session_id, SkerryHostVisit *visit)
{
  for (guint i = 0; i < self->refusals->len; i++)
    {
      const Refusal *refusal = self->refusals->pdata[i];

      if (refusal->port == skerry_host_visit_get_port (visit) &&
          g_str_equal (refusal->host, skerry_host_visit_get_host (visit)) &&
          g_str_equal (refusal->session_id, session_id))
        return TRUE;
    }
  return FALSE;
}

/* For the model, so not translated. NULL for a verdict that is no refusal of the host. */
static const char *
explain (SkerryVerdict verdict)
{
  if (verdict == SKERRY_VERDICT_UNANSWERED)
    return "The user has been asked and has not answered. You will be told if they allow it.";
  if (verdict == SKERRY_VERDICT_DENIED)
    return "The user has denied it. Do not look for another way to reach it.";
  if (verdict == SKERRY_VERDICT_PRIVATE)
    return "It is a private address, which the user can allow in Skerry's Network tab.";
  if (verdict == SKERRY_VERDICT_UPLOAD_REFUSED)
    return "It is allowed for downloads only, and the request was not one.";
  return NULL;
}

/* An agent reaches for these on its own account as it starts, which is no news for the model. Package managers print
 * the gateway's reason themselves. */
static gboolean
is_package_source (SkerryHostNews *self, SkerryHostVisit *visit)
{
  return skerry_host_rules_match (SKERRY_HOST_RULES (skerry_guard_get_package_sources (self->guard)),
                                  skerry_host_visit_get_host (visit), skerry_host_visit_get_port (visit)) != NULL;
}

static void
judged_cb (SkerryHostNews *self, const char *sandbox_id, SkerryHostVisit *visit, SkerryVerdict verdict)
{
  /* Refusals and notes are stored, which a secret must not be. */
  if (explain (verdict) == NULL || self->agent == NULL || skerry_host_visit_has_secret (visit))
    return;

  g_autoptr (GPtrArray) sessions = skerry_chat_state_dup_all_sessions (skerry_agent_get_state (self->agent));
  g_autofree char *address = verdict == SKERRY_VERDICT_PRIVATE
                                 ? skerry_host_parse (skerry_host_visit_get_pattern (visit), &(guint16){ 0 })
                                 : NULL;
  g_autofree char *note =
      g_strdup_printf ("The network guard refused a connection from the sandbox to the host named \"%s\". %s",
                       skerry_host_visit_get_title (visit), explain (verdict));
  gboolean is_new = FALSE;

  for (guint i = 0; i < sessions->len; i++)
    {
      const char *id = skerry_chat_session_get_id (sessions->pdata[i]);

      if (!skerry_chat_session_get_in_turn (sessions->pdata[i]) || is_known (self, id, visit))
        continue;

      Refusal *refusal =
          add_refusal (self, id, skerry_host_visit_get_host (visit), skerry_host_visit_get_port (visit), address);

      refusal->was_upload = verdict == SKERRY_VERDICT_UPLOAD_REFUSED;
      is_new = TRUE;
      if (self->explained < MAX_EXPLAINED && (refusal->was_upload || !is_package_source (self, visit)))
        skerry_teller_tell (self->teller, id, note);
    }
  self->explained += is_new;
  if (is_new)
    save_soon (self);
}

static gboolean
is_allowed_by_rule (SkerryHostNews *self, const Refusal *refusal)
{
  SkerryHostRule *rule = skerry_guard_match (self->guard, refusal->host, refusal->port);
  g_autoptr (GInetAddress) address =
      refusal->address != NULL ? g_inet_address_new_from_string (refusal->address) : NULL;
  g_autoptr (SkerryHostVisit) visit = refusal->was_upload ? skerry_host_visit_new (refusal->host, refusal->port) : NULL;

  if (visit != NULL)
    return skerry_guard_allows_uploads (self->guard, visit);
  return (rule != NULL ? skerry_host_rule_get_allow (rule)
                       : skerry_guard_has_token (self->guard, refusal->host, refusal->port)) &&
         (address == NULL || skerry_guard_allows_address (self->guard, address, refusal->port));
}

/* @once is the title of a host that has just been allowed for a minute, or NULL. */
static void
tell_allowed (SkerryHostNews *self, const char *once)
{
  guint count = self->refusals->len;

  for (guint i = 0; i < self->refusals->len;)
    {
      const Refusal *refusal = self->refusals->pdata[i];
      g_autofree char *title = dup_title (refusal);
      gboolean is_once = g_strcmp0 (title, once) == 0;

      if (!is_once && !is_allowed_by_rule (self, refusal))
        {
          i++;
          continue;
        }

      g_autofree char *note =
          g_strdup_printf ("The user has now allowed the host named \"%s\"%s. If you still need it, try again.", title,
                           is_once ? ", for one minute from its first use" : "");

      skerry_teller_tell (self->teller, refusal->session_id, note);
      g_ptr_array_remove_index (self->refusals, i);
    }
  if (self->refusals->len != count)
    save (self);
}

static void
rules_changed_cb (SkerryHostNews *self)
{
  tell_allowed (self, NULL);
}

static void
allowed_once_cb (SkerryHostNews *self, SkerryHostVisit *visit)
{
  tell_allowed (self, skerry_host_visit_get_title (visit));
}

static void
busy_changed_cb (SkerryHostNews *self)
{
  self->explained = 0;
}

void
skerry_host_news_set_agent (SkerryHostNews *self, SkerryAgent *agent)
{
  g_set_object (&self->agent, agent);
  g_signal_connect_object (agent, "notify::busy", G_CALLBACK (busy_changed_cb), self, G_CONNECT_SWAPPED);
}

static void
skerry_host_news_finalize (GObject *object)
{
  SkerryHostNews *self = SKERRY_HOST_NEWS (object);

  g_clear_handle_id (&self->pause, g_source_remove);
  g_ptr_array_unref (self->refusals);
  g_clear_object (&self->agent);
  g_object_unref (self->teller);
  g_object_unref (self->guard);
  g_object_unref (self->store);
  g_free (self->sandbox_id);
  G_OBJECT_CLASS (skerry_host_news_parent_class)->finalize (object);
}

static void
skerry_host_news_class_init (SkerryHostNewsClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_host_news_finalize;
}

static void
skerry_host_news_init (SkerryHostNews *self)
{
  self->refusals = g_ptr_array_new_with_free_func (refusal_free);
}

SkerryHostNews *
skerry_host_news_new (SkerryStore *store, const char *sandbox_id, SkerryGuard *guard, SkerryTeller *teller)
{
  SkerryHostNews *self = g_object_new (SKERRY_TYPE_HOST_NEWS, NULL);
  g_autoptr (JsonObject) record = skerry_store_dup (store, SKERRY_REFUSALS_KIND, sandbox_id);
  JsonArray *list = skerry_json_get_array (record, "refusals");

  self->store = g_object_ref (store);
  self->sandbox_id = g_strdup (sandbox_id);
  self->guard = g_object_ref (guard);
  self->teller = g_object_ref (teller);
  for (guint i = 0; i < skerry_json_length (list); i++)
    {
      JsonObject *each = skerry_json_object_at (list, i);
      const char *session_id = skerry_json_get_string (each, "session");
      const char *host = skerry_json_get_string (each, "host");

      if (session_id == NULL || host == NULL)
        continue;

      Refusal *refusal = add_refusal (self, session_id, host, (guint16) skerry_json_get_int (each, "port", 0),
                                      skerry_json_get_string (each, "address"));

      refusal->was_upload = skerry_json_get_boolean (each, "upload", FALSE);
    }
  g_signal_connect_object (guard, "judged", G_CALLBACK (judged_cb), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (guard, "changed", G_CALLBACK (rules_changed_cb), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (guard, "allowed-once", G_CALLBACK (allowed_once_cb), self, G_CONNECT_SWAPPED);
  /* A rule for all sandboxes may have been added while this one had no guard. */
  tell_allowed (self, NULL);
  return self;
}
