#include "gateway/budget/skerry-usage-reader.h"

#include <string.h>

#include "gateway/budget/skerry-json-scanner.h"

/* No request is this large, and sums of such figures cannot overflow. */
#define MAX_FIGURE 1e12
#define DATA_FIELD "data:"
#define DONE "[DONE]"
#define SEARCH_FEE 0.01
#define GEMINI_SEARCH_FEE 0.035

/* The figures as a format gives them. Which of them overlap depends on the format. */
typedef enum
{
  INPUT,
  OUTPUT,
  TOTAL,
  CACHE_READ,
  CACHE_WRITE,
  LONG_CACHE_WRITE,
  REASONING,
  TOOL_INPUT,
  SEARCHES,
  COST,
  UPSTREAM_COST,
  N_FIGURES
} Figure;

/* Paths from the object that has the usage. */
static const struct
{
  const char *path;
  Figure figure;
} figure_paths[] = {
  /* Anthropic, and OpenAI's responses */
  { "inputtokens", INPUT },
  { "outputtokens", OUTPUT },
  { "cachereadinputtokens", CACHE_READ },
  { "cachecreationinputtokens", CACHE_WRITE },
  { "cachecreation/ephemeral1hinputtokens", LONG_CACHE_WRITE },
  { "outputtokensdetails/thinkingtokens", REASONING },
  { "servertooluse/websearchrequests", SEARCHES },
  { "inputtokensdetails/cachedtokens", CACHE_READ },
  { "inputtokensdetails/cachewritetokens", CACHE_WRITE },
  { "outputtokensdetails/reasoningtokens", REASONING },
  /* OpenAI's chat */
  { "prompttokens", INPUT },
  { "completiontokens", OUTPUT },
  { "totaltokens", TOTAL },
  { "prompttokensdetails/cachedtokens", CACHE_READ },
  { "prompttokensdetails/cachewritetokens", CACHE_WRITE },
  { "completiontokensdetails/reasoningtokens", REASONING },
  /* DeepSeek, Moonshot, Alibaba and OpenRouter */
  { "promptcachehittokens", CACHE_READ },
  { "cachedtokens", CACHE_READ },
  { "prompttokensdetails/cachecreationinputtokens", CACHE_WRITE },
  { "cost", COST },
  { "costdetails/upstreaminferencecost", UPSTREAM_COST },
  /* Gemini */
  { "prompttokencount", INPUT },
  { "candidatestokencount", OUTPUT },
  { "totaltokencount", TOTAL },
  { "cachedcontenttokencount", CACHE_READ },
  { "thoughtstokencount", REASONING },
  { "tooluseprompttokencount", TOOL_INPUT },
};
static const char *const usage_paths[] = { "/usage/", "/usagemetadata/", "/xgroq/usage/", "/choices/#/usage/" };
static const char *const text_paths[] = { "/choices/", "/delta", "/content", "/candidates/", "/output/" };
static const char *const stop_paths[] = {
  "/choices/#/finishreason", "/delta/stopreason", "/candidates/#/finishreason", "/promptfeedback/blockreason", NULL,
};
static const char *const last_events[] = {
  "message_stop", "response.completed", "response.failed", "response.incomplete", NULL,
};

/* The catalogue has no prices for OpenAI's own tools. Each is the dearest of its kind. */
static const struct
{
  const char *type;
  double dollars;
} tool_fees[] = {
  { "web_search_call", 0.025 },
  { "file_search_call", 0.0025 },
  { "code_interpreter_call", 0.03 },
  { "image_generation_call", 0.25 },
};

typedef enum
{
  UNDECIDED,
  DOCUMENT,
  EVENT_FIELD, /* In a line of an event stream, before its colon. */
  EVENT_DATA,
  EVENT_OTHER,
} Framing;

struct _SkerryUsageReader
{
  SkerryModelApi api;
  SkerryJsonScanner *scanner;

  Framing framing;
  gboolean after_return;
  gsize matched;      /* Of DATA_FIELD, in this line. */
  gsize done_matched; /* Of DONE, in this line's data; more than its length once that is something else. */

  SkerryReplyState state;
  gboolean is_last_event;
  gboolean has_error;
  gboolean has_whole_error;
  gboolean has_output_count;
  gboolean has_cost;
  gboolean has_own_key;
  double figures[N_FIGURES];
  double iterations[N_FIGURES]; /* Their sums. */
  double fees;
  double document_fees;
  gint64 text_size;
  char model[SKERRY_SCANNED_TEXT + 1];
  char mode[32];
  char error[1024];
};

