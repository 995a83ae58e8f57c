#include "config.h"

#include "sandboxes/setup/skerry-script-log.h"

#include <glib/gi18n.h>

#include "runtime/logs/skerry-log-line.h"

/* A line with colours or a progress bar is held back until it is whole, or this long. */
#define MAX_HELD ((gsize) 16 * 1024)
#define MAX_CHARACTER_SIZE 4

struct _SkerryScriptLog
{
  /* Secrets are hidden twice. Taking the controls out can break one up, and can also put one together. */
  SkerryMasker *raw_masker;
  SkerryMasker *plain_masker;
  GString *unfinished;
  GString *text;
  guint64 dropped;
};

SkerryScriptLog *
skerry_script_log_new (SkerrySecrets *secrets)
{
  SkerryScriptLog *self = g_new (SkerryScriptLog, 1);
  g_autoptr (SkerrySecrets) raw = secrets != NULL ? skerry_secrets_ref (secrets) : skerry_secrets_new ();
  g_autoptr (SkerrySecrets) plain = skerry_secrets_new_for_conversation (raw);

  *self =
      (SkerryScriptLog){ skerry_masker_new (raw), skerry_masker_new (plain), g_string_new (NULL), g_string_new (NULL) };
  return self;
}

void
skerry_script_log_free (SkerryScriptLog *self)
{
  skerry_masker_free (self->raw_masker);
  skerry_masker_free (self->plain_masker);
  g_string_free (self->unfinished, TRUE);
  g_string_free (self->text, TRUE);
  g_free (self);
}

static gboolean
is_continuation (char byte)
{
  return ((guchar) byte & 0xc0) == 0x80;
}

/* How much of a line without an end can be shown now, such as a test runner's dots. */
static gsize
measure_ready (const char *line, gsize length)
{
  if (length < MAX_HELD && (memchr (line, '\033', length) != NULL || memchr (line, '\r', length) != NULL))
    return 0;
  for (gsize back = 1; back < MAX_CHARACTER_SIZE && back <= length; back++)
    if (!is_continuation (line[length - back]))
      return (gsize) g_utf8_skip[(guchar) line[length - back]] > back ? length - back : length;
  return length;
}

static GString *
take_plain (GString *unfinished, gboolean is_last)
{
  GString *plain = g_string_new (NULL);
  gsize taken = 0;

  for (gboolean is_whole = TRUE; is_whole && taken < unfinished->len;)
    {
      const char *start = unfinished->str + taken;
      const char *end = memchr (start, '\n', unfinished->len - taken);
      gsize length = end != NULL ? (gsize) (end - start) : unfinished->len - taken;

      is_whole = end != NULL;
      if (!is_whole && !is_last)
        length = measure_ready (start, length);

      g_autoptr (SkerryLogLine) line = skerry_log_line_new (0, FALSE, start, length);

      g_string_append (plain, line->message);
      g_string_append (plain, is_whole ? "\n" : "");
      taken += length + is_whole;
    }
  g_string_erase (unfinished, 0, (gssize) taken);
  return plain;
}

/* Where the last @size bytes of @text begin: with their first line if that begins near, and never inside a character.
 */
static gsize
find_end (const GString *text, gsize size)
{
  if (text->len <= size)
    return 0;

  gsize start = text->len - size;
  const char *line_end = memchr (text->str + start, '\n', size / 8);

  if (line_end != NULL)
    return line_end + 1 - text->str;
  while (is_continuation (text->str[start]))
    start++;
  return start;
}

void
skerry_script_log_feed (SkerryScriptLog *self, const void *data, gsize length, gboolean is_last)
{
  const guint8 *bytes = data;

  skerry_masker_filter (self->raw_masker, &bytes, &length, is_last);
  g_string_append_len (self->unfinished, (const char *) bytes, (gssize) length);

  g_autoptr (GString) plain = take_plain (self->unfinished, is_last);

  bytes = (const guint8 *) plain->str;
  length = plain->len;
  skerry_masker_filter (self->plain_masker, &bytes, &length, is_last);
  g_string_append_len (self->text, (const char *) bytes, (gssize) length);
  if (self->text->len <= SKERRY_SCRIPT_LOG_SIZE + SKERRY_SCRIPT_LOG_SIZE / 4)
    return;

  gsize excess = find_end (self->text, SKERRY_SCRIPT_LOG_SIZE);

  g_string_erase (self->text, 0, (gssize) excess);
  self->dropped += excess;
}

char *
skerry_script_log_read (SkerryScriptLog *self, guint64 *offset)
{
  guint64 start = *offset;

  *offset = self->dropped + self->text->len;
  if (start >= self->dropped)
    return g_strdup (self->text->str + MIN (start - self->dropped, self->text->len));

  g_autofree char *size = g_format_size (self->dropped - start);
  /* Translators: %s is a size, such as “1.2 MB”. */
  g_autofree char *note = g_strdup_printf (_ ("[%s of output left out]"), size);

  return g_strconcat (start > 0 ? "\n" : "", note, "\n", self->text->str, NULL);
}

char *
skerry_script_log_dup_end (SkerryScriptLog *self, gsize size)
{
  return g_strchomp (g_strdup (self->text->str + find_end (self->text, size)));
}
