#include "base/skerry-json-masker.h"

#include <string.h>

#include "base/skerry-json.h"

#define MAX_DEPTH 1024
#define MAX_NAME 48
#define MAX_LITERAL 512
#define MAX_URL_PREFIX 128
#define UNICODE_ESCAPE_LENGTH 6 /* \uXXXX */
#define REPLACEMENT_CHARACTER 0xFFFD

/* An object or an array that is open. */
typedef struct
{
  SkerryJsonRole role;
  gboolean is_object;
  gboolean expects_name;
  char member[MAX_NAME];
  char type[MAX_NAME];
} Level;

typedef enum
{
  BETWEEN_VALUES,
  IN_NAME,
  IN_KEPT_STRING,
  IN_MASKED_STRING,
  IN_ADDRESS,  /* Until its start shows whether it is masked. */
  IN_DATA_URL, /* Decoded and encoded again like a masked string, but not masked. */
  IN_DOCUMENT,
  IN_PLAIN_TEXT,
} State;

struct _SkerryJsonMasker
{
  SkerrySecrets *secrets;
  SkerryJsonRule rule;
  SkerryMasker *masker;
  SkerryJsonMasker *inner; /* For strings that hold JSON; made when first needed. */

  State state;
  GArray *levels;
  GString *literal; /* A number or a word that has not ended yet. */
  GString *escape;  /* Likewise, an escape sequence. */
  gunichar high_surrogate;
  GString *decoded; /* Of the current string, what has not been passed on. */
  GString *output;
};

SkerryJsonMasker *
skerry_json_masker_new (SkerrySecrets *secrets, SkerryJsonRule rule)
{
  g_return_val_if_fail (secrets != NULL, NULL);

  SkerryJsonMasker *self = g_new (SkerryJsonMasker, 1);

  *self = (SkerryJsonMasker){
    .secrets = skerry_secrets_ref (secrets),
    .rule = rule,
    .masker = skerry_masker_new (secrets),
    .levels = g_array_new (FALSE, FALSE, sizeof (Level)),
    .literal = g_string_new (NULL),
    .escape = g_string_new (NULL),
    .decoded = g_string_new (NULL),
    .output = g_string_new (NULL),
  };
  return self;
}

void
skerry_json_masker_free (SkerryJsonMasker *self)
{
  g_clear_pointer (&self->inner, skerry_json_masker_free);
  skerry_masker_free (self->masker);
  skerry_secrets_unref (self->secrets);
  g_array_unref (self->levels);
  g_string_free (self->literal, TRUE);
  g_string_free (self->escape, TRUE);
  g_string_free (self->decoded, TRUE);
  g_string_free (self->output, TRUE);
  g_free (self);
}

/* NULL outside the document. */
static Level *
get_level (SkerryJsonMasker *self)
{
  return self->levels->len > 0 ? &g_array_index (self->levels, Level, self->levels->len - 1) : NULL;
}

/* The role of the value that begins now. */
static SkerryJsonRole
get_role (SkerryJsonMasker *self)
{
  const Level *level = get_level (self);

  if (level == NULL)
    return self->rule != NULL ? SKERRY_JSON_TEXT : SKERRY_JSON_CONTENT;
  if (level->role == SKERRY_JSON_DOCUMENT)
    return SKERRY_JSON_CONTENT;
  if (!level->is_object || level->role == SKERRY_JSON_CONTENT || level->role == SKERRY_JSON_VERBATIM ||
      level->role == SKERRY_JSON_SCHEMA)
    return level->role;
  return self->rule (level->member, level->type, self->levels->len == 1);
}

static State
choose_string_state (SkerryJsonMasker *self)
{
  const Level *level = get_level (self);

  if (level->expects_name)
    return IN_NAME;

  switch (get_role (self))
    {
    case SKERRY_JSON_LABEL:
    case SKERRY_JSON_VERBATIM:
      return IN_KEPT_STRING;
    case SKERRY_JSON_SCHEMA:
      return g_str_equal (level->member, "description") ? IN_MASKED_STRING : IN_KEPT_STRING;
    case SKERRY_JSON_ADDRESS:
      return IN_ADDRESS;
    case SKERRY_JSON_DOCUMENT:
      return IN_DOCUMENT;
    default:
      return IN_MASKED_STRING;
    }
}

static void
pass_plain_text (SkerryJsonMasker *self, const guint8 *data, gsize length, gboolean is_last)
{
  skerry_masker_filter (self->masker, &data, &length, is_last);
  g_string_append_len (self->output, (const char *) data, (gssize) length);
}

