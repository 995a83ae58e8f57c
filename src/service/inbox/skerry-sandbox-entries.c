#include "config.h"

#include "service/inbox/skerry-sandbox-entries.h"

#include <glib/gi18n.h>

#include "base/skerry-values.h"
#include "sandboxes/setup/skerry-setup.h"
#include "service/alerts/skerry-budget-alerts.h"

#define MAX_LOG_LINE 300

static gboolean
is_running (SkerrySandbox *sandbox)
{
  return skerry_sandbox_get_status (sandbox) == SKERRY_STATUS_RUNNING;
}

/* NULL unless its agent can say what it is doing. */
static SkerryChatState *
get_state (SkerrySandbox *sandbox)
{
  SkerryAgent *agent = skerry_sandbox_get_agent (sandbox);

  return agent != NULL && is_running (sandbox) && skerry_agent_get_ready (agent) ? skerry_agent_get_state (agent)
                                                                                 : NULL;
}

/* @record may be NULL. */
static void
describe_turn (SkerryInboxEntry *entry, const SkerryTurnRecord *record)
{
  if (record == NULL)
    return;
  skerry_take_string (&entry->session_id, g_strdup (record->session_id));
  skerry_take_string (&entry->topic, g_strdup (record->session_title));
  skerry_take_string (&entry->words, g_strdup (record->words));
  entry->duration = MAX (entry->duration, 0) + skerry_turn_record_get_duration (record);
  entry->n_turns++;
  skerry_usage_add (&entry->usage, &record->usage);
  /* Turns that overlapped have the same changes. */
  if (record->n_files > 0 && record->changes_checkpoint != entry->checkpoint)
    {
      entry->n_files += record->n_files;
      entry->n_checkpoints++;
      entry->checkpoint = record->changes_checkpoint;
    }
}

static char *
dup_questions (SkerryChatRequest *request)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < request->questions->len; i++)
    {
      const SkerryChatQuestion *question = &g_array_index (request->questions, SkerryChatQuestion, i);

      g_string_append_printf (text, "%s%s", i > 0 ? "\n" : "", question->text ?: question->header ?: "");
    }
  return g_string_free (text, FALSE);
}

static void
add_requests (SkerrySandbox *sandbox, SkerryChatState *state, GPtrArray *entries)
{
  GListModel *requests = skerry_chat_state_get_requests (state);

  for (guint i = 0; i < g_list_model_get_n_items (requests); i++)
    {
      SkerryChatRequest *request = g_list_model_get_item (requests, i);
      SkerryChatSession *session = skerry_chat_state_find_root (state, request->session_id);
      SkerryInboxKind kind = request->permission != NULL ? SKERRY_INBOX_PERMISSION : SKERRY_INBOX_QUESTION;
      SkerryInboxEntry *entry = skerry_inbox_entries_add (entries, SKERRY_INBOX_NEEDS_YOU, kind,
                                                          skerry_sandbox_get_id (sandbox), request->id, NULL);

      entry->request = request;
      entry->subject = g_strdup (request->id);
      entry->is_asked = TRUE;
      if (session != NULL)
        {
          entry->session_id = g_strdup (skerry_chat_session_get_id (session));
          entry->topic = g_strdup (skerry_chat_session_get_title (session));
          describe_turn (entry, skerry_turn_log_find_open (skerry_sandbox_get_turn_log (sandbox), entry->session_id));
        }
      if (kind == SKERRY_INBOX_PERMISSION)
        {
          entry->title = g_strdup_printf (_ ("Needs your permission: %s"), skerry_chat_request_get_title (request));
          entry->text = g_strjoinv ("\n", request->patterns);
        }
      else
        {
          entry->title = g_strdup (ngettext ("Has a question", "Has questions", request->questions->len));
          entry->text = dup_questions (request);
        }
    }
}

static char *
dup_activity (SkerrySandbox *sandbox, SkerryChatSession *session)
{
  SkerryWait waiting = skerry_sandbox_get_waiting (sandbox);

  if (!is_running (sandbox))
    return g_strdup (skerry_sandbox_get_status_label (sandbox));
  if (session == NULL)
    return g_strdup (_ ("Waiting for the agent"));
  if (skerry_chat_session_get_wait (session).reason != SKERRY_WAIT_NONE)
    waiting = skerry_chat_session_get_wait (session).reason;
  else if (waiting != SKERRY_WAIT_BUDGET && waiting != SKERRY_WAIT_HOST)
    return g_strdup (_ ("Working"));
  return g_strdup (skerry_wait_get_label (waiting));
}

