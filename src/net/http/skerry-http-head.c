#include "net/http/skerry-http-head.h"

#include <libsoup/soup.h>

typedef struct
{
  char *name;
  char *value;
} Field;

static void
field_free (gpointer data)
{
  Field *field = data;

  g_free (field->name);
  g_free (field->value);
  g_free (field);
}

static SkerryHttpHead *
head_new (void)
{
  SkerryHttpHead *self = g_new0 (SkerryHttpHead, 1);

  self->fields = g_ptr_array_new_with_free_func (field_free);
  return self;
}

SkerryHttpHead *
skerry_http_head_new_response (guint status)
{
  SkerryHttpHead *self = head_new ();

  self->status = status;
  self->reason = g_strdup (soup_status_get_phrase (status));
  return self;
}

void
skerry_http_head_free (SkerryHttpHead *self)
{
  g_free (self->method);
  g_free (self->target);
  g_free (self->reason);
  g_ptr_array_unref (self->fields);
  g_free (self);
}

gsize
skerry_http_head_measure (const guint8 *data, gsize length, gsize *searched)
{
  for (gsize i = MAX (*searched, 2); i < length; i++)
    if (data[i] == '\n' && (data[i - 1] == '\n' || (data[i - 1] == '\r' && data[i - 2] == '\n')))
      {
        *searched = 0;
        return i + 1;
      }
  *searched = length;
  return 0;
}

static gboolean
is_control (char byte)
{
  return g_ascii_iscntrl (byte) && byte != '\t';
}

static gboolean
is_token (const char *text)
{
  return text[0] != '\0' && text[strspn (text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "!#$%&'*+-.^_`|~")] == '\0';
}

/* Cuts @text at @separator, and returns what follows or NULL. */
static char *
cut (char *text, char separator)
{
  char *place = text != NULL ? strchr (text, separator) : NULL;

  if (place == NULL)
    return NULL;
  *place = '\0';
  return place + 1;
}

/* The text with plain line feeds, or NULL if it has other control characters. */
static char *
dup_lines (const guint8 *data, gsize length)
{
  g_autofree char *text = g_malloc (length + 1);
  gsize used = 0;

  for (gsize i = 0; i < length; i++)
    {
      if (data[i] == '\r' && i + 1 < length && data[i + 1] == '\n')
        continue;
      if (data[i] != '\n' && is_control ((char) data[i]))
        return NULL;
      text[used++] = (char) data[i];
    }
  text[used] = '\0';
  return g_steal_pointer (&text);
}

static gboolean
parse_version (SkerryHttpHead *self, const char *text)
{
  self->is_http_1_0 = g_strcmp0 (text, "HTTP/1.0") == 0;
  return self->is_http_1_0 || g_strcmp0 (text, "HTTP/1.1") == 0;
}

static gboolean
parse_request_line (SkerryHttpHead *self, char *line)
{
  char *target = cut (line, ' ');
  char *version = cut (target, ' ');

  self->method = g_strdup (line);
  self->target = g_strdup (target);
  return target != NULL && parse_version (self, version) && is_token (line) && target[0] != '\0' &&
         strchr (target, '\t') == NULL;
}

static gboolean
parse_status_line (SkerryHttpHead *self, char *line)
{
  char *status = cut (line, ' ');
  char *reason = cut (status, ' ');
  guint64 number;

  if (!parse_version (self, line) || status == NULL ||
      !g_ascii_string_to_unsigned (status, 10, 100, 999, &number, NULL))
    return FALSE;
  self->status = number;
  self->reason = g_strdup (reason != NULL ? reason : "");
  return TRUE;
}

static SkerryHttpHead *
parse (const guint8 *data, gsize length, gboolean (*parse_first_line) (SkerryHttpHead *self, char *line))
{
  g_autoptr (SkerryHttpHead) self = head_new ();
  g_autofree char *text = dup_lines (data, length);
  char *line = cut (text, '\n');

  if (line == NULL || !parse_first_line (self, text))
    return NULL;
  while (line != NULL && line[0] != '\n')
    {
      char *next = cut (line, '\n');
      char *value = cut (line, ':');

      if (value == NULL || !is_token (line) || self->fields->len == SKERRY_HTTP_MAX_FIELDS)
        return NULL;
      skerry_http_head_add (self, line, g_strstrip (value));
      line = next;
    }
  return line != NULL ? g_steal_pointer (&self) : NULL;
}

