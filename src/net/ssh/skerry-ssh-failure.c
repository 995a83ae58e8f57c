#include "config.h"

#include "net/ssh/skerry-ssh-failure.h"

#include <glib/gi18n.h>
#include <stdio.h>

typedef enum
{
  SIGN_HOST_REFUSED = 1 << 0,
  SIGN_HOST_CHANGED = 1 << 1,
  SIGN_DENIED = 1 << 2,
  SIGN_KEYS_WELCOME = 1 << 3,
  SIGN_KEY_ACCEPTED = 1 << 4,
  SIGN_KEY_EXPOSED = 1 << 5,
} Sign;

/* ssh is not translated. */
static const struct
{
  const char *text;
  Sign sign;
} signs[] = {
  { "Host key verification failed", SIGN_HOST_REFUSED },
  { "REMOTE HOST IDENTIFICATION HAS CHANGED", SIGN_HOST_CHANGED },
  { "Permission denied (", SIGN_DENIED },
  { "Too many authentication failures", SIGN_DENIED },
  { "Next authentication method: publickey", SIGN_KEYS_WELCOME },
  { "Server accepts key", SIGN_KEY_ACCEPTED },
  { "UNPROTECTED PRIVATE KEY FILE", SIGN_KEY_EXPOSED },
};

typedef struct
{
  char *command;
} SkerrySshErrorPrivate;

static void
skerry_ssh_error_private_init (SkerrySshErrorPrivate *self)
{
  self->command = NULL;
}

static void
skerry_ssh_error_private_copy (const SkerrySshErrorPrivate *self, SkerrySshErrorPrivate *copy)
{
  copy->command = g_strdup (self->command);
}

static void
skerry_ssh_error_private_clear (SkerrySshErrorPrivate *self)
{
  g_free (self->command);
}

G_DEFINE_EXTENDED_ERROR (SkerrySshError, skerry_ssh_error)

const char *
skerry_ssh_error_get_command (const GError *error)
{
  return error->domain == SKERRY_SSH_ERROR ? skerry_ssh_error_get_private (error)->command : NULL;
}

/* The name under which known_hosts has the old key, which an alias or a port makes differ from the address. */
static void
read_known_as (SkerrySshLog *self, const char *line)
{
  char name[sizeof self->known_as];

  if (sscanf (line, "Host key for %255[][a-zA-Z0-9._:+-] has changed", name) == 1)
    g_strlcpy (self->known_as, name, sizeof self->known_as);
}

void
skerry_ssh_log_read (SkerrySshLog *self, const char *line)
{
  for (gsize i = 0; i < G_N_ELEMENTS (signs); i++)
    if (strstr (line, signs[i].text) != NULL)
      self->signs |= signs[i].sign;

  /* Once at the start, and once after each key that was turned down. */
  if (strstr (line, "Authentications that can continue") != NULL)
    self->n_refusals++;
  read_known_as (self, line);

  /* Later lines only say that the connection closed, unless the earlier ones were mere warnings. */
  gboolean is_aftermath = self->complaint[0] != '\0' && (g_str_has_prefix (line, "kex_exchange_identification") ||
                                                         strstr (line, "UNKNOWN port") != NULL);

  if (*line != '\0' && !g_str_has_prefix (line, "debug") && !is_aftermath)
    g_strlcpy (self->complaint, line + (g_str_has_prefix (line, "ssh: ") ? strlen ("ssh: ") : 0),
               sizeof self->complaint);
}

/* @advice has the host and the command as its parameters. */
#define advise(code, address, command, advice) \
  with_command (g_error_new (SKERRY_SSH_ERROR, code, advice, (address)->host, command), command)

static GError *
with_command (GError *error, const char *command)
{
  skerry_ssh_error_get_private (error)->command = g_strdup (command);
  return error;
}

static GError *
explain_denial (const SkerrySshLog *self, const SkerrySshAddress *address, const char *arguments)
{
  g_autofree char *copy_id = g_strconcat ("ssh-copy-id ", arguments, NULL);
  g_autofree char *make_key = g_strconcat ("ssh-keygen && ", copy_id, NULL);

  if (self->signs & SIGN_KEY_EXPOSED)
    return advise (SKERRY_SSH_ERROR_KEY_MISSING, address, "chmod -R go-rwx ~/.ssh",
                   _ ("ssh ignores your key for %s, because other users can read its file. Run “%s”."));
  if (self->signs & SIGN_KEY_ACCEPTED)
    return advise (SKERRY_SSH_ERROR_KEY_MISSING, address, "ssh-add",
                   _ ("Your key for %s cannot be used without its passphrase, and Skerry never asks for one. Give "
                      "the key to your SSH agent with “%s”."));
  if (!(self->signs & SIGN_KEYS_WELCOME))
    return g_error_new (SKERRY_SSH_ERROR, SKERRY_SSH_ERROR_KEY_REJECTED,
                        _ ("%s takes no keys, and Skerry logs in with a key only. Turn on PubkeyAuthentication in "
                           "its sshd_config."),
                        address->host);
  if (self->n_refusals > 1)
    return advise (SKERRY_SSH_ERROR_KEY_REJECTED, address, copy_id,
                   _ ("%s accepts none of your keys. Check the user name, or install a key there with “%s”."));
  return advise (SKERRY_SSH_ERROR_KEY_MISSING, address, make_key,
                 _ ("ssh found no key to offer to %s. Name yours with IdentityFile in ~/.ssh/config, or make and "
                    "install one with “%s”."));
}

GError *
skerry_ssh_log_explain (const SkerrySshLog *self, const SkerrySshAddress *address)
{
  g_autofree char *arguments = skerry_ssh_address_to_arguments (address);
  g_autofree char *log_in = g_strconcat ("ssh ", arguments, NULL);
  g_autofree char *forget =
      g_strdup_printf ("ssh-keygen -R '%s' && %s", *self->known_as ? self->known_as : address->host, log_in);
  g_autofree char *complaint = g_utf8_make_valid (self->complaint, -1);

  if ((self->signs & SIGN_HOST_REFUSED) && (self->signs & SIGN_HOST_CHANGED))
    return advise (SKERRY_SSH_ERROR_HOST_KEY, address, forget,
                   _ ("The host key of %s has changed. Either the machine was reinstalled, or someone is intercepting "
                      "the connection. Only if you know why it changed, run “%s”."));
  if (self->signs & SIGN_HOST_REFUSED)
    return advise (SKERRY_SSH_ERROR_HOST_KEY, address, log_in,
                   _ ("The host key of %s is not known yet. Run “%s” in a terminal once, and accept the fingerprint "
                      "if it is that machine’s."));
  /* Without a refusal of its own, the denial was that of a jump host, which the complaint names. */
  if ((self->signs & SIGN_DENIED) && self->n_refusals > 0)
    return explain_denial (self, address, arguments);

  if (g_str_has_suffix (complaint, "."))
    complaint[strlen (complaint) - 1] = '\0';
  return with_command (g_error_new (SKERRY_SSH_ERROR, SKERRY_SSH_ERROR_UNREACHABLE,
                                    _ ("%s cannot be reached (%s). Check the address, and that the machine is on and "
                                       "runs an SSH server."),
                                    address->host, *complaint != '\0' ? complaint : _ ("no answer")),
                       log_in);
}