static void
add_open_turn (SkerrySandbox *sandbox, const SkerryTurnRecord *record, GPtrArray *entries)
{
  SkerryChatState *state = get_state (sandbox);
  SkerryChatSession *session = state != NULL ? skerry_chat_state_find_session (state, record->session_id) : NULL;
  const char *repeat = session != NULL ? skerry_chat_session_get_repeat (session) : NULL;
  g_autofree char *started = g_strdup_printf ("%" G_GINT64_FORMAT, record->started);

  /* Its request stands for it. */
  if (session != NULL && skerry_chat_state_is_waiting (state, session))
    return;

  SkerryInboxEntry *entry =
      skerry_inbox_entries_add (entries, repeat != NULL ? SKERRY_INBOX_NEEDS_YOU : SKERRY_INBOX_WORKING,
                                repeat != NULL ? SKERRY_INBOX_STUCK : SKERRY_INBOX_TURN,
                                skerry_sandbox_get_id (sandbox), record->session_id, started, NULL);

  describe_turn (entry, record);
  if (repeat != NULL)
    {
      entry->title = g_strdup (_ ("May be stuck"));
      entry->text = g_strdup (repeat);
      entry->is_asked = TRUE;
      return;
    }
  entry->time = record->started;
  entry->title = dup_activity (sandbox, session);
  if (session != NULL && skerry_chat_session_get_wait (session).reason != SKERRY_WAIT_NONE)
    entry->text = skerry_chat_wait_describe (skerry_chat_session_get_wait (session));
}

/* A session's unread turns make one entry, which has failed if any of them has. */
static void
add_unread_turns (SkerrySandbox *sandbox, const GPtrArray *unread, GPtrArray *entries)
{
  const SkerryTurnRecord *last = unread->pdata[unread->len - 1];
  const SkerryTurnRecord *failed = NULL;
  g_autofree char *started = g_strdup_printf ("%" G_GINT64_FORMAT, last->started);

  for (guint i = 0; i < unread->len; i++)
    if (((const SkerryTurnRecord *) unread->pdata[i])->outcome == SKERRY_TURN_FAILED)
      failed = unread->pdata[i];

  SkerryInboxEntry *entry =
      skerry_inbox_entries_add (entries, failed != NULL ? SKERRY_INBOX_FAILED : SKERRY_INBOX_FINISHED,
                                SKERRY_INBOX_TURN, skerry_sandbox_get_id (sandbox), last->session_id, started, NULL);

  for (guint i = 0; i < unread->len; i++)
    describe_turn (entry, unread->pdata[i]);
  entry->time = last->ended;
  entry->is_aborted = failed == NULL && last->outcome == SKERRY_TURN_ABORTED;
  entry->text = g_strdup ((failed ?: last)->reason);
  if (failed != NULL)
    entry->title = g_strdup (failed == last ? C_ ("turn", "Failed") : _ ("An earlier turn failed"));
  else
    entry->title = g_strdup (entry->is_aborted ? C_ ("turn", "Aborted") : C_ ("turn", "Finished"));
}

static void
add_turns (SkerrySandbox *sandbox, GPtrArray *entries)
{
  g_autoptr (GPtrArray) current = skerry_turn_log_dup_current (skerry_sandbox_get_turn_log (sandbox));
  g_autoptr (GPtrArray) unread = g_ptr_array_new ();

  for (guint i = 0; i < current->len; i++)
    {
      SkerryTurnRecord *record = current->pdata[i];
      const SkerryTurnRecord *next = i + 1 < current->len ? current->pdata[i + 1] : NULL;

      if (record->outcome == SKERRY_TURN_OPEN)
        add_open_turn (sandbox, record, entries);
      else if (record->unread)
        g_ptr_array_add (unread, record);
      if (unread->len > 0 && (next == NULL || !g_str_equal (next->session_id, record->session_id)))
        {
          add_unread_turns (sandbox, unread, entries);
          g_ptr_array_set_size (unread, 0);
        }
    }
}

static gboolean
has_subject (gconstpointer data, gconstpointer key)
{
  const SkerryInboxEntry *entry = data;

  return entry->kind == SKERRY_INBOX_BUDGET && g_str_equal (entry->subject, key);
}

