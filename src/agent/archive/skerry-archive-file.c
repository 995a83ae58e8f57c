#include "config.h"

#include "agent/archive/skerry-archive-file.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <sqlite3.h>

#include "agent/archive/skerry-message-json.h"
#include "base/skerry-error.h"
#include "base/skerry-json.h"

#define VERSION 1
#define BUSY_MS 5000
/* A message's key is its time, times this, and a count. The index gives matches in the order of their keys, so the
 * newest come first without being sorted. */
#define KEYS_PER_MS 65536
#define MAX_TIME (G_MAXINT64 / KEYS_PER_MS - 1)
/* What a row costs beside its text, so that a flood of empty ones counts too. */
#define ROW_SIZE "256"
/* The time that SQLite takes for an excerpt grows with the square of the matches, so a longer text is cut here. */
#define MAX_SNIPPET_SOURCE "4000"
/* Characters before and after the match in such an excerpt. */
#define EXCERPT_BEFORE 30
#define EXCERPT_AFTER 80

#define FORGET_WORDS                                                                                        \
  "INSERT INTO search (search, rowid, words, session) VALUES ('delete', old.key, old.words, old.session); " \
  "UPDATE sessions SET size = size - old.size WHERE key = old.session; "
#define INDEX_WORDS                                                                       \
  "INSERT INTO search (rowid, words, session) VALUES (new.key, new.words, new.session); " \
  "UPDATE sessions SET size = size + new.size WHERE key = new.session; "
#define SESSION_KEY "(SELECT key FROM sessions WHERE sandbox = ?1 AND id = ?2)"

/* The session is indexed as a word, so that a search within one never meets the others' matches. */
static const char schema[] =
    "PRAGMA auto_vacuum = FULL; BEGIN; "
    "CREATE TABLE sessions (key INTEGER PRIMARY KEY, sandbox TEXT NOT NULL, id TEXT NOT NULL, "
    "size INTEGER NOT NULL DEFAULT " ROW_SIZE ", body TEXT NOT NULL, UNIQUE (sandbox, id)); "
    "CREATE TABLE messages (key INTEGER PRIMARY KEY, session INTEGER NOT NULL, id TEXT NOT NULL, "
    "created INTEGER NOT NULL, size INTEGER NOT NULL, is_prompt INTEGER NOT NULL, words TEXT NOT NULL, "
    "body TEXT NOT NULL, UNIQUE (session, id)); "
    "CREATE INDEX messages_in_order ON messages (session, created, id); "
    "CREATE INDEX prompts ON messages (key, session) WHERE is_prompt; "
    "CREATE VIRTUAL TABLE search USING fts5 (words, session, content = messages, content_rowid = key, "
    "prefix = '1 2 3', tokenize = 'unicode61 remove_diacritics 2'); "
    "CREATE TRIGGER message_added AFTER INSERT ON messages BEGIN " INDEX_WORDS "END; "
    "CREATE TRIGGER message_changed AFTER UPDATE ON messages BEGIN " FORGET_WORDS INDEX_WORDS "END; "
    "CREATE TRIGGER message_removed AFTER DELETE ON messages BEGIN " FORGET_WORDS "END; "
    "CREATE TRIGGER session_removed AFTER DELETE ON sessions BEGIN DELETE FROM messages WHERE session = old.key; END; "
    "PRAGMA user_version = " G_STRINGIFY (VERSION) "; COMMIT";

struct _SkerryArchiveFile
{
  char *path;
  sqlite3 *sqlite;
  gboolean damaged;
  int n_losses; /* Atomic. */
};

typedef void (*RowFunc) (sqlite3_stmt *row, gpointer data);

static gboolean
check (SkerryArchiveFile *self, int status, GError **error)
{
  if (status == SQLITE_OK || status == SQLITE_DONE)
    return TRUE;
  self->damaged |= status == SQLITE_CORRUPT || status == SQLITE_NOTADB;
  return skerry_fail (error, SKERRY_ERROR_FAILED, _ ("Cannot use the stored chats in %s: %s"), self->path,
                      sqlite3_errstr (status));
}