static void
give_up_on_json (SkerryJsonMasker *self)
{
  self->state = IN_PLAIN_TEXT;
  pass_plain_text (self, (const guint8 *) self->literal->str, self->literal->len, FALSE);
  g_string_truncate (self->literal, 0);
}

/* FALSE if what was gathered is neither a number nor one of JSON's words. */
static gboolean
end_literal (SkerryJsonMasker *self)
{
  const char *text = self->literal->str;

  if (strspn (text, "0123456789+-.eE") != self->literal->len &&
      !g_strv_contains ((const char *[]){ "true", "false", "null", NULL }, text))
    return FALSE;
  g_string_append (self->output, text);
  g_string_truncate (self->literal, 0);
  return TRUE;
}

/* FALSE if @byte cannot come here in JSON. A document is an object or an array, since a lone number is as likely to be
 * a secret in plain text. */
static gboolean
read_syntax (SkerryJsonMasker *self, char byte)
{
  Level *level = get_level (self);

  if (level != NULL && (g_ascii_isalnum (byte) || byte == '+' || byte == '-' || byte == '.'))
    {
      if (self->literal->len == MAX_LITERAL)
        return FALSE;
      g_string_append_c (self->literal, byte);
      return TRUE;
    }
  if (self->literal->len > 0 && !end_literal (self))
    return FALSE;

  if ((byte == '{' || byte == '[') && self->levels->len < MAX_DEPTH)
    g_array_append_vals (self->levels, &(Level){ get_role (self), byte == '{', byte == '{' }, 1);
  else if (level != NULL && byte == (level->is_object ? '}' : ']'))
    g_array_set_size (self->levels, self->levels->len - 1);
  else if (level != NULL && (byte == ',' || byte == ':'))
    level->expects_name = level->is_object && byte == ',';
  else if (level != NULL && byte == '"')
    self->state = choose_string_state (self);
  else if (!g_ascii_isspace (byte))
    return FALSE;
  g_string_append_c (self->output, byte);
  return TRUE;
}

/* Whether the current string is copied as it is spelled. It is then decoded only to learn a name or a type. */
static gboolean
is_copying (SkerryJsonMasker *self)
{
  return self->state == IN_NAME || self->state == IN_KEPT_STRING;
}

/* Half a surrogate pair has no UTF-8. */
static void
end_surrogate_pair (SkerryJsonMasker *self)
{
  if (self->high_surrogate != 0)
    g_string_append_unichar (self->decoded, REPLACEMENT_CHARACTER);
  self->high_surrogate = 0;
}

static void
add_decoded (SkerryJsonMasker *self, const char *text, gsize length)
{
  if (length == 0)
    return;
  end_surrogate_pair (self);
  g_string_append_len (self->decoded, text, (gssize) length);
}

static void
add_code_unit (SkerryJsonMasker *self, gunichar unit)
{
  gboolean is_high = unit >= 0xD800 && unit < 0xDC00;
  gboolean is_low = unit >= 0xDC00 && unit < 0xE000;

  if (is_low && self->high_surrogate != 0)
    {
      g_string_append_unichar (self->decoded, 0x10000 + ((self->high_surrogate - 0xD800) << 10) + (unit - 0xDC00));
      self->high_surrogate = 0;
      return;
    }
  end_surrogate_pair (self);
  if (is_high)
    self->high_surrogate = unit;
  else
    g_string_append_unichar (self->decoded, is_low ? REPLACEMENT_CHARACTER : unit);
}

/* An escape that is malformed or cut off stands for its own characters. */
static void
abandon_escape (SkerryJsonMasker *self)
{
  add_decoded (self, self->escape->str, self->escape->len);
  g_string_truncate (self->escape, 0);
}

/* FALSE if @byte is no part of the escape, which has then ended. */
static gboolean
read_escape (SkerryJsonMasker *self, char byte)
{
  static const char letters[] = "\"\\/bfnrt";
  static const char meanings[] = "\"\\/\b\f\n\r\t";
  GString *escape = self->escape;
  const char *letter = escape->len == 1 && byte != '\0' ? strchr (letters, byte) : NULL;

  if (letter != NULL)
    {
      add_decoded (self, &meanings[letter - letters], 1);
      g_string_truncate (escape, 0);
      return TRUE;
    }
  if (escape->len == 1 ? byte != 'u' : !g_ascii_isxdigit (byte))
    {
      abandon_escape (self);
      return FALSE;
    }
  g_string_append_c (escape, byte);
  if (escape->len == UNICODE_ESCAPE_LENGTH)
    {
      add_code_unit (self, g_ascii_strtoull (escape->str + 2, NULL, 16));
      g_string_truncate (escape, 0);
    }
  return TRUE;
}

