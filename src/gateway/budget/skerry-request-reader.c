#include "config.h"

#include "gateway/budget/skerry-request-reader.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "gateway/budget/skerry-json-scanner.h"
#include "gateway/skerry-provider-fetch.h"

#define MAX_MODEL_LENGTH 200
#define MAX_REPLIES 1000000
#define MAX_OUTPUT 100000000
#define UNKNOWN_MODEL "?"

/* Members of which parsers take the first or the last, so that a second one would be read differently. */
static const char *const single_paths[] = {
  "/model", "/stream", "/streamoptions", "/streamoptions/includeusage", "/generationconfig", "/servicetier", "/speed",
};
static const char *const reply_count_paths[] = { "/n", "/bestof", "/generationconfig/candidatecount", NULL };
static const char *const output_limit_paths[] = {
  "/maxtokens", "/maxcompletiontokens", "/maxoutputtokens", "/npredict", "/generationconfig/maxoutputtokens", NULL,
};
static const char *const unseen_input_paths[] = { "/previousresponseid", "/conversation", "/cachedcontent", NULL };
static const char *const open_ended_paths[] = {
  "/container", "/enablesearch", "/fallbacks",        "/mcpservers",       "/models",
  "/plugins",   "/preset",       "/searchparameters", "/websearchoptions", NULL,
};
/* The reply to these says only that the work has begun. */
static const char *const background_paths[] = { "/background", "/deferred", NULL };

/* These may be at any depth. */
static const char *const unseen_input_names[] = { "fileid", "fileurl", "fileuri", "filedata", "documenturl", NULL };
static const char *const unseen_input_types[] = {
  "audio_url", "document", "file", "input_audio", "input_file", "input_video", "item_reference", "video_url", NULL,
};
static const char *const image_types[] = { "computer_screenshot", "image", "image_url", "input_image", NULL };
/* How the types of tools begin that the client runs. The provider runs any other, and bills for it. */
static const char *const client_tool_types[] = {
  "apply_patch", "bash_", "computer", "custom", "function", "local_shell", "memory_", "namespace", "text_editor_",
};

typedef struct
{
  gboolean is_present;
  SkerryScannedKind kind;
  guint64 start;
  guint64 end;
} Place;

struct _SkerryRequestReader
{
  SkerryJsonScanner *scanner;
  SkerryRequestFacts facts;
  gboolean has_model_in_path;

  guint seen_singles; /* A bit for each of single_paths. */
  char *repeated;
  char *in_background;
  gboolean has_output_limit;
  gboolean lifts_output_limit;
  gint64 n_prompts;
  gboolean item_has_id;
  gboolean item_has_content;
  Place document;
  Place stream_options;
  Place include_usage;
  gboolean has_stream_option;
};

static gboolean
is_unset (const SkerryScanned *value)
{
  return value->kind == SKERRY_SCANNED_NULL || value->kind == SKERRY_SCANNED_FALSE;
}

/* Some servers take a number in a string. */
static gint64
get_count (const SkerryScanned *value, gint64 most)
{
  char *end;
  double number = g_ascii_strtod (value->text, &end);

  if (*end != '\0' || !(number < (double) most))
    return most;
  return number > 0 ? (gint64) number : 0;
}

static gboolean
is_own_output_limit (SkerryModelApi api, const SkerryScanned *value)
{
  if (api == SKERRY_MODEL_API_GEMINI)
    return value->depth == 2 &&
           (g_str_equal (value->key, "maxOutputTokens") || g_str_equal (value->key, "max_output_tokens"));
  if (value->depth != 1)
    return FALSE;
  if (api == SKERRY_MODEL_API_RESPONSES)
    return g_str_equal (value->key, "max_output_tokens");
  return g_str_equal (value->key, "max_tokens") ||
         (api == SKERRY_MODEL_API_CHAT && g_str_equal (value->key, "max_completion_tokens"));
}

