#include "gateway/budget/skerry-json-scanner.h"

#include <string.h>

#define MAX_DEPTH 512
#define MAX_NAME 47

typedef enum
{
  BEFORE_VALUE,
  BEFORE_FIRST_ELEMENT,
  BEFORE_KEY,
  BEFORE_FIRST_KEY,
  BEFORE_COLON,
  AFTER_VALUE,
  IN_STRING,
  IN_ESCAPE,
  IN_CODE_POINT,
  IN_WORD,
  FAILED,
} State;

struct _SkerryJsonScanner
{
  SkerryScanFunc func;
  gpointer user_data;

  State state;
  guint64 offset;
  guint depth;
  guint8 is_array[MAX_DEPTH];
  gsize path_ends[SKERRY_SCANNED_LEVELS + 1]; /* The length of the path at each depth. */
  char path[SKERRY_SCANNED_LEVELS * (MAX_NAME + 1) + 1];
  char key[MAX_NAME + 1];
  char name[MAX_NAME + 1];

  /* The string or word that is being read. */
  gboolean is_key;
  guint64 start;
  char text[SKERRY_SCANNED_TEXT + 1];
  gsize length;
  gunichar code_point;
  guint n_digits;
};

SkerryJsonScanner *
skerry_json_scanner_new (SkerryScanFunc func, gpointer user_data)
{
  SkerryJsonScanner *self = g_new0 (SkerryJsonScanner, 1);

  self->func = func;
  self->user_data = user_data;
  return self;
}

void
skerry_json_scanner_free (SkerryJsonScanner *self)
{
  g_free (self);
}

void
skerry_json_scanner_reset (SkerryJsonScanner *self)
{
  self->state = BEFORE_VALUE;
  self->offset = self->depth = 0;
  self->path[0] = self->key[0] = self->name[0] = '\0';
}

SkerryScanState
skerry_json_scanner_get_state (SkerryJsonScanner *self)
{
  if (self->state == FAILED)
    return SKERRY_SCAN_FAILED;
  return self->state == AFTER_VALUE && self->depth == 0 ? SKERRY_SCAN_FINISHED : SKERRY_SCAN_UNFINISHED;
}

static void
tell (SkerryJsonScanner *self, SkerryScannedKind kind, guint64 end)
{
  gboolean has_text = kind == SKERRY_SCANNED_STRING || kind == SKERRY_SCANNED_NUMBER;
  SkerryScanned value = {
    kind, self->depth, self->key, self->name, self->path, has_text ? self->text : "", self->start, end,
  };

  self->func (&value, self->user_data);
}

static void
set_last_step (SkerryJsonScanner *self, const char *step)
{
  if (self->depth > SKERRY_SCANNED_LEVELS)
    return;

  char *end = self->path + self->path_ends[self->depth - 1];

  *end++ = '/';
  self->path_ends[self->depth] = g_stpcpy (end, step) - self->path;
}

static void
take_key (SkerryJsonScanner *self)
{
  gsize length = 0;

  g_strlcpy (self->key, self->text, sizeof self->key);
  for (const char *letter = self->text; *letter != '\0' && length < MAX_NAME; letter++)
    if (*letter == '/' || *letter == '#')
      self->name[length++] = '?';
    else if (*letter != '_')
      self->name[length++] = g_ascii_tolower (*letter);
  self->name[length] = '\0';
  set_last_step (self, self->name);
}

static State
open_container (SkerryJsonScanner *self, gboolean is_array)
{
  if (self->depth == MAX_DEPTH)
    return FAILED;
  tell (self, is_array ? SKERRY_SCANNED_ARRAY : SKERRY_SCANNED_OBJECT, self->offset + 1);
  self->is_array[self->depth++] = is_array;
  self->key[0] = self->name[0] = '\0';
  if (is_array)
    set_last_step (self, "#");
  return is_array ? BEFORE_FIRST_ELEMENT : BEFORE_FIRST_KEY;
}

static State
close_container (SkerryJsonScanner *self, char byte)
{
  if (self->depth == 0 || byte != (self->is_array[self->depth - 1] ? ']' : '}'))
    return FAILED;
  self->depth--;
  self->key[0] = self->name[0] = '\0';
  self->path[self->path_ends[MIN (self->depth, SKERRY_SCANNED_LEVELS)]] = '\0';
  tell (self, SKERRY_SCANNED_END, self->offset + 1);
  return AFTER_VALUE;
}

static void
keep (SkerryJsonScanner *self, const void *data, gsize length)
{
  length = MIN (length, SKERRY_SCANNED_TEXT - self->length);
  memcpy (self->text + self->length, data, length);
  self->length += length;
}

static State
begin_value (SkerryJsonScanner *self, char byte)
{
  self->is_key = FALSE;
  if (byte == '{' || byte == '[')
    return open_container (self, byte == '[');
  if (self->depth == 0)
    return FAILED;
  if (byte == '"')
    return IN_STRING;
  keep (self, &byte, 1);
  return g_ascii_isalnum (byte) || byte == '-' ? IN_WORD : FAILED;
}