static State
judge_address (const GString *start, gboolean is_whole)
{
  const char *comma = memchr (start->str, ',', MIN (start->len, MAX_URL_PREFIX));

  if (comma == NULL)
    return is_whole || start->len >= MAX_URL_PREFIX ? IN_MASKED_STRING : IN_ADDRESS;

  g_autofree char *prefix = g_strndup (start->str, comma - start->str);

  return g_str_has_prefix (prefix, "data:") && g_str_has_suffix (prefix, ";base64") ? IN_DATA_URL : IN_MASKED_STRING;
}

/* Passes on as much of the current string as is decided. */
static void
pass_decoded (SkerryJsonMasker *self, gboolean is_last)
{
  const guint8 *data = (const guint8 *) self->decoded->str;
  gsize length = self->decoded->len;

  if (is_copying (self))
    {
      g_string_truncate (self->decoded, MIN (length, MAX_NAME));
      return;
    }
  if (self->state == IN_ADDRESS)
    self->state = judge_address (self->decoded, is_last);
  if (self->state == IN_ADDRESS)
    return;

  if (self->state == IN_DOCUMENT && self->inner == NULL)
    self->inner = skerry_json_masker_new (self->secrets, NULL);
  if (self->state == IN_DOCUMENT)
    skerry_json_masker_filter (self->inner, &data, &length, is_last);
  else if (self->state == IN_MASKED_STRING)
    skerry_masker_filter (self->masker, &data, &length, is_last);
  skerry_json_append_escaped (self->output, (const char *) data, length);
  g_string_truncate (self->decoded, 0);
}

static void
end_string (SkerryJsonMasker *self)
{
  Level *level = &g_array_index (self->levels, Level, self->levels->len - 1);

  abandon_escape (self);
  end_surrogate_pair (self);
  pass_decoded (self, TRUE);

  const char *name = self->decoded->len < MAX_NAME ? self->decoded->str : "";

  if (self->state == IN_NAME)
    g_strlcpy (level->member, name, MAX_NAME);
  else if (g_str_equal (level->member, "type"))
    g_strlcpy (level->type, name, MAX_NAME);
  g_string_truncate (self->decoded, 0);
  self->state = BETWEEN_VALUES;
}

/* Returns how many bytes it took, which may be none if an escape has just ended. */
static gsize
read_string (SkerryJsonMasker *self, const char *text, gsize length)
{
  gsize count = 1;

  if (self->escape->len > 0)
    count = read_escape (self, *text) ? 1 : 0;
  else if (*text == '\\')
    g_string_append_c (self->escape, '\\');
  else if (*text == '"')
    {
      end_string (self);
      g_string_append_c (self->output, '"');
      return 1;
    }
  else
    {
      while (count < length && text[count] != '"' && text[count] != '\\')
        count++;
      add_decoded (self, text, count);
    }

  if (is_copying (self))
    g_string_append_len (self->output, text, (gssize) count);
  return count;
}

static gboolean
is_in_string (SkerryJsonMasker *self)
{
  return self->state != BETWEEN_VALUES && self->state != IN_PLAIN_TEXT;
}

static void
end_stream (SkerryJsonMasker *self)
{
  if (is_in_string (self))
    end_string (self);
  give_up_on_json (self);
  pass_plain_text (self, (const guint8 *) "", 0, TRUE);
  g_array_set_size (self->levels, 0);
  self->state = BETWEEN_VALUES;
}

void
skerry_json_masker_filter (SkerryJsonMasker *self, const guint8 **data, gsize *length, gboolean is_last)
{
  const char *text = (const char *) *data;
  gsize position = 0;

  if (skerry_secrets_is_empty (self->secrets))
    return;

  g_string_truncate (self->output, 0);
  while (position < *length && self->state != IN_PLAIN_TEXT)
    {
      if (is_in_string (self))
        position += read_string (self, text + position, *length - position);
      else if (read_syntax (self, text[position]))
        position++;
      else
        give_up_on_json (self);
    }
  if (position < *length)
    pass_plain_text (self, *data + position, *length - position, FALSE);

  if (is_last)
    end_stream (self);
  else if (is_in_string (self))
    pass_decoded (self, FALSE);
  *data = (const guint8 *) self->output->str;
  *length = self->output->len;
}