static void
take_output_limit (SkerryRequestReader *self, const SkerryScanned *value)
{
  gint64 limit = get_count (value, MAX_OUTPUT);

  self->lifts_output_limit |= limit == 0;
  self->has_output_limit |= is_own_output_limit (self->facts.api, value);
  self->facts.max_output = MAX (self->facts.max_output, limit);
}

static void
take_model (SkerryRequestReader *self, const SkerryScanned *value)
{
  if (!self->has_model_in_path && self->facts.model == NULL && g_str_equal (value->key, "model") &&
      value->kind == SKERRY_SCANNED_STRING)
    self->facts.model = g_strdup (value->text);
}

static void
take_mode (SkerryRequestReader *self, const SkerryScanned *value)
{
  static const char *const usual_modes[] = { "", "auto", "default", "standard", "standard_only", NULL };

  if (g_strv_contains (usual_modes, value->text))
    return;
  /* The catalogue has no price for a tier and a speed together. */
  self->facts.is_open_ended |= self->facts.mode != NULL;
  g_free (self->facts.mode);
  self->facts.mode = g_ascii_strdown (value->text, -1);
}

static void
note_single (SkerryRequestReader *self, const SkerryScanned *value)
{
  for (guint i = 0; i < G_N_ELEMENTS (single_paths); i++)
    if (g_str_equal (value->path, single_paths[i]))
      {
        if (self->seen_singles & (1U << i) && self->repeated == NULL)
          self->repeated = g_utf8_make_valid (value->key, -1);
        self->seen_singles |= 1U << i;
      }
}

static Place
get_place (const SkerryScanned *value)
{
  return (Place){ TRUE, value->kind, value->start, value->end };
}

/* For the members of the request, and theirs. */
static void
take_setting (SkerryRequestReader *self, const SkerryScanned *value)
{
  SkerryRequestFacts *facts = &self->facts;
  const char *path = value->path;

  note_single (self, value);
  /* Go takes some letters outside ASCII for an s or a k, so this may be any of the members below. */
  facts->is_open_ended |= value->depth == 1 && !g_str_is_ascii (value->key);
  self->has_stream_option |= g_str_has_prefix (path, "/streamoptions/");

  if (g_str_equal (path, "/model"))
    take_model (self, value);
  else if (g_str_equal (path, "/stream") && !self->has_model_in_path)
    facts->streams = value->kind == SKERRY_SCANNED_TRUE && g_str_equal (value->key, "stream");
  else if (g_str_equal (path, "/streamoptions") && g_str_equal (value->key, "stream_options"))
    self->stream_options = get_place (value);
  else if (g_str_equal (path, "/streamoptions/includeusage") && g_str_equal (value->key, "include_usage"))
    self->include_usage = get_place (value);
  else if (g_str_equal (path, "/servicetier") || g_str_equal (path, "/speed"))
    take_mode (self, value);
  else if (g_strv_contains (output_limit_paths, path))
    take_output_limit (self, value);
  else if (is_unset (value))
    return;
  else if (g_strv_contains (reply_count_paths, path))
    facts->n_replies = MAX (facts->n_replies, get_count (value, MAX_REPLIES));
  else if (g_str_equal (path, "/prompt/#"))
    self->n_prompts += value->kind != SKERRY_SCANNED_NUMBER;
  else if (g_strv_contains (unseen_input_paths, path))
    facts->has_unseen_input = TRUE;
  /* A stored prompt may bring tools. */
  else if (g_strv_contains (open_ended_paths, path) || g_str_equal (path, "/prompt/id"))
    facts->is_open_ended = facts->has_unseen_input = TRUE;
  else if (g_strv_contains (background_paths, path) && self->in_background == NULL)
    self->in_background = g_strdup (value->name);
}

static gboolean
is_client_tool_type (const char *type)
{
  for (guint i = 0; i < G_N_ELEMENTS (client_tool_types); i++)
    if (g_str_has_prefix (type, client_tool_types[i]))
      return TRUE;
  return FALSE;
}

