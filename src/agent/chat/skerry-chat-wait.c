#include "config.h"

#include "agent/chat/skerry-chat-wait.h"

#include "base/skerry-times.h"

#include <glib/gi18n.h>

G_DEFINE_ENUM_TYPE (SkerryWait, skerry_wait, G_DEFINE_ENUM_VALUE (SKERRY_WAIT_NONE, "none"),
                    G_DEFINE_ENUM_VALUE (SKERRY_WAIT_USER, "user"), G_DEFINE_ENUM_VALUE (SKERRY_WAIT_HOST, "host"),
                    G_DEFINE_ENUM_VALUE (SKERRY_WAIT_BUDGET, "budget"),
                    G_DEFINE_ENUM_VALUE (SKERRY_WAIT_NETWORK, "network"),
                    G_DEFINE_ENUM_VALUE (SKERRY_WAIT_PROVIDER, "provider"),
                    G_DEFINE_ENUM_VALUE (SKERRY_WAIT_RATE_LIMIT, "rate-limit"))

const char *
skerry_wait_to_string (SkerryWait wait)
{
  g_autoptr (GEnumClass) values = g_type_class_ref (SKERRY_TYPE_WAIT);

  return wait != SKERRY_WAIT_NONE ? g_enum_get_value (values, wait)->value_nick : NULL;
}

SkerryWait
skerry_wait_from_string (const char *name)
{
  g_autoptr (GEnumClass) values = g_type_class_ref (SKERRY_TYPE_WAIT);
  const GEnumValue *value = name != NULL ? g_enum_get_value_by_nick (values, name) : NULL;

  return value != NULL ? value->value : SKERRY_WAIT_NONE;
}

const char *
skerry_wait_get_label (SkerryWait wait)
{
  static const char *const labels[] = {
    [SKERRY_WAIT_USER] = N_ ("Waiting for you"),
    [SKERRY_WAIT_HOST] = N_ ("Waiting to reach a host"),
    [SKERRY_WAIT_BUDGET] = N_ ("Waiting for more budget"),
    [SKERRY_WAIT_NETWORK] = N_ ("Waiting for the network"),
    [SKERRY_WAIT_PROVIDER] = N_ ("Waiting for the provider"),
    [SKERRY_WAIT_RATE_LIMIT] = N_ ("Waiting out a rate limit"),
  };

  return wait != SKERRY_WAIT_NONE ? _ (labels[wait]) : NULL;
}

gboolean
skerry_wait_ends_by_itself (SkerryWait wait)
{
  return wait == SKERRY_WAIT_NETWORK || wait == SKERRY_WAIT_PROVIDER || wait == SKERRY_WAIT_RATE_LIMIT;
}

static char *
format_moment (gint64 microseconds)
{
  gboolean is_soon = microseconds - g_get_real_time () < 20 * G_TIME_SPAN_HOUR;

  return is_soon ? skerry_format_time_of_day (microseconds) : skerry_format_moment (microseconds);
}

char *
skerry_chat_wait_describe (SkerryChatWait wait)
{
  g_autofree char *moment = format_moment (wait.until);

  switch (wait.reason)
    {
    case SKERRY_WAIT_BUDGET:
      return g_strdup (_ ("The budget is used up. The turn goes on when there is more."));
    case SKERRY_WAIT_NETWORK:
      return g_strdup (_ ("The provider cannot be reached. The turn goes on as soon as it can be."));
    case SKERRY_WAIT_PROVIDER:
      return g_strdup_printf (_ ("The provider is not available. The turn goes on at %s."), moment);
    case SKERRY_WAIT_RATE_LIMIT:
      return g_strdup_printf (_ ("The provider’s rate limit was reached. The turn goes on at %s."), moment);
    default:
      return g_strdup (skerry_wait_get_label (wait.reason));
    }
}