static const char *
skip_prefix (const char *path, const char *prefix)
{
  gsize length = strlen (prefix);

  return strncmp (path, prefix, length) == 0 ? path + length : NULL;
}

static const char *
skip_any_prefix (const char *path, const char *const *prefixes, gsize count)
{
  const char *rest = NULL;

  for (gsize i = 0; i < count && rest == NULL; i++)
    rest = skip_prefix (path, prefixes[i]);
  return rest;
}

/* Every format gives running totals, so the latest counts. Some servers fill what they do not know with 0. */
static void
take_figure (SkerryUsageReader *self, const char *path, const char *text, gboolean is_opening)
{
  const char *in_iteration = skip_prefix (path, "iterations/#/");
  double number = g_ascii_strtod (text, NULL);

  if (!(number >= 0))
    return;
  number = MIN (number, MAX_FIGURE);
  for (guint i = 0; i < G_N_ELEMENTS (figure_paths); i++)
    if (g_str_equal (in_iteration ?: path, figure_paths[i].path))
      {
        Figure figure = figure_paths[i].figure;

        if (in_iteration != NULL)
          self->iterations[figure] = MIN (self->iterations[figure] + number, MAX_FIGURE);
        else if (number > 0)
          self->figures[figure] = number;
        self->has_cost |= figure == COST;
        self->has_output_count |= (figure == OUTPUT || figure == TOTAL) && !is_opening;
      }
}

static void
take_usage (SkerryUsageReader *self, const SkerryScanned *value, const char *path, gboolean is_opening)
{
  if (value->kind == SKERRY_SCANNED_NUMBER)
    take_figure (self, path, value->text, is_opening);
  else if (value->kind == SKERRY_SCANNED_ARRAY && g_str_equal (path, "iterations"))
    memset (self->iterations, 0, sizeof self->iterations);
  else if (g_str_equal (path, "isbyok"))
    self->has_own_key = value->kind == SKERRY_SCANNED_TRUE;
  else if (g_str_equal (path, "speed") ||
           (g_str_equal (path, "servicetier") && self->api != SKERRY_MODEL_API_ANTHROPIC))
    g_strlcpy (self->mode, value->text, sizeof self->mode);
}

static void
take_fee (SkerryUsageReader *self, const char *path, const char *text)
{
  if (g_str_equal (path, "/candidates/#/groundingmetadata/websearchqueries/#"))
    self->document_fees += GEMINI_SEARCH_FEE;
  else if (g_str_equal (path, "/output/#/type"))
    for (guint i = 0; i < G_N_ELEMENTS (tool_fees); i++)
      self->document_fees += g_str_equal (text, tool_fees[i].type) ? tool_fees[i].dollars : 0;
  /* Later events repeat what earlier ones listed. */
  self->fees = MAX (self->fees, self->document_fees);
}

static void
take_string (SkerryUsageReader *self, const SkerryScanned *value, const char *path, gboolean is_wrapped)
{
  take_fee (self, path, value->text);
  if (value->text[0] == '\0')
    return;

  if (g_strv_contains (stop_paths, path))
    self->state = MAX (self->state, SKERRY_REPLY_STOPPED);
  else if (g_str_equal (path, "/model") || g_str_equal (path, "/modelversion"))
    g_strlcpy (self->model, value->text, sizeof self->model);
  else if (g_str_equal (path, "/servicetier"))
    g_strlcpy (self->mode, value->text, sizeof self->mode);
  else if (!is_wrapped && skip_any_prefix (path, text_paths, G_N_ELEMENTS (text_paths)) != NULL &&
           !g_str_has_suffix (value->name, "signature") && !g_str_equal (value->name, "type") &&
           !g_str_equal (value->name, "role"))
    self->text_size += (gint64) (value->end - value->start) - 2;
}

/* The members of an error event in OpenAI's responses may come before the type that shows it to be one. */
static void
take_error_member (SkerryUsageReader *self, const SkerryScanned *value, const char *path)
{
  if (value->text[0] == '\0' || self->has_whole_error ||
      (!g_str_has_prefix (path, "/error") && !g_str_equal (path, "/code") && !g_str_equal (path, "/message")))
    return;

  gsize length = strlen (self->error);

  g_snprintf (self->error + length, sizeof self->error - length, "%s=%s\n", value->name, value->text);
}

