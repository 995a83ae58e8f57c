#include "config.h"

#include "agent/chat/skerry-chat-notice.h"

#include <glib/gi18n.h>

#include "agent/chat/skerry-chat-text.h"

/* The year 2286. */
#define MAX_TIME_MS G_GINT64_CONSTANT (10000000000000)

static SkerryChatNotice *
notice_new (const char *text, const char *detail, SkerryChatRemedy remedy)
{
  SkerryChatNotice *self = g_new0 (SkerryChatNotice, 1);

  self->text = g_strdup (text);
  self->detail = skerry_chat_clip (detail, SKERRY_CHAT_MAX_LABEL);
  self->remedy = remedy;
  return self;
}

static SkerryChatNotice *
explain_failure (int status, const char *detail)
{
  /* The gateway's own refusals, such as for a locked keyring, name Skerry and say what to do. */
  if (status == 401 && detail != NULL && strstr (detail, "Skerry") != NULL)
    {
      g_autofree char *text = skerry_chat_clip (detail, SKERRY_CHAT_MAX_LABEL);

      return notice_new (text, NULL, SKERRY_CHAT_REMEDY_RESEND);
    }

  switch (status)
    {
    case 401:
    case 403:
      return notice_new (_ ("The provider did not accept the API key. Edit the sandbox to enter another."), detail,
                         SKERRY_CHAT_REMEDY_KEY);
    case 402:
      return notice_new (_ ("The provider’s account has run out of credit. Add some, or choose another model."), detail,
                         SKERRY_CHAT_REMEDY_MODEL);
    case 404:
      return notice_new (_ ("The provider does not offer this model. Choose another."), detail,
                         SKERRY_CHAT_REMEDY_MODEL);
    case 413:
      return notice_new (_ ("The conversation is too long for this model. Start a new session, or choose another."),
                         detail, SKERRY_CHAT_REMEDY_MODEL);
    case 429:
      return notice_new (_ ("The provider’s rate limit was reached. Wait a little, or choose another model."), detail,
                         SKERRY_CHAT_REMEDY_RESEND);
    default:
      return notice_new (status >= 500 ? _ ("The provider is failing or cannot be reached. Try again later.")
                                       : _ ("The agent could not answer. Try again, or choose another model."),
                         detail, SKERRY_CHAT_REMEDY_RESEND);
    }
}

SkerryChatNotice *
skerry_chat_notice_new_failure (int status, const char *detail)
{
  SkerryChatNotice *self = explain_failure (status, detail);

  self->failed = TRUE;
  self->status = status;
  return self;
}

SkerryChatNotice *
skerry_chat_notice_new_retry (int attempt, gint64 time_ms, const char *detail)
{
  g_autofree char *text = g_strdup_printf (_ ("The provider is limiting requests or failing, so the agent will try "
                                              "again (retry %d). Wait, or abort and choose another "
                                              "model."),
                                           attempt);
  SkerryChatNotice *self = notice_new (text, detail, SKERRY_CHAT_REMEDY_NONE);

  self->retrying = TRUE;
  self->retry_time = time_ms > 0 && time_ms < MAX_TIME_MS ? time_ms * 1000 : 0;
  return self;
}

SkerryChatNotice *
skerry_chat_notice_new_aborted (void)
{
  SkerryChatNotice *self = notice_new (_ ("The turn was aborted."), NULL, SKERRY_CHAT_REMEDY_NONE);

  self->aborted = TRUE;
  return self;
}

SkerryChatNotice *
skerry_chat_notice_new_cut_off (void)
{
  return notice_new (_ ("The agent was restarted before it had finished."), NULL, SKERRY_CHAT_REMEDY_RESEND);
}

SkerryChatNotice *
skerry_chat_notice_new_unreadable (void)
{
  return notice_new (_ ("This session’s earlier messages could not be read. Refresh to try again."), NULL,
                     SKERRY_CHAT_REMEDY_NONE);
}

SkerryChatNotice *
skerry_chat_notice_new_incomplete (void)
{
  return notice_new (_ ("Some of this session’s messages may be missing until the sandbox runs again."), NULL,
                     SKERRY_CHAT_REMEDY_NONE);
}

void
skerry_chat_notice_free (SkerryChatNotice *self)
{
  g_free (self->text);
  g_free (self->detail);
  g_free (self);
}
