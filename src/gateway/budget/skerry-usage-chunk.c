#include "gateway/budget/skerry-usage-chunk.h"

#include <string.h>

#include "base/skerry-json.h"

/* A longer line is not that chunk. */
#define MAX_LINE 4096
#define DATA_FIELD "data:"

struct _SkerryUsageChunkFilter
{
  GString *line;
  GString *output;
  gboolean in_long_line;
  gboolean after_chunk;
};

SkerryUsageChunkFilter *
skerry_usage_chunk_filter_new (void)
{
  SkerryUsageChunkFilter *self = g_new (SkerryUsageChunkFilter, 1);

  *self = (SkerryUsageChunkFilter){ g_string_new (NULL), g_string_new (NULL) };
  return self;
}

void
skerry_usage_chunk_filter_free (SkerryUsageChunkFilter *self)
{
  g_string_free (self->line, TRUE);
  g_string_free (self->output, TRUE);
  g_free (self);
}

static gboolean
is_usage_chunk (const GString *line)
{
  if (!g_str_has_prefix (line->str, DATA_FIELD) || strstr (line->str, "\"prompt_tokens\"") == NULL)
    return FALSE;

  g_autoptr (JsonObject) chunk = skerry_json_parse_object (line->str + strlen (DATA_FIELD), -1, NULL);

  return skerry_json_get_object (chunk, "usage") != NULL && skerry_json_get (chunk, "error") == NULL &&
         skerry_json_length (skerry_json_get_array (chunk, "choices")) == 0;
}

static void
pass_line (SkerryUsageChunkFilter *self)
{
  g_string_append_len (self->output, self->line->str, (gssize) self->line->len);
  g_string_truncate (self->line, 0);
}

static void
end_line (SkerryUsageChunkFilter *self)
{
  gboolean ends_chunk = self->after_chunk && !self->in_long_line && strspn (self->line->str, "\r\n") == self->line->len;

  self->after_chunk = !self->in_long_line && is_usage_chunk (self->line);
  self->in_long_line = FALSE;
  if (ends_chunk || self->after_chunk)
    g_string_truncate (self->line, 0);
  pass_line (self);
}

void
skerry_usage_chunk_filter_run (SkerryUsageChunkFilter *self, const guint8 **data, gsize *length, gboolean is_last)
{
  g_string_truncate (self->output, 0);
  for (gsize start = 0, count; start < *length; start += count)
    {
      const guint8 *line_end = memchr (*data + start, '\n', *length - start);

      count = line_end != NULL ? (gsize) (line_end + 1 - *data) - start : *length - start;
      g_string_append_len (self->line, (const char *) *data + start, (gssize) count);
      self->in_long_line |= self->line->len > MAX_LINE;
      if (line_end != NULL)
        end_line (self);
      else if (self->in_long_line)
        pass_line (self);
    }
  if (is_last)
    pass_line (self);
  *data = (const guint8 *) self->output->str;
  *length = self->output->len;
}