static void
take_value (const SkerryScanned *value, gpointer user_data)
{
  SkerryUsageReader *self = user_data;
  const char *outer = skip_prefix (value->path, "/#") ?: value->path;
  /* Anthropic's first event, and those of OpenAI's responses, wrap what would be the whole reply. */
  gboolean is_opening = g_str_has_prefix (outer, "/message/");
  gboolean is_wrapped = is_opening || g_str_has_prefix (outer, "/response/");
  const char *path = is_wrapped ? strchr (outer + 1, '/') : outer;
  const char *in_usage = skip_any_prefix (path, usage_paths, G_N_ELEMENTS (usage_paths));

  take_error_member (self, value, path);
  if (value->kind == SKERRY_SCANNED_END)
    {
      gboolean is_last = value->depth == 0 && (self->framing == DOCUMENT || self->is_last_event);

      self->state = is_last ? SKERRY_REPLY_FINISHED : self->state;
      self->has_whole_error |= self->has_error && outer[0] == '\0';
    }
  else if (outer[0] == '\0')
    self->document_fees = 0;
  else if (in_usage != NULL)
    take_usage (self, value, in_usage, is_opening);
  else if (g_str_equal (path, "/error"))
    self->has_error |= value->kind == SKERRY_SCANNED_OBJECT || value->text[0] != '\0';
  else if (g_str_equal (outer, "/type"))
    {
      self->has_error |= g_str_equal (value->text, "error");
      /* The usage may follow in the same event, so this takes effect at its end. */
      self->is_last_event = g_strv_contains (last_events, value->text);
    }
  else if (value->kind == SKERRY_SCANNED_STRING)
    take_string (self, value, path, is_wrapped);
}

SkerryUsageReader *
skerry_usage_reader_new (SkerryModelApi api)
{
  SkerryUsageReader *self = g_new0 (SkerryUsageReader, 1);

  self->api = api;
  self->scanner = skerry_json_scanner_new (take_value, self);
  return self;
}

void
skerry_usage_reader_free (SkerryUsageReader *self)
{
  skerry_json_scanner_free (self->scanner);
  g_free (self);
}

static void
begin_document (SkerryUsageReader *self)
{
  skerry_json_scanner_reset (self->scanner);
  self->is_last_event = FALSE;
  if (!self->has_error)
    self->error[0] = '\0';
}

static void
take_data (SkerryUsageReader *self, const guint8 *data, gsize length)
{
  for (gsize i = 0; i < length && self->done_matched < strlen (DONE); i++)
    if (data[i] != ' ' || self->done_matched > 0)
      {
        self->done_matched = (char) data[i] == DONE[self->done_matched] ? self->done_matched + 1 : G_MAXSIZE;
        if (self->done_matched == strlen (DONE))
          self->state = SKERRY_REPLY_FINISHED;
      }
  skerry_json_scanner_feed (self->scanner, data, length);
}

static void
end_line (SkerryUsageReader *self)
{
  gboolean is_blank = self->framing == EVENT_FIELD && self->matched == 0;

  /* An event's data may take several lines, and some servers leave out the blank line between events. */
  if (self->framing == EVENT_DATA)
    skerry_json_scanner_feed (self->scanner, (const guint8 *) "\n", 1);
  if (is_blank || skerry_json_scanner_get_state (self->scanner) != SKERRY_SCAN_UNFINISHED)
    begin_document (self);
  self->framing = EVENT_FIELD;
  self->matched = self->done_matched = 0;
}

/* Takes at least one byte, and tells how many. */
static gsize
take_events (SkerryUsageReader *self, const guint8 *data, gsize length)
{
  gboolean ends_pair = self->after_return && data[0] == '\n';
  gsize count = 0;

  self->after_return = data[0] == '\r';
  while (count < length && data[count] != '\n' && data[count] != '\r' && (self->framing != EVENT_FIELD || count == 0))
    count++;

  if (count == 0 && !ends_pair)
    end_line (self);
  else if (count > 0 && self->framing == EVENT_DATA)
    take_data (self, data, count);
  else if (count > 0 && self->framing == EVENT_FIELD && (char) data[0] != DATA_FIELD[self->matched++])
    self->framing = EVENT_OTHER;
  else if (self->framing == EVENT_FIELD && self->matched == strlen (DATA_FIELD))
    self->framing = EVENT_DATA;
  return MAX (count, 1);
}

