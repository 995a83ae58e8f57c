#include "config.h"

#include "base/skerry-error.h"
#include "base/skerry-times.h"
#include "cli/io/skerry-input.h"
#include "cli/io/skerry-output.h"
#include "cli/io/skerry-questions.h"
#include "cli/io/skerry-waiting-notes.h"
#include "cli/subcommands/skerry-budget-output.h"
#include "cli/subcommands/skerry-change-output.h"
#include "cli/subcommands/skerry-subcommands.h"
#include "service/socket/skerry-line-framer.h"

typedef struct
{
  SkerryCli *cli;
  const char *route; /* The sandbox's. */
  char *session;     /* NULL until there is one. */
  char *title;
  char *model;
  GString *shown; /* Of this turn's reply. */
  gboolean waits_for_budget;
  gboolean line_open;
  gboolean taken; /* A core has taken this turn's message, so it must not be sent again. */
} Chat;

static void
close_line (Chat *chat)
{
  if (chat->line_open)
    putchar ('\n');
  chat->line_open = FALSE;
}

static void
show (Chat *chat, const char *text)
{
  if (chat->cli->json || *text == '\0')
    return;

  g_string_append (chat->shown, text);
  skerry_print (stdout, "%s", text);
  fflush (stdout);
  chat->line_open = !g_str_has_suffix (text, "\n");
}

static char *
dup_route (Chat *chat, const char *collection, const char *id, const char *suffix)
{
  g_autofree char *escaped = g_uri_escape_string (id, NULL, FALSE);

  return g_strconcat (chat->route, collection, escaped, suffix, NULL);
}

/* On a connection of its own, since the first is in the middle of the turn. Takes @body. */
static void
post_aside (const char *route, JsonObject *body)
{
  SkerryCli aside = { .no_start = TRUE };
  JsonNode *reply = skerry_cli_call (&aside, "POST", route, body);

  g_clear_pointer (&reply, json_node_unref);
  g_clear_pointer (&aside.client, skerry_api_client_free);
}

static void
print_patterns (JsonObject *event, const char *member, const char *label)
{
  g_auto (GStrv) patterns = skerry_json_dup_strv (event, member);

  for (char **pattern = patterns; *pattern != NULL; pattern++)
    {
      g_autofree char *printable = skerry_make_printable (*pattern, TRUE);

      skerry_print (stderr, "  %s%s\n", label, printable);
    }
}

static const char *
ask_for_decision (GCancellable *cancellable)
{
  while (TRUE)
    {
      /* Translators: keep the three letters. */
      g_autofree char *answer = skerry_input_ask (_ ("Allow it? [y]es, [a]lways, [n]o:"), cancellable);

      if (answer == NULL)
        return NULL;
      if (g_ascii_strcasecmp (answer, "a") == 0 || g_ascii_strcasecmp (answer, "always") == 0)
        return "always";
      if (rpmatch (answer) >= 0)
        return rpmatch (answer) == 1 ? "once" : "reject";
    }
}

static void
answer_questions (Chat *chat, const char *route, JsonArray *questions)
{
  JsonArray *answers = skerry_questions_ask (questions, chat->cli->cancellable);

  if (answers != NULL)
    post_aside (route, skerry_json_new ("answers", skerry_json_array (answers), NULL));
  else if (!g_cancellable_is_cancelled (chat->cli->cancellable))
    post_aside (route, skerry_json_new ("decision", skerry_json_string ("reject"), NULL));
}

static void
handle_request (Chat *chat, JsonObject *event)
{
  gboolean can_answer = skerry_json_get_string (event, "permission") != NULL && skerry_input_is_person ();
  g_autofree char *route = dup_route (chat, "/requests/", skerry_json_get_string (event, "requestId"), "");
  JsonArray *questions = skerry_json_get_array (event, "questions");

  close_line (chat);
  if (questions != NULL && skerry_input_is_person ())
    {
      answer_questions (chat, route, questions);
      return;
    }

  skerry_print_styled (stderr, SKERRY_STYLE_YELLOW, _ ("The agent asks: %s\n"),
                       skerry_json_get_string (event, "title"));
  print_patterns (event, "patterns", "");
  if (!can_answer)
    {
      skerry_print (stderr, _ ("Answer in the window, or with “skerry attach %s --session %s”.\n"),
                    chat->cli->arguments[0], chat->session);
      return;
    }

  print_patterns (event, "always", _ ("“always” covers: "));

  const char *decision = ask_for_decision (chat->cli->cancellable);

  if (decision != NULL)
    post_aside (route, skerry_json_new ("decision", skerry_json_string (decision), NULL));
}