static State
take_syntax (SkerryJsonScanner *self, char byte)
{
  self->start = self->offset;
  self->length = 0;
  switch (self->state)
    {
    case BEFORE_FIRST_ELEMENT:
      return byte == ']' ? close_container (self, byte) : begin_value (self, byte);
    case BEFORE_VALUE:
      return begin_value (self, byte);
    case BEFORE_FIRST_KEY:
    case BEFORE_KEY:
      self->is_key = TRUE;
      if (byte == '"')
        return IN_STRING;
      return self->state == BEFORE_FIRST_KEY ? close_container (self, byte) : FAILED;
    case BEFORE_COLON:
      return byte == ':' ? BEFORE_VALUE : FAILED;
    default:
      if (byte != ',' || self->depth == 0)
        return close_container (self, byte);
      return self->is_array[self->depth - 1] ? BEFORE_VALUE : BEFORE_KEY;
    }
}

static State
end_word (SkerryJsonScanner *self)
{
  char *end;

  self->text[self->length] = '\0';
  if (g_str_equal (self->text, "true"))
    tell (self, SKERRY_SCANNED_TRUE, self->offset);
  else if (g_str_equal (self->text, "false"))
    tell (self, SKERRY_SCANNED_FALSE, self->offset);
  else if (g_str_equal (self->text, "null"))
    tell (self, SKERRY_SCANNED_NULL, self->offset);
  else
    {
      /* This takes NaN and Infinity, which servers in Python write. */
      g_ascii_strtod (self->text, &end);
      if (*end != '\0' || self->length == SKERRY_SCANNED_TEXT)
        return FAILED;
      tell (self, SKERRY_SCANNED_NUMBER, self->offset);
    }
  return AFTER_VALUE;
}

static State
end_string (SkerryJsonScanner *self)
{
  self->text[self->length] = '\0';
  if (self->is_key)
    take_key (self);
  else
    tell (self, SKERRY_SCANNED_STRING, self->offset + 1);
  return self->is_key ? BEFORE_COLON : AFTER_VALUE;
}

/* Past the text that is kept, any escape is taken, as in skip_string(). */
static State
take_escape (SkerryJsonScanner *self, char byte)
{
  static const char letters[] = "\"\\/bfnrt";
  static const char meanings[] = "\"\\/\b\f\n\r\t";
  const char *letter = byte != '\0' ? strchr (letters, byte) : NULL;

  if (self->length == SKERRY_SCANNED_TEXT)
    return IN_STRING;
  self->code_point = self->n_digits = 0;
  if (letter == NULL)
    return byte == 'u' ? IN_CODE_POINT : FAILED;
  keep (self, &meanings[letter - letters], 1);
  return IN_STRING;
}

static State
take_digit (SkerryJsonScanner *self, char byte)
{
  char encoded[6];

  if (!g_ascii_isxdigit (byte))
    return FAILED;
  self->code_point = self->code_point * 16 + g_ascii_xdigit_value (byte);
  if (++self->n_digits < 4)
    return IN_CODE_POINT;
  if (self->code_point == 0 || !g_unichar_validate (self->code_point))
    self->code_point = 0xFFFD;
  keep (self, encoded, g_unichar_to_utf8 (self->code_point, encoded));
  return IN_STRING;
}

static State
take_byte (SkerryJsonScanner *self, char byte)
{
  switch (self->state)
    {
    case IN_STRING:
      if (byte == '"')
        return end_string (self);
      if (byte == '\\')
        return IN_ESCAPE;
      if (self->length < SKERRY_SCANNED_TEXT)
        self->text[self->length++] = (char) (byte ?: '?');
      return IN_STRING;
    case IN_ESCAPE:
      return take_escape (self, byte);
    case IN_CODE_POINT:
      return take_digit (self, byte);
    case IN_WORD:
      if (g_ascii_isalnum (byte) || byte == '.' || byte == '+' || byte == '-')
        {
          keep (self, &byte, 1);
          return IN_WORD;
        }
      self->state = end_word (self);
      if (self->state == FAILED)
        return FAILED;
      break;
    default:
      break;
    }
  return byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t' ? self->state : take_syntax (self, byte);
}

/* Nearly all of a request is long strings. How many bytes of one can be passed over without a look at each. */
static gsize
skip_string (const guint8 *data, gsize length)
{
  const guint8 *start = data;
  const guint8 *end = data + length;

  while (TRUE)
    {
      const guint8 *stop = memchr (start, '"', end - start) ?: end;
      const guint8 *backslashes = stop;

      while (backslashes > start && backslashes[-1] == '\\')
        backslashes--;
      if ((stop - backslashes) % 2 == 0)
        return stop - data;
      if (stop == end)
        return length - 1;
      start = stop + 1;
    }
}

void
skerry_json_scanner_feed (SkerryJsonScanner *self, const guint8 *data, gsize length)
{
  for (gsize i = 0; i < length && self->state != FAILED; i++, self->offset++)
    {
      if (self->state == IN_STRING && self->length == SKERRY_SCANNED_TEXT)
        {
          gsize skipped = skip_string (data + i, length - i);

          i += skipped;
          self->offset += skipped;
          if (i == length)
            return;
        }
      self->state = take_byte (self, (char) data[i]);
    }
}