void
skerry_usage_reader_feed (SkerryUsageReader *self, const guint8 *data, gsize length)
{
  while (length > 0)
    {
      gsize taken = length;

      /* Servers label their replies carelessly. What is passed over is white space, or a byte order mark. */
      if (self->framing == UNDECIDED && g_ascii_isgraph (data[0]))
        self->framing = data[0] == '{' || data[0] == '[' ? DOCUMENT : EVENT_FIELD;

      if (self->framing == UNDECIDED)
        taken = 1;
      else if (self->framing == DOCUMENT)
        skerry_json_scanner_feed (self->scanner, data, length);
      else
        taken = take_events (self, data, length);
      data += taken;
      length -= taken;
    }
}

void
skerry_usage_reader_end (SkerryUsageReader *self)
{
  if (self->state == SKERRY_REPLY_STOPPED)
    self->state = SKERRY_REPLY_FINISHED;
  self->has_whole_error = self->has_error;
}

/* Its input leaves out the cache. Its figures leave out compaction, which only the list of iterations has. */
static SkerryTokenCounts
count_anthropic (const gint64 *figures, const double *iterations)
{
  gint64 output = MAX (figures[OUTPUT], (gint64) iterations[OUTPUT]);
  gint64 reasoning = MIN (figures[REASONING], output);

  return (SkerryTokenCounts){
    .input = MAX (figures[INPUT], (gint64) iterations[INPUT]),
    .cache_read = MAX (figures[CACHE_READ], (gint64) iterations[CACHE_READ]),
    .cache_write = MAX (figures[CACHE_WRITE], (gint64) iterations[CACHE_WRITE]),
    .output = output - reasoning,
    .reasoning = reasoning,
  };
}

/* In the other formats the input includes the cache. OpenAI's output includes reasoning and Gemini's does not. Some
 * servers with OpenAI's format leave it out too, which their total shows. */
static SkerryTokenCounts
count_others (const gint64 *figures, gboolean is_gemini)
{
  gint64 input = figures[INPUT] + figures[TOOL_INPUT];
  gint64 output = MAX (figures[OUTPUT] + (is_gemini ? figures[REASONING] : 0), figures[TOTAL] - input);
  gint64 reasoning = MIN (figures[REASONING], output);
  gint64 cache_read = MIN (figures[CACHE_READ], input);
  gint64 cache_write = MIN (figures[CACHE_WRITE], input - cache_read);

  return (SkerryTokenCounts){ input - cache_read - cache_write, cache_read, cache_write, output - reasoning,
                              reasoning };
}

SkerryReplyFacts
skerry_usage_reader_get_facts (SkerryUsageReader *self)
{
  gint64 figures[N_FIGURES];

  for (Figure figure = 0; figure < N_FIGURES; figure++)
    figures[figure] = (gint64) self->figures[figure];

  SkerryTokenCounts tokens = self->api == SKERRY_MODEL_API_ANTHROPIC
                                 ? count_anthropic (figures, self->iterations)
                                 : count_others (figures, self->api == SKERRY_MODEL_API_GEMINI);
  gboolean has_input = tokens.input + tokens.cache_read + tokens.cache_write > 0;
  /* Text that cost nothing is a sign of figures that were never filled in. */
  gboolean has_output = self->has_output_count && (tokens.output + tokens.reasoning > 0 || self->text_size == 0);

  return (SkerryReplyFacts){
    .state = self->state,
    .is_event_stream = self->framing >= EVENT_FIELD,
    .has_error = self->has_error,
    .has_input_count = has_input,
    .has_last_count =
        self->state == SKERRY_REPLY_FINISHED && has_input && (has_output || self->api == SKERRY_MODEL_API_EMBEDDINGS),
    .tokens = tokens,
    .long_cache_write = MIN (figures[LONG_CACHE_WRITE], tokens.cache_write),
    /* With the user's own key at the model's vendor, OpenRouter's cost is only its fee. */
    .cost = self->has_cost ? self->figures[COST] + (self->has_own_key ? self->figures[UPSTREAM_COST] : 0) : -1,
    .fees = self->fees + (double) figures[SEARCHES] * SEARCH_FEE,
    .text_size = self->text_size,
    .model = self->model,
    .mode = self->mode,
    .error = self->has_whole_error ? self->error : NULL,
  };
}