SkerryHttpHead *
skerry_http_head_parse_request (const guint8 *data, gsize length)
{
  return parse (data, length, parse_request_line);
}

SkerryHttpHead *
skerry_http_head_parse_response (const guint8 *data, gsize length)
{
  return parse (data, length, parse_status_line);
}

GString *
skerry_http_head_print (const SkerryHttpHead *self)
{
  GString *text = g_string_sized_new (1024);

  if (self->method != NULL)
    g_string_append_printf (text, "%s %s HTTP/1.1\r\n", self->method, self->target);
  else
    g_string_append_printf (text, "HTTP/1.1 %u %s\r\n", self->status, self->reason);
  for (guint i = 0; i < self->fields->len; i++)
    {
      const Field *field = self->fields->pdata[i];

      g_string_append_printf (text, "%s: %s\r\n", field->name, field->value);
    }
  return g_string_append (text, "\r\n");
}

/* The value of the next field called @name from @index on, which then moves past it. */
static const char *
next_value (const SkerryHttpHead *self, const char *name, guint *index)
{
  while (*index < self->fields->len)
    {
      const Field *field = self->fields->pdata[(*index)++];

      if (g_ascii_strcasecmp (field->name, name) == 0)
        return field->value;
    }
  return NULL;
}

const char *
skerry_http_head_get (const SkerryHttpHead *self, const char *name)
{
  return next_value (self, name, &(guint){ 0 });
}

guint
skerry_http_head_count (const SkerryHttpHead *self, const char *name)
{
  guint count = 0;

  for (guint index = 0; next_value (self, name, &index) != NULL;)
    count++;
  return count;
}

gboolean
skerry_http_head_lists (const SkerryHttpHead *self, const char *name, const char *token)
{
  const char *value;

  for (guint index = 0; (value = next_value (self, name, &index)) != NULL;)
    if (soup_header_contains (value, token))
      return TRUE;
  return FALSE;
}

gboolean
skerry_http_head_is_compressed (const SkerryHttpHead *self)
{
  const char *encoding = skerry_http_head_get (self, "Content-Encoding");

  return skerry_http_head_count (self, "Content-Encoding") > 1 ||
         (encoding != NULL && g_ascii_strcasecmp (encoding, "identity") != 0);
}

void
skerry_http_head_add (SkerryHttpHead *self, const char *name, const char *value)
{
  Field *field = g_new (Field, 1);

  *field = (Field){ g_strdup (name), g_strdup (value) };
  for (char *place = field->value; *place != '\0'; place++)
    if (is_control (*place))
      *place = ' ';
  g_ptr_array_add (self->fields, field);
}

void
skerry_http_head_remove (SkerryHttpHead *self, const char *name)
{
  gsize compared = strlen (name) + !g_str_has_suffix (name, "-");

  for (guint i = self->fields->len; i > 0; i--)
    if (g_ascii_strncasecmp (((Field *) self->fields->pdata[i - 1])->name, name, compared) == 0)
      g_ptr_array_remove_index (self->fields, i - 1);
}

void
skerry_http_head_keep_only (SkerryHttpHead *self, const char *const *names)
{
  for (guint i = self->fields->len; i > 0; i--)
    {
      const char *const *name = names;

      while (*name != NULL && g_ascii_strcasecmp (((Field *) self->fields->pdata[i - 1])->name, *name) != 0)
        name++;
      if (*name == NULL)
        g_ptr_array_remove_index (self->fields, i - 1);
    }
}

void
skerry_http_head_set (SkerryHttpHead *self, const char *name, const char *value)
{
  skerry_http_head_remove (self, name);
  skerry_http_head_add (self, name, value);
}

void
skerry_http_head_take_target (SkerryHttpHead *self, char *target)
{
  g_free (self->target);
  self->target = target;
}