static void
add_budget (SkerrySandbox *sandbox, GPtrArray *entries)
{
  SkerryBudget *budget = skerry_sandbox_get_budget (sandbox);

  if (!skerry_budget_get_waiting (budget))
    return;

  SkerryGauge gauge = skerry_budget_get_nearest (budget);
  g_autofree char *key = skerry_budget_alerts_dup_key (skerry_spender_of (budget), &gauge);
  g_autofree char *amounts = skerry_gauge_describe (&gauge);

  /* Sandboxes that wait for the limit of all together have one question. */
  if (g_ptr_array_find_with_equal_func (entries, key, has_subject, NULL))
    return;

  SkerryInboxEntry *entry = skerry_inbox_entries_add (entries, SKERRY_INBOX_NEEDS_YOU, SKERRY_INBOX_BUDGET, key, NULL);

  entry->subject = g_steal_pointer (&key);
  entry->place = gauge.is_total ? g_strdup (_ ("All sandboxes")) : NULL;
  entry->title = g_strdup (_ ("Today’s budget is used up"));
  entry->text = g_strdup_printf ("%s. %s", amounts, _ ("The work has paused, and nothing is lost."));
  entry->offer = skerry_dup_add_label (skerry_spender_of (budget), &gauge);
  entry->is_asked = TRUE;
}

guint
skerry_inbox_entries_add_hosts (GPtrArray *entries, const char *owner, SkerryGuard *guard)
{
  guint first = entries->len;

  for (guint i = 0; guard != NULL && i < g_list_model_get_n_items (skerry_guard_get_asks (guard)); i++)
    {
      g_autoptr (SkerryHostVisit) visit = g_list_model_get_item (skerry_guard_get_asks (guard), i);
      const char *host = skerry_host_visit_get_title (visit);
      SkerryInboxEntry *entry =
          skerry_inbox_entries_add (entries, SKERRY_INBOX_NEEDS_YOU, SKERRY_INBOX_HOST, owner, host, NULL);

      entry->subject = g_strdup (host);
      entry->title = g_strdup_printf (_ ("Wants to reach %s"), host);
      entry->text = g_strdup (_ ("An allowed host can be sent your code."));
      entry->is_asked = TRUE;
    }
  return first;
}

SkerryInboxEntry *
skerry_inbox_entries_add_files (GPtrArray *entries, const char *journal_id, guint n_waiting)
{
  if (n_waiting == 0)
    return NULL;

  SkerryInboxEntry *entry =
      skerry_inbox_entries_add (entries, SKERRY_INBOX_NEEDS_YOU, SKERRY_INBOX_FILES, journal_id, NULL);

  entry->subject = g_strdup (journal_id);
  entry->title = g_strdup_printf (ngettext ("%u file waits for you", "%u files wait for you", n_waiting), n_waiting);
  entry->is_asked = TRUE;
  return entry;
}

static void
add_files (SkerrySandbox *sandbox, GPtrArray *entries)
{
  SkerryWorkspace *workspace = skerry_sandbox_get_workspace (sandbox);
  guint held = skerry_workspace_get_waiting (workspace, SKERRY_WAITING_HELD);
  guint conflicts = skerry_workspace_get_waiting (workspace, SKERRY_WAITING_CONFLICT);
  SkerryInboxEntry *entry = skerry_inbox_entries_add_files (entries, skerry_sandbox_get_id (sandbox), held + conflicts);

  if (entry == NULL)
    return;
  if (conflicts == 0)
    entry->text = g_strdup (
        _ ("Files that your computer may run by itself, such as git hooks, need your yes to enter your project."));
  else if (held == 0)
    entry->text =
        g_strdup (_ ("Where you and the sandbox changed the same file, your version stays until you choose."));
  else
    entry->text =
        g_strdup (_ ("Some are conflicts with your edits, and some stay out of your project until you accept them."));
}

static void
add_problem (SkerrySandbox *sandbox, const char *problem, GPtrArray *entries)
{
  if (problem == NULL)
    return;

  SkerryInboxEntry *entry = skerry_inbox_entries_add (entries, SKERRY_INBOX_NEEDS_YOU, SKERRY_INBOX_PROBLEM,
                                                      skerry_sandbox_get_id (sandbox), problem, NULL);

  entry->title = g_strdup (_ ("Has a problem"));
  entry->text = g_strdup (problem);
}