/* FALSE once the user has answered elsewhere. */
static gboolean
is_paused (Chat *chat)
{
  SkerryCli aside = { .no_start = TRUE };
  g_autofree char *route = g_strconcat (chat->route, "/usage", NULL);
  g_autoptr (JsonNode) reply = skerry_cli_call (&aside, "GET", route, NULL);

  g_clear_pointer (&aside.client, skerry_api_client_free);
  return skerry_json_get_boolean (skerry_json_as_object (reply), "waiting", FALSE);
}

static void
handle_budget (Chat *chat, JsonObject *limit)
{
  gboolean of_all = skerry_json_get_boolean (limit, "all", FALSE);
  g_autofree char *offer = skerry_describe_offer (limit);

  close_line (chat);
  skerry_print_limit (limit);
  if (!skerry_input_is_person ())
    {
      skerry_print (stderr, _ ("“skerry budget %s --add” adds %s for today.\n"),
                    of_all ? "--all" : chat->cli->arguments[0], offer);
      return;
    }

  /* Translators: keep the two letters. */
  g_autofree char *question = g_strdup_printf (_ ("Add %s for today and go on? [y]es, [n]o:"), offer);
  int verdict = -1;

  while (verdict < 0)
    {
      g_autofree char *answer = skerry_input_ask (question, chat->cli->cancellable);

      verdict = answer != NULL ? rpmatch (answer) : 0;
    }
  if (g_cancellable_is_cancelled (chat->cli->cancellable) || !is_paused (chat))
    return;

  g_autofree char *route =
      g_strconcat (verdict == 1 && of_all ? "" : chat->route, verdict == 1 ? "/budget/add" : "/budget/stop", NULL);

  post_aside (route, skerry_json_new (skerry_json_get_string (limit, "unit"),
                                      verdict == 1 ? json_object_dup_member (limit, "offer") : NULL, NULL));
}

/* It may quote a command of the agent's. */
static void
print_remark (Chat *chat, JsonObject *event, const char *advice)
{
  g_autofree char *message = skerry_make_printable (skerry_json_get_string (event, "message"), TRUE);

  close_line (chat);
  skerry_print_styled (stderr, SKERRY_STYLE_YELLOW, "skerry: %s %s\n", message, advice);
}

static void
event_cb (JsonObject *event, gpointer user_data)
{
  Chat *chat = user_data;
  const char *type = skerry_json_get_string (event, "type");

  if (g_strcmp0 (type, "delta") == 0)
    show (chat, skerry_json_get_string (event, "text"));
  else if (g_strcmp0 (type, "request") == 0)
    handle_request (chat, event);
  else if (g_strcmp0 (type, "budget") == 0)
    handle_budget (chat, skerry_json_get_object (event, "limit"));
  else if (g_strcmp0 (type, "waiting") == 0)
    print_remark (chat, event, _ ("Press Ctrl+C to give up."));
  else if (g_strcmp0 (type, "repeating") == 0)
    print_remark (chat, event, _ ("Press Ctrl+C to stop it."));
  else if (g_strcmp0 (type, "session") == 0)
    {
      g_free (chat->session);
      chat->session = g_strdup (skerry_json_get_string (event, "sessionId"));
      chat->taken = TRUE;
    }
}