/* Runs one statement. @types has an "s" or an "i" for each of its parameters, which are strings and gint64. */
static gboolean
query (SkerryArchiveFile *self, GError **error, RowFunc on_row, gpointer data, const char *sql, const char *types, ...)
{
  sqlite3_stmt *statement = NULL;
  int status = sqlite3_prepare_v2 (self->sqlite, sql, -1, &statement, NULL);
  va_list values;

  va_start (values, types);
  for (int i = 0; status == SQLITE_OK && types[i] != '\0'; i++)
    status = types[i] == 's' ? sqlite3_bind_text (statement, i + 1, va_arg (values, const char *), -1, SQLITE_STATIC)
                             : sqlite3_bind_int64 (statement, i + 1, va_arg (values, gint64));
  va_end (values);

  if (status == SQLITE_OK)
    while ((status = sqlite3_step (statement)) == SQLITE_ROW)
      if (on_row != NULL)
        on_row (statement, data);
  sqlite3_finalize (statement);
  return check (self, status, error);
}

static gboolean
execute (SkerryArchiveFile *self, const char *sql, GError **error)
{
  return check (self, sqlite3_exec (self->sqlite, sql, NULL, NULL, NULL), error);
}

static const char *
get_text (sqlite3_stmt *row, int column)
{
  return (const char *) sqlite3_column_text (row, column) ?: "";
}

static void
read_number (sqlite3_stmt *row, gpointer number)
{
  *(gint64 *) number = sqlite3_column_int64 (row, 0);
}

static void
read_string (sqlite3_stmt *row, gpointer results)
{
  json_array_add_string_element (results, get_text (row, 0));
}

static void
read_object (sqlite3_stmt *row, gpointer results)
{
  JsonObject *object = skerry_json_parse_object (get_text (row, 0), -1, NULL);

  if (object != NULL)
    json_array_add_object_element (results, object);
}

static void
close_file (SkerryArchiveFile *self)
{
  g_clear_pointer (&self->sqlite, sqlite3_close);
}

static gboolean
open_file (SkerryArchiveFile *self, GError **error)
{
  gint64 version = 0;

  if (!check (self, sqlite3_open (self->path, &self->sqlite), error))
    return FALSE;
  sqlite3_busy_timeout (self->sqlite, BUSY_MS);
  if (!query (self, error, read_number, &version, "PRAGMA user_version", ""))
    return FALSE;
  if (version > VERSION)
    return skerry_fail (error, SKERRY_ERROR_FAILED, _ ("The stored chats in %s are from a newer Skerry"), self->path);
  if (version == 0 && !execute (self, schema, error))
    return FALSE;
  /* What a power cut loses is read from the agent again. */
  return execute (self, "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON", error);
}

static void
set_aside (SkerryArchiveFile *self)
{
  g_autofree char *aside = g_strdup_printf ("%s.damaged-%" G_GINT64_FORMAT, self->path, g_get_real_time ());

  close_file (self);
  self->damaged = FALSE;
  if (g_rename (self->path, aside) != 0)
    return;
  g_atomic_int_inc (&self->n_losses);
  g_message ("The stored chats were damaged, and are now in %s", aside);
}

int
skerry_archive_file_count_losses (SkerryArchiveFile *self)
{
  return g_atomic_int_get (&self->n_losses);
}

static gboolean
transact (SkerryArchiveFile *self, SkerryArchiveFunc func, const SkerryArchiveCall *call, JsonArray *results,
          GError **error)
{
  if (self->sqlite == NULL && !open_file (self, error))
    {
      close_file (self);
      return FALSE;
    }
  if (execute (self, "BEGIN", error) && func (self, call, results, error) && execute (self, "COMMIT", error))
    return TRUE;
  sqlite3_exec (self->sqlite, "ROLLBACK", NULL, NULL, NULL);
  return FALSE;
}