static char *
dup_last_line (SkerryScriptLog *log)
{
  g_autofree char *end = g_strchomp (skerry_script_log_dup_end (log, MAX_LOG_LINE));
  const char *line = strrchr (end, '\n');

  return *end != '\0' ? g_strdup (line != NULL ? line + 1 : end) : NULL;
}

static void
add_script (SkerrySandbox *sandbox, SkerryScriptKind kind, GPtrArray *entries)
{
  SkerryScript *script = skerry_setup_get_script (skerry_setup_get (sandbox), kind);
  SkerryScriptState state = skerry_script_get_state (script);
  const SkerryScriptRun *run = skerry_script_get_run (script);

  if (state != SKERRY_SCRIPT_FAILED && state != SKERRY_SCRIPT_RUNNING)
    return;

  g_autofree char *started = g_strdup_printf ("%" G_GINT64_FORMAT, run->started);
  SkerryInboxSection failed = kind == SKERRY_SCRIPT_SETUP ? SKERRY_INBOX_NEEDS_YOU : SKERRY_INBOX_FAILED;
  SkerryInboxEntry *entry =
      skerry_inbox_entries_add (entries, state == SKERRY_SCRIPT_RUNNING ? SKERRY_INBOX_WORKING : failed,
                                kind == SKERRY_SCRIPT_SETUP ? SKERRY_INBOX_SETUP : SKERRY_INBOX_CHECK,
                                skerry_sandbox_get_id (sandbox), started, NULL);

  entry->topic = *run->command != '\0' ? skerry_chat_clip (run->command, MAX_LOG_LINE) : NULL;
  entry->title = g_strdup (skerry_script_state_get_label (state, kind));
  entry->text = g_strdup (run->problem);
  entry->words = dup_last_line (run->log);
  entry->time = state == SKERRY_SCRIPT_RUNNING ? run->started : run->ended;
  if (run->started != 0)
    entry->duration = MAX ((state == SKERRY_SCRIPT_RUNNING ? g_get_real_time () : run->ended) - run->started, 0);
}

void
skerry_sandbox_add_entries (SkerrySandbox *sandbox, gboolean has_disk_pause, GPtrArray *entries)
{
  SkerryAgent *agent = skerry_sandbox_get_agent (sandbox);
  guint first =
      skerry_inbox_entries_add_hosts (entries, skerry_sandbox_get_id (sandbox), skerry_sandbox_get_guard (sandbox));

  if (get_state (sandbox) != NULL)
    add_requests (sandbox, get_state (sandbox), entries);
  add_budget (sandbox, entries);
  add_files (sandbox, entries);
  if (!has_disk_pause)
    add_problem (sandbox, skerry_sandbox_get_problem (sandbox), entries);
  if (agent != NULL && is_running (sandbox))
    add_problem (sandbox, skerry_agent_get_problem (agent), entries);
  for (SkerryScriptKind kind = 0; kind < SKERRY_N_SCRIPTS; kind++)
    add_script (sandbox, kind, entries);
  add_turns (sandbox, entries);

  for (guint i = first; i < entries->len; i++)
    {
      SkerryInboxEntry *entry = entries->pdata[i];

      entry->sandbox_id = g_strdup (skerry_sandbox_get_id (sandbox));
      entry->place = entry->place ?: g_strdup (skerry_sandbox_get_name (sandbox));
    }
}

gboolean
skerry_sandbox_knows_entries (SkerrySandbox *sandbox)
{
  SkerryAgent *agent = skerry_sandbox_get_agent (sandbox);
  g_autoptr (GPtrArray) current = skerry_turn_log_dup_current (skerry_sandbox_get_turn_log (sandbox));

  for (guint i = 0; i < current->len; i++)
    if (((SkerryTurnRecord *) current->pdata[i])->needs_count)
      return FALSE;
  if (skerry_sandbox_get_connecting (sandbox))
    return FALSE;
  if (!is_running (sandbox) || skerry_sandbox_get_foreign (sandbox))
    return TRUE;
  return agent != NULL ? skerry_agent_get_ready (agent) || skerry_agent_get_problem (agent) != NULL
                       : skerry_sandbox_get_problem (sandbox) != NULL;
}
