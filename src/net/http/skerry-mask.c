#include "net/http/skerry-mask.h"

#include <string.h>

struct _SkerryMask
{
  char *secret;
  gsize secret_length;
  GString *text;
  gsize given; /* How much of the text the last call passed on. */
};

SkerryMask *
skerry_mask_new (const char *secret)
{
  SkerryMask *self = g_new (SkerryMask, 1);

  g_assert (secret[0] != '\0');
  *self = (SkerryMask){ g_strdup (secret), strlen (secret), g_string_new (NULL), 0 };
  return self;
}

void
skerry_mask_free (SkerryMask *self)
{
  g_free (self->secret);
  g_string_free (self->text, TRUE);
  g_free (self);
}

void
skerry_mask_filter (SkerryMask *self, const guint8 **data, gsize *length, gboolean is_last)
{
  g_string_erase (self->text, 0, (gssize) self->given);
  g_string_append_len (self->text, (const char *) *data, (gssize) *length);

  char *place = self->text->str;
  char *end = place + self->text->len;
  while ((place = memmem (place, end - place, self->secret, self->secret_length)) != NULL)
    place = (char *) memset (place, '*', self->secret_length) + self->secret_length;

  gsize held = is_last ? 0 : MIN (self->text->len, self->secret_length - 1);
  while (held > 0 && memcmp (end - held, self->secret, held) != 0)
    held--;

  *data = (const guint8 *) self->text->str;
  *length = self->given = self->text->len - held;
}