gboolean
skerry_archive_file_run (SkerryArchiveFile *self, SkerryArchiveFunc func, const SkerryArchiveCall *call,
                         JsonArray *results, GError **error)
{
  gboolean done = transact (self, func, call, results, error);

  /* The log has old versions of the pages, and can be emptied only between transactions. */
  if (done && func == skerry_archive_file_scrub)
    done = execute (self, "PRAGMA wal_checkpoint (TRUNCATE)", error);
  if (self->damaged)
    set_aside (self);
  return done;
}

SkerryArchiveFile *
skerry_archive_file_new (const char *path)
{
  SkerryArchiveFile *self = g_new0 (SkerryArchiveFile, 1);

  self->path = g_strdup (path);
  return self;
}

void
skerry_archive_file_free (SkerryArchiveFile *self)
{
  close_file (self);
  g_free (self->path);
  g_free (self);
}

static gboolean
save_message (SkerryArchiveFile *self, gint64 session, JsonObject *message, GError **error)
{
  g_autofree char *body = skerry_json_print (message);
  g_autofree char *words =
      g_strdelimit (skerry_message_json_dup_words (message), SKERRY_MATCH_START SKERRY_MATCH_END, ' ');
  gint64 created = skerry_message_json_get_created (message);

  return query (
      self, error, NULL, NULL,
      "INSERT INTO messages SELECT coalesce (max (key) + 1, ?1), ?2, ?3, ?4, ?5 + " ROW_SIZE ", ?6, ?7, ?8 "
      "FROM messages WHERE key >= ?1 AND key < ?1 + " G_STRINGIFY (
          KEYS_PER_MS) " "
                       "ON CONFLICT (session, id) DO UPDATE SET created = ?4, size = excluded.size, is_prompt = ?6, "
                       "words = ?7, body = ?8 WHERE body != ?8",
      "iisiiiss", (gint64) CLAMP (created, 0, MAX_TIME) * KEYS_PER_MS, session, skerry_message_json_get_id (message),
      created, (gint64) (strlen (body) + strlen (words)), (gint64) (skerry_message_json_get_prompt (message) != NULL),
      words, body);
}

static gboolean
check_room (SkerryArchiveFile *self, const SkerryArchiveCall *call, GError **error)
{
  g_autofree char *room = g_format_size (call->room);
  gint64 size = 0;

  if (!query (self, error, read_number, &size, "SELECT sum (size) FROM sessions WHERE sandbox = ?1", "s",
              call->sandbox_id))
    return FALSE;
  return (guint64) size <= call->room ||
         skerry_fail (error, SKERRY_ERROR_TOO_LARGE,
                      _ ("Skerry stores %s of a sandbox’s chats at most. Delete old sessions to make room."), room);
}

gboolean
skerry_archive_file_save (SkerryArchiveFile *self, const SkerryArchiveCall *call, JsonArray *results, GError **error)
{
  g_autofree char *body = skerry_json_print (call->session);
  g_autoptr (JsonNode) ids = skerry_json_array (json_array_new ());
  gint64 key = 0;

  if (!query (self, error, read_number, &key,
              "INSERT INTO sessions (sandbox, id, body) VALUES (?1, ?2, ?3) "
              "ON CONFLICT (sandbox, id) DO UPDATE SET body = ?3 RETURNING key",
              "sss", call->sandbox_id, call->session_id, body))
    return FALSE;
  for (guint i = 0; i < skerry_json_length (call->messages); i++)
    {
      JsonObject *message = skerry_json_object_at (call->messages, i);

      json_array_add_string_element (json_node_get_array (ids), skerry_message_json_get_id (message));
      if (!save_message (self, key, message, error))
        return FALSE;
    }

  g_autofree char *kept = json_to_string (ids, FALSE);

  return query (self, error, NULL, NULL,
                "DELETE FROM messages WHERE session = ?1 AND created > ?2 AND created < ?3 "
                "AND id NOT IN (SELECT value FROM json_each (?4))",
                "iiis", key, call->after, call->before, kept) &&
         check_room (self, call, error);
}