/* The turn goes on when another core takes over, so the rest of its reply is fetched from that one. */
static JsonNode *
resume (Chat *chat, const char *message, GError **error)
{
  g_autofree char *route = dup_route (chat, "/sessions/", chat->session, "/reply");
  JsonObject *body = skerry_json_new ("waitForBudget", skerry_json_boolean (chat->waits_for_budget), NULL);
  g_autoptr (JsonNode) reply = skerry_cli_stream (chat->cli, "GET", route, body, event_cb, chat, error);

  if (reply == NULL)
    return NULL;
  if (g_strcmp0 (skerry_json_get_string (skerry_json_as_object (reply), "message"), message) == 0)
    return g_steal_pointer (&reply);

  g_set_error_literal (error, SKERRY_API_ERROR, SKERRY_API_UNREACHABLE,
                       _ ("Skerry restarted before the agent got the message; send it again"));
  return NULL;
}

static JsonNode *
run_turn (Chat *chat, const char *message, GError **error)
{
  g_autofree char *route = g_strconcat (chat->route, "/chat", NULL);
  g_autoptr (JsonObject) body =
      skerry_json_new ("message", skerry_json_string (message), "sessionId", skerry_json_string (chat->session),
                       "title", skerry_json_string (chat->title), "model", skerry_json_string (chat->model),
                       "waitForBudget", skerry_json_boolean (chat->waits_for_budget), NULL);
  JsonNode *reply = NULL;

  chat->taken = FALSE;
  do
    reply = chat->taken ? resume (chat, message, error)
                        : skerry_cli_stream (chat->cli, "POST", route, json_object_ref (body), event_cb, chat, error);
  while (reply == NULL && skerry_cli_reconnect (chat->cli, error));
  return reply;
}

static void
abort_turn (Chat *chat)
{
  /* Hanging up first withdraws a message that still waits for its turn. */
  g_clear_pointer (&chat->cli->client, skerry_api_client_free);
  chat->cli->status = SKERRY_EXIT_INTERRUPTED;
  if (!chat->taken)
    return;

  g_autofree char *route = dup_route (chat, "/sessions/", chat->session, "/abort");

  post_aside (route, NULL);
}

static void
say (Chat *chat, const char *message)
{
  g_autoptr (GError) error = NULL;

  g_string_truncate (chat->shown, 0);
  chat->cli->status = SKERRY_EXIT_OK;

  g_autoptr (JsonNode) reply = run_turn (chat, message, &error);
  const char *text = skerry_json_get_string (skerry_json_as_object (reply), "text");

  if (text != NULL && !skerry_cli_print_json (chat->cli, reply))
    {
      gboolean continues = g_str_has_prefix (text, chat->shown->str);

      if (!continues)
        close_line (chat);
      show (chat, continues ? text + chat->shown->len : text);
    }
  close_line (chat);
  if (reply != NULL && !chat->cli->json)
    {
      skerry_print_waiting (skerry_json_as_object (reply), chat->cli->arguments[0]);
      skerry_print_limit (skerry_json_get_object (skerry_json_as_object (reply), "limit"));
    }
  if (!skerry_json_get_boolean (skerry_json_as_object (reply), "synced", TRUE))
    chat->cli->status = SKERRY_EXIT_FAILED;

  if (skerry_is_cancelled (error))
    abort_turn (chat);
  else if (error != NULL)
    skerry_cli_report (chat->cli, error);
}

static void
converse (Chat *chat)
{
  while (chat->cli->status <= SKERRY_EXIT_FAILED)
    {
      g_autofree char *message = skerry_input_ask (">", chat->cli->cancellable);

      if (message == NULL)
        return;
      if (*message != '\0')
        say (chat, message);
    }
}

static gboolean
find_latest_session (Chat *chat)
{
  g_autofree char *route = g_strconcat (chat->route, "/sessions", NULL);
  g_autoptr (JsonNode) reply = skerry_cli_call (chat->cli, "GET", route, NULL);

  chat->session = g_strdup (skerry_json_get_string (skerry_json_object_at (skerry_json_as_array (reply), 0), "id"));
  return reply != NULL;
}