/* @rest is the path from the list of tools. What is deeper than a tool's members is a schema. */
static void
take_tool (SkerryRequestReader *self, const SkerryScanned *value, const char *rest)
{
  SkerryRequestFacts *facts = &self->facts;

  facts->has_tools = TRUE;
  if (g_str_has_prefix (rest, "/#"))
    rest += strlen ("/#");
  if (rest[0] != '/' || strchr (rest + 1, '/') != NULL || is_unset (value))
    return;
  if (facts->api == SKERRY_MODEL_API_GEMINI)
    facts->is_open_ended |= !g_str_equal (rest, "/functiondeclarations");
  else if (g_str_equal (rest, "/type"))
    facts->is_open_ended |= !is_client_tool_type (value->text);
}

static void
take_content (SkerryRequestReader *self, const SkerryScanned *value)
{
  SkerryRequestFacts *facts = &self->facts;
  const char *text = value->text;

  if (g_str_equal (value->name, "type"))
    {
      facts->n_images += g_strv_contains (image_types, text);
      facts->has_unseen_input |= g_strv_contains (unseen_input_types, text);
      facts->is_open_ended |= g_str_has_prefix (text, "compact") && g_str_has_prefix (value->path, "/contextm");
    }
  else if (g_str_equal (value->name, "mimetype"))
    {
      facts->n_images += g_str_has_prefix (text, "image/");
      facts->has_unseen_input |= !g_str_has_prefix (text, "image/");
    }
  else if (g_str_equal (value->name, "data") || g_str_has_prefix (text, "data:"))
    facts->media_size += (gint64) (value->end - value->start);
  else if (g_strv_contains (unseen_input_names, value->name))
    facts->has_unseen_input = TRUE;
}

/* An item of OpenAI's responses that has an ID and no content stands for a stored one. */
static void
take_item (SkerryRequestReader *self, const SkerryScanned *value)
{
  static const char *const contents[] = { "arguments", "content", "encrypted_content", "input", "output", NULL };

  if (value->depth == 3 && !is_unset (value))
    {
      self->item_has_id |= g_str_equal (value->name, "id");
      self->item_has_content |= g_strv_contains (contents, value->key);
    }
  else if (value->depth == 2)
    {
      self->facts.has_unseen_input |= self->item_has_id && !self->item_has_content;
      self->item_has_id = self->item_has_content = FALSE;
    }
}

static void
take_value (const SkerryScanned *value, gpointer user_data)
{
  SkerryRequestReader *self = user_data;

  self->facts.would_fetch |= skerry_provider_would_fetch (value);
  if (self->facts.api == SKERRY_MODEL_API_RESPONSES && g_str_has_prefix (value->path, "/input/"))
    take_item (self, value);
  if (value->kind == SKERRY_SCANNED_END)
    return;
  if (value->depth == 0)
    self->document = get_place (value);
  else if (g_str_has_prefix (value->path, "/tools/"))
    take_tool (self, value, value->path + strlen ("/tools"));
  else if (g_str_has_prefix (value->path, "/input/#/tools/"))
    take_tool (self, value, value->path + strlen ("/input/#/tools"));
  else if (value->depth <= 2 && !g_str_equal (value->path, "/messages/#"))
    take_setting (self, value);
  else if (value->kind == SKERRY_SCANNED_STRING)
    take_content (self, value);

  if (g_str_equal (value->name, "ttl") && value->kind == SKERRY_SCANNED_STRING && !g_str_equal (value->text, "5m"))
    self->facts.has_long_cache = TRUE;
}

SkerryRequestReader *
skerry_request_reader_new (SkerryModelApi api, const char *model, gboolean streams)
{
  SkerryRequestReader *self = g_new0 (SkerryRequestReader, 1);

  self->scanner = skerry_json_scanner_new (take_value, self);
  self->has_model_in_path = model != NULL;
  self->facts = (SkerryRequestFacts){ .api = api, .model = g_strdup (model), .streams = streams, .n_replies = 1 };
  return self;
}