gboolean
skerry_archive_file_remove (SkerryArchiveFile *self, const SkerryArchiveCall *call, JsonArray *results, GError **error)
{
  return query (self, error, NULL, NULL, "DELETE FROM sessions WHERE sandbox = ?1 AND (?2 IS NULL OR id = ?2)", "ss",
                call->sandbox_id, call->session_id);
}

/* The index keeps the words of a removed message until its parts are merged. */
gboolean
skerry_archive_file_scrub (SkerryArchiveFile *self, const SkerryArchiveCall *call, JsonArray *results, GError **error)
{
  return execute (self, "INSERT INTO search (search) VALUES ('optimize')", error);
}

gboolean
skerry_archive_file_list_sandboxes (SkerryArchiveFile *self, const SkerryArchiveCall *call, JsonArray *results,
                                    GError **error)
{
  return query (self, error, read_string, results, "SELECT DISTINCT sandbox FROM sessions", "");
}

gboolean
skerry_archive_file_list_sessions (SkerryArchiveFile *self, const SkerryArchiveCall *call, JsonArray *results,
                                   GError **error)
{
  return query (self, error, read_object, results, "SELECT body FROM sessions WHERE sandbox = ?1", "s",
                call->sandbox_id);
}

gboolean
skerry_archive_file_read_page (SkerryArchiveFile *self, const SkerryArchiveCall *call, JsonArray *results,
                               GError **error)
{
  return query (self, error, read_object, results,
                "SELECT body FROM messages WHERE session = " SESSION_KEY " AND (created, id) < (?3, ?4) "
                "ORDER BY created DESC, id DESC LIMIT " G_STRINGIFY (SKERRY_ARCHIVE_PAGE),
                "ssis", call->sandbox_id, call->session_id, call->before, call->text);
}

static void
read_prompt (sqlite3_stmt *row, gpointer results)
{
  g_autoptr (JsonObject) message = skerry_json_parse_object (get_text (row, 0), -1, NULL);
  const char *prompt = skerry_message_json_get_prompt (message);

  if (prompt != NULL)
    json_array_add_string_element (results, prompt);
}

gboolean
skerry_archive_file_list_prompts (SkerryArchiveFile *self, const SkerryArchiveCall *call, JsonArray *results,
                                  GError **error)
{
  return query (self, error, read_prompt, results,
                "SELECT body FROM messages INDEXED BY prompts WHERE is_prompt "
                "AND session IN (SELECT key FROM sessions WHERE sandbox = ?1) ORDER BY key DESC LIMIT ?2",
                "si", call->sandbox_id, (gint64) call->limit);
}

/* Passes over letters and digits if @letters, and else over all other characters. */
static const char *
skip_run (const char *text, gboolean letters)
{
  while (*text != '\0' && !g_unichar_isalnum (g_utf8_get_char (text)) == !letters)
    text = g_utf8_next_char (text);
  return text;
}

/* Each word becomes a quoted phrase that may begin a longer word, so nothing typed is an operator. What stands between
 * quotation marks is one phrase. */
static void
append_terms (GString *expression, const char *typed)
{
  g_autoptr (GString) plain = g_string_new (typed);

  g_string_replace (plain, "“", "\"", 0);
  g_string_replace (plain, "”", "\"", 0);

  g_auto (GStrv) stretches = g_strsplit (plain->str, "\"", -1);

  for (guint i = 0; stretches[i] != NULL; i++)
    {
      g_auto (GStrv) phrases = g_strsplit_set (stretches[i], i % 2 == 0 ? " \t\r\n" : "", -1);

      for (char **phrase = phrases; *phrase != NULL; phrase++)
        {
          g_autofree char *term = g_strdup_printf ("words : \"%s\" *", *phrase);

          if (*skip_run (*phrase, FALSE) != '\0' && strstr (expression->str, term) == NULL)
            g_string_append_printf (expression, "%s%s", expression->len > 0 ? " AND " : "", term);
        }
    }
}