static void
run_chat (Chat *chat, gboolean latest)
{
  SkerryCli *cli = chat->cli;
  g_autofree char *route = skerry_cli_dup_route (cli, cli->arguments[0], "");
  g_autofree char *message = NULL;
  g_autoptr (GError) error = NULL;

  chat->route = route;
  chat->waits_for_budget |= skerry_input_is_person ();
  if (route == NULL || (latest && !find_latest_session (chat)))
    return;

  if (cli->arguments[1] != NULL)
    message = g_strjoinv (" ", cli->arguments + 1);
  else if (!skerry_input_is_person () && (message = skerry_input_read ("-", SKERRY_LINE_MAX_LENGTH, &error)) == NULL)
    {
      skerry_cli_fail (cli, SKERRY_EXIT_USAGE, "%s", error->message);
      return;
    }

  cli->cancellable = skerry_input_catch_interrupt ();
  if (message != NULL)
    say (chat, g_strchomp (message));
  else
    converse (chat);
}

void
skerry_subcommand_chat (SkerryCli *cli)
{
  g_autoptr (GString) shown = g_string_new (NULL);
  Chat chat = { .cli = cli, .shown = shown };
  gboolean latest = FALSE;
  const GOptionEntry options[] = {
    { "continue", 'c', 0, G_OPTION_ARG_NONE, &latest, N_ ("Go on in the latest session") },
    { "session", 's', 0, G_OPTION_ARG_FILENAME, &chat.session, N_ ("Go on in this session"), N_ ("ID") },
    { "title", 0, 0, G_OPTION_ARG_FILENAME, &chat.title, N_ ("The title of the new session"), N_ ("TEXT") },
    { "model", 'm', 0, G_OPTION_ARG_FILENAME, &chat.model, N_ ("The model of the new session"), N_ ("PROVIDER/MODEL") },
    { "wait-for-budget", 0, 0, G_OPTION_ARG_NONE, &chat.waits_for_budget, N_ ("At a budget, wait rather than fail") },
    G_OPTION_ENTRY_NULL,
  };

  if (skerry_cli_parse (cli, options, NULL, 1, G_MAXUINT))
    {
      if (latest + (chat.session != NULL) + (chat.title != NULL || chat.model != NULL) > 1)
        skerry_cli_fail (cli, SKERRY_EXIT_USAGE, _ ("Give --continue, or --session, or the options for a new session"));
      else
        run_chat (&chat, latest);
    }

  g_free (chat.session);
  g_free (chat.title);
  g_free (chat.model);
}

void
skerry_subcommand_sessions (SkerryCli *cli)
{
  if (!skerry_cli_parse (cli, NULL, NULL, 0, 1))
    return;

  g_autofree char *route = skerry_cli_dup_route (cli, cli->arguments[0], "/sessions");
  g_autoptr (JsonNode) reply = route != NULL ? skerry_cli_call (cli, "GET", route, NULL) : NULL;
  JsonArray *sessions = skerry_json_as_array (reply);

  if (reply == NULL || skerry_cli_print_json (cli, reply))
    return;

  SkerryTable *table = skerry_table_new (4);

  skerry_table_add_headings (table, _ ("ID"), _ ("UPDATED"), _ ("AGENT"), _ ("TITLE"), NULL);
  for (guint i = 0; i < skerry_json_length (sessions); i++)
    {
      JsonObject *session = skerry_json_object_at (sessions, i);
      double milliseconds = skerry_json_get_double (skerry_json_get_object (session, "time"), "updated", 0);
      g_autofree char *time = skerry_format_moment ((gint64) CLAMP (milliseconds, 0, G_MAXUINT32 * 1000.0) * 1000);
      const char *activity = skerry_json_get_boolean (session, "busy", FALSE) ? _ ("working") : _ ("idle");

      skerry_table_add (table, SKERRY_STYLE_PLAIN, skerry_json_get_string (session, "id"));
      skerry_table_add (table, SKERRY_STYLE_DIM, time);
      skerry_table_add (table, SKERRY_STYLE_PLAIN,
                        skerry_describe_wait (skerry_json_get_string (session, "waitingFor")) ?: activity);
      skerry_table_add (table, SKERRY_STYLE_PLAIN, skerry_json_get_string (session, "title"));
    }
  skerry_table_print (table);
}