void
skerry_request_reader_free (SkerryRequestReader *self)
{
  skerry_json_scanner_free (self->scanner);
  g_free (self->facts.model);
  g_free (self->facts.mode);
  g_free (self->repeated);
  g_free (self->in_background);
  g_free (self);
}

void
skerry_request_reader_feed (SkerryRequestReader *self, const guint8 *data, gsize length)
{
  self->facts.size += (gint64) length;
  skerry_json_scanner_feed (self->scanner, data, length);
}

/* It will be shown in the window and on terminals. */
static gboolean
is_model_name (const char *name)
{
  if (name == NULL || name[0] == '\0' || strlen (name) > MAX_MODEL_LENGTH || !g_utf8_validate (name, -1, NULL))
    return FALSE;
  for (const char *letter = name; *letter != '\0'; letter = g_utf8_next_char (letter))
    if (!g_unichar_isprint (g_utf8_get_char (letter)))
      return FALSE;
  return TRUE;
}

static gboolean
is_object (SkerryRequestReader *self)
{
  return skerry_json_scanner_get_state (self->scanner) == SKERRY_SCAN_FINISHED &&
         self->document.kind == SKERRY_SCANNED_OBJECT;
}

gboolean
skerry_request_reader_end (SkerryRequestReader *self, GError **error)
{
  SkerryRequestFacts *facts = &self->facts;
  gboolean has_model = is_model_name (facts->model);

  facts->is_read = is_object (self);
  facts->n_replies = MIN (facts->n_replies * MAX (self->n_prompts, 1), MAX_REPLIES);
  if (!self->has_output_limit || self->lifts_output_limit)
    facts->max_output = 0;
  if (!has_model)
    {
      g_free (facts->model);
      facts->model = g_strdup (UNKNOWN_MODEL);
    }
  /* With OpenRouter, this searches the web. */
  facts->is_open_ended |= strstr (facts->model, ":online") != NULL;

  if (!is_object (self))
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("The request’s body is not a JSON object."));
  if (self->repeated != NULL)
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("The request has “%s” twice."), self->repeated);
  if (!has_model)
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("The request does not name a model."));
  if (self->in_background != NULL)
    return skerry_fail (error, SKERRY_ERROR_INVALID,
                        _ ("With “%s”, the provider answers before it knows the cost. Leave that out."),
                        self->in_background);
  return TRUE;
}

const SkerryRequestFacts *
skerry_request_reader_get_facts (SkerryRequestReader *self)
{
  return &self->facts;
}

static void
splice (GByteArray *body, guint64 start, guint64 end, const char *text)
{
  gsize length = strlen (text);
  gsize tail = body->len - end;

  g_byte_array_set_size (body, MAX (body->len, start + length + tail));
  memmove (body->data + start + length, body->data + end, tail);
  memcpy (body->data + start, text, length);
  g_byte_array_set_size (body, start + length + tail);
}

static gboolean
is_scalar (const Place *place)
{
  return place->kind != SKERRY_SCANNED_OBJECT && place->kind != SKERRY_SCANNED_ARRAY;
}

gboolean
skerry_request_reader_ask_for_usage (SkerryRequestReader *self, GByteArray *body)
{
  const Place *options = &self->stream_options;
  const Place *option = &self->include_usage;

  if (self->facts.api != SKERRY_MODEL_API_CHAT || !self->facts.streams || !is_object (self) || self->repeated != NULL)
    return FALSE;

  if (!options->is_present)
    splice (body, self->document.end, self->document.end, "\"stream_options\":{\"include_usage\":true},");
  else if (is_scalar (options))
    splice (body, options->start, options->end, "{\"include_usage\":true}");
  else if (options->kind == SKERRY_SCANNED_OBJECT && !option->is_present)
    splice (body, options->end, options->end,
            self->has_stream_option ? "\"include_usage\":true," : "\"include_usage\":true");
  else if (option->is_present && is_scalar (option) && option->kind != SKERRY_SCANNED_TRUE)
    splice (body, option->start, option->end, "true");
  else
    return FALSE;
  return TRUE;
}