/* What surrounds the first word of @typed, or the start of @text if that word is spelt with other accents there. */
static char *
cut_excerpt (const char *text, const char *typed)
{
  const char *word = skip_run (typed, FALSE);
  g_autofree char *pattern =
      g_strdup_printf ("(?<![\\p{L}\\p{N}])%.*s[\\p{L}\\p{N}]{0,40}", (int) (skip_run (word, TRUE) - word), word);
  g_autoptr (GRegex) regex = g_regex_new (pattern, G_REGEX_CASELESS, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  int start = 0;
  int end = 0;

  if (regex != NULL && g_regex_match (regex, text, 0, &match))
    g_match_info_fetch_pos (match, 0, &start, &end);

  const char *from = text + start;
  const char *to = text + end;

  for (int i = 0; i < EXCERPT_BEFORE && from > text; i++)
    from = g_utf8_prev_char (from);
  for (int i = 0; i < EXCERPT_AFTER && *to != '\0'; i++)
    to = g_utf8_next_char (to);
  return g_strdup_printf ("%s%.*s" SKERRY_MATCH_START "%.*s" SKERRY_MATCH_END "%.*s%s", from > text ? "…" : "",
                          (int) (text + start - from), from, end - start, text + start, (int) (to - text - end),
                          text + end, *to != '\0' ? "…" : "");
}

typedef struct
{
  const char *typed;
  JsonArray *results;
} Search;

static void
read_match (sqlite3_stmt *row, gpointer data)
{
  Search *search = data;
  JsonArray *results = search->results;
  g_autofree char *text = g_utf8_make_valid (get_text (row, 7), -1);
  g_autofree char *excerpt = sqlite3_column_int (row, 8) ? cut_excerpt (text, search->typed) : g_steal_pointer (&text);

  json_array_add_object_element (results, skerry_json_new ("key", skerry_json_int (sqlite3_column_int64 (row, 0)),
                                                           "sandboxId", skerry_json_string (get_text (row, 1)),
                                                           "sessionId", skerry_json_string (get_text (row, 2)), "title",
                                                           skerry_json_string (get_text (row, 3)), "messageId",
                                                           skerry_json_string (get_text (row, 4)), "created",
                                                           skerry_json_int (sqlite3_column_int64 (row, 5)), "fromUser",
                                                           skerry_json_boolean (sqlite3_column_int (row, 6)), "excerpt",
                                                           skerry_json_string (excerpt), NULL));
}

gboolean
skerry_archive_file_search (SkerryArchiveFile *self, const SkerryArchiveCall *call, JsonArray *results, GError **error)
{
  g_autoptr (GString) expression = g_string_new (NULL);
  gint64 session = 0;

  append_terms (expression, call->text);
  if (expression->len == 0)
    return TRUE;
  if (call->session_id != NULL)
    {
      if (!query (self, error, read_number, &session, "SELECT " SESSION_KEY, "ss", call->sandbox_id, call->session_id))
        return FALSE;
      g_string_append_printf (expression, " AND session : %" G_GINT64_FORMAT, session);
    }
  return query (self, error, read_match, &(Search){ call->text, results },
                "SELECT search.rowid, sandbox, sessions.id, json_extract (sessions.body, '$.title'), messages.id, "
                "created, is_prompt, CASE WHEN length (messages.words) > " MAX_SNIPPET_SOURCE " THEN messages.words "
                "ELSE snippet (search, 0, '" SKERRY_MATCH_START "', '" SKERRY_MATCH_END "', '…', 16) END, "
                "length (messages.words) > " MAX_SNIPPET_SOURCE " "
                "FROM search CROSS JOIN messages ON messages.key = search.rowid "
                "CROSS JOIN sessions ON sessions.key = messages.session "
                "WHERE search MATCH ?1 AND search.rowid < ?2 AND (?3 IS NULL OR sandbox = ?3) "
                "ORDER BY search.rowid DESC LIMIT ?4",
                "sisi", expression->str, call->before, call->sandbox_id, (gint64) call->limit);
}
