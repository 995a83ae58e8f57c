#include "gateway/tokens/skerry-credential.h"

SkerryCredential *
skerry_credential_new (SkerryToken *token, const char *value, const char *found_in, GError **error)
{
  char *parsed = skerry_token_parse_value (token, value, error);

  if (parsed == NULL)
    return NULL;

  SkerryCredential *self = g_atomic_rc_box_new (SkerryCredential);

  *self = (SkerryCredential){ g_object_ref (token), parsed, g_strdup (found_in) };
  return self;
}

SkerryCredential *
skerry_credential_ref (SkerryCredential *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
credential_clear (gpointer data)
{
  SkerryCredential *self = data;

  g_object_unref (self->token);
  g_free (self->value);
  g_free (self->found_in);
}

void
skerry_credential_unref (SkerryCredential *self)
{
  g_atomic_rc_box_release_full (self, credential_clear);
}

GPtrArray *
skerry_credentials_new (void)
{
  return g_ptr_array_new_with_free_func ((GDestroyNotify) skerry_credential_unref);
}

GPtrArray *
skerry_credentials_copy (GPtrArray *self)
{
  GPtrArray *copy = skerry_credentials_new ();

  for (guint i = 0; self != NULL && i < self->len; i++)
    g_ptr_array_add (copy, skerry_credential_ref (self->pdata[i]));
  return copy;
}

void
skerry_credentials_put (GPtrArray *self, SkerryCredential *credential)
{
  SkerryCredential *old = skerry_credentials_find (self, skerry_token_get_address (credential->token));

  g_ptr_array_add (self, skerry_credential_ref (credential));
  if (old != NULL)
    g_ptr_array_remove (self, old);
}

SkerryCredential *
skerry_credentials_find (GPtrArray *self, const char *address)
{
  for (guint i = 0; i < self->len; i++)
    {
      SkerryCredential *credential = self->pdata[i];

      if (g_str_equal (skerry_token_get_address (credential->token), address))
        return credential;
    }
  return NULL;
}
