#include "config.h"

#include "gateway/guard/skerry-host-visit.h"

#include "base/skerry-json.h"
#include "gateway/guard/skerry-host-pattern.h"

#include <glib/gi18n.h>

#define NOTIFY_MS 500

struct _SkerryHostVisit
{
  GObject parent_instance;

  char *host;
  guint16 port;
  char *title;
  char *private_pattern;
  GDateTime *first_time;
  GDateTime *last_time;
  guint attempts;
  guint64 bytes_sent;
  guint64 bytes_received;
  SkerryVerdict verdict;
  gboolean has_secret;
  guint notify_source;
};

G_DEFINE_FINAL_TYPE (SkerryHostVisit, skerry_host_visit, G_TYPE_OBJECT)

G_DEFINE_ENUM_TYPE (SkerryVerdict, skerry_verdict, G_DEFINE_ENUM_VALUE (SKERRY_VERDICT_WAITING, "waiting"),
                    G_DEFINE_ENUM_VALUE (SKERRY_VERDICT_UNANSWERED, "unanswered"),
                    G_DEFINE_ENUM_VALUE (SKERRY_VERDICT_ALLOWED, "allowed"),
                    G_DEFINE_ENUM_VALUE (SKERRY_VERDICT_ALLOWED_ONCE, "allowed-once"),
                    G_DEFINE_ENUM_VALUE (SKERRY_VERDICT_DENIED, "denied"),
                    G_DEFINE_ENUM_VALUE (SKERRY_VERDICT_PRIVATE, "private"),
                    G_DEFINE_ENUM_VALUE (SKERRY_VERDICT_UNREACHABLE, "unreachable"),
                    G_DEFINE_ENUM_VALUE (SKERRY_VERDICT_UPLOAD_REFUSED, "upload-refused"))

enum
{
  PROP_HOST = 1,
  PROP_PORT,
  PROP_TITLE,
  PROP_FIRST_TIME,
  PROP_LAST_TIME,
  PROP_ATTEMPTS,
  PROP_BYTES_SENT,
  PROP_BYTES_RECEIVED,
  PROP_VERDICT,
  PROP_VERDICT_LABEL,
  PROP_PATTERN,
  N_PROPS
};

static GParamSpec *properties[N_PROPS];

static void
skerry_host_visit_finalize (GObject *object)
{
  SkerryHostVisit *self = SKERRY_HOST_VISIT (object);

  g_clear_handle_id (&self->notify_source, g_source_remove);
  g_free (self->host);
  g_free (self->title);
  g_free (self->private_pattern);
  g_date_time_unref (self->first_time);
  g_date_time_unref (self->last_time);
  G_OBJECT_CLASS (skerry_host_visit_parent_class)->finalize (object);
}

static void
skerry_host_visit_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  SkerryHostVisit *self = SKERRY_HOST_VISIT (object);

  switch (id)
    {
    case PROP_HOST:
    case PROP_TITLE:
      g_value_set_string (value, id == PROP_HOST ? self->host : self->title);
      break;
    case PROP_PORT:
    case PROP_ATTEMPTS:
      g_value_set_uint (value, id == PROP_PORT ? self->port : self->attempts);
      break;
    case PROP_FIRST_TIME:
    case PROP_LAST_TIME:
      g_value_set_boxed (value, id == PROP_FIRST_TIME ? self->first_time : self->last_time);
      break;
    case PROP_BYTES_SENT:
    case PROP_BYTES_RECEIVED:
      g_value_set_uint64 (value, id == PROP_BYTES_SENT ? self->bytes_sent : self->bytes_received);
      break;
    case PROP_VERDICT:
      g_value_set_enum (value, self->verdict);
      break;
    case PROP_VERDICT_LABEL:
      g_value_set_string (value, skerry_host_visit_get_verdict_label (self));
      break;
    case PROP_PATTERN:
      g_value_set_string (value, skerry_host_visit_get_pattern (self));
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
skerry_host_visit_class_init (SkerryHostVisitClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  const GParamFlags flags = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;

  object_class->finalize = skerry_host_visit_finalize;
  object_class->get_property = skerry_host_visit_get_property;

  properties[PROP_HOST] = g_param_spec_string ("host", NULL, NULL, NULL, flags);
  properties[PROP_PORT] = g_param_spec_uint ("port", NULL, NULL, 0, G_MAXUINT16, 0, flags);
  properties[PROP_TITLE] = g_param_spec_string ("title", NULL, NULL, NULL, flags);
  properties[PROP_FIRST_TIME] = g_param_spec_boxed ("first-time", NULL, NULL, G_TYPE_DATE_TIME, flags);
  properties[PROP_LAST_TIME] = g_param_spec_boxed ("last-time", NULL, NULL, G_TYPE_DATE_TIME, flags);
  properties[PROP_ATTEMPTS] = g_param_spec_uint ("attempts", NULL, NULL, 0, G_MAXUINT, 0, flags);
  properties[PROP_BYTES_SENT] = g_param_spec_uint64 ("bytes-sent", NULL, NULL, 0, G_MAXUINT64, 0, flags);
  properties[PROP_BYTES_RECEIVED] = g_param_spec_uint64 ("bytes-received", NULL, NULL, 0, G_MAXUINT64, 0, flags);
  properties[PROP_VERDICT] = g_param_spec_enum ("verdict", NULL, NULL, SKERRY_TYPE_VERDICT, 0, flags);
  properties[PROP_VERDICT_LABEL] = g_param_spec_string ("verdict-label", NULL, NULL, NULL, flags);
  properties[PROP_PATTERN] = g_param_spec_string ("pattern", NULL, NULL, NULL, flags);
  g_object_class_install_properties (object_class, N_PROPS, properties);
}

static void
skerry_host_visit_init (SkerryHostVisit *self)
{
  self->first_time = g_date_time_new_now_local ();
  self->last_time = g_date_time_ref (self->first_time);
}

SkerryHostVisit *
skerry_host_visit_new (const char *host, guint16 port)
{
  SkerryHostVisit *self = g_object_new (SKERRY_TYPE_HOST_VISIT, NULL);

  self->host = g_strdup (host);
  self->port = port;
  self->title = skerry_host_format (host, port == SKERRY_HTTP_PORT || port == SKERRY_HTTPS_PORT ? 0 : port);
  self->attempts = 1;
  return self;
}

static void
notify_range (SkerryHostVisit *self, guint first, guint last)
{
  g_object_freeze_notify (G_OBJECT (self));
  for (guint id = first; id <= last; id++)
    g_object_notify_by_pspec (G_OBJECT (self), properties[id]);
  g_object_thaw_notify (G_OBJECT (self));
}

static void
notify_counts (gpointer data)
{
  SkerryHostVisit *self = data;

  self->notify_source = 0;
  notify_range (self, PROP_LAST_TIME, PROP_BYTES_RECEIVED);
}

void
skerry_host_visit_add_bytes (SkerryHostVisit *self, gsize sent, gsize received)
{
  self->bytes_sent += sent;
  self->bytes_received += received;
  if (self->notify_source == 0)
    self->notify_source = g_timeout_add_once (NOTIFY_MS, notify_counts, self);
}

void
skerry_host_visit_add_attempt (SkerryHostVisit *self)
{
  self->attempts++;
  g_date_time_unref (self->last_time);
  self->last_time = g_date_time_new_now_local ();
  skerry_host_visit_add_bytes (self, 0, 0);
}

void
skerry_host_visit_set_verdict (SkerryHostVisit *self, SkerryVerdict verdict)
{
  if (self->verdict == verdict)
    return;
  self->verdict = verdict;
  g_debug ("Host %s, port %u: %s", self->host, self->port, skerry_host_visit_get_verdict_label (self));
  notify_range (self, PROP_VERDICT, PROP_PATTERN);
}

void
skerry_host_visit_set_private (SkerryHostVisit *self, const char *address)
{
  g_free (self->private_pattern);
  self->private_pattern = skerry_host_format (address, self->port);
  skerry_host_visit_set_verdict (self, SKERRY_VERDICT_PRIVATE);
}

const char *
skerry_host_visit_get_host (SkerryHostVisit *self)
{
  return self->host;
}

guint
skerry_host_visit_get_port (SkerryHostVisit *self)
{
  return self->port;
}

const char *
skerry_host_visit_get_title (SkerryHostVisit *self)
{
  return self->title;
}

const char *
skerry_host_visit_get_pattern (SkerryHostVisit *self)
{
  return self->verdict == SKERRY_VERDICT_PRIVATE ? self->private_pattern : self->title;
}

GDateTime *
skerry_host_visit_get_first_time (SkerryHostVisit *self)
{
  return self->first_time;
}

GDateTime *
skerry_host_visit_get_last_time (SkerryHostVisit *self)
{
  return self->last_time;
}

guint
skerry_host_visit_get_attempts (SkerryHostVisit *self)
{
  return self->attempts;
}

guint64
skerry_host_visit_get_bytes_sent (SkerryHostVisit *self)
{
  return self->bytes_sent;
}

guint64
skerry_host_visit_get_bytes_received (SkerryHostVisit *self)
{
  return self->bytes_received;
}

SkerryVerdict
skerry_host_visit_get_verdict (SkerryHostVisit *self)
{
  return self->verdict;
}

const char *
skerry_host_visit_get_verdict_label (SkerryHostVisit *self)
{
  static const char *const labels[] = {
    [SKERRY_VERDICT_WAITING] = N_ ("Waiting"),         [SKERRY_VERDICT_UNANSWERED] = N_ ("Not answered"),
    [SKERRY_VERDICT_ALLOWED] = N_ ("Allowed"),         [SKERRY_VERDICT_ALLOWED_ONCE] = N_ ("Allowed once"),
    [SKERRY_VERDICT_DENIED] = N_ ("Denied"),           [SKERRY_VERDICT_PRIVATE] = N_ ("Private address"),
    [SKERRY_VERDICT_UNREACHABLE] = N_ ("Unreachable"), [SKERRY_VERDICT_UPLOAD_REFUSED] = N_ ("Upload refused"),
  };

  return _ (labels[self->verdict]);
}

void
skerry_host_visit_search_for_secrets (SkerryHostVisit *self, SkerrySecrets *secrets)
{
  g_autofree char *masked = secrets != NULL ? skerry_secrets_mask_text (secrets, self->host) : NULL;

  self->has_secret |= masked != NULL && !g_str_equal (masked, self->host);
}

gboolean
skerry_host_visit_has_secret (SkerryHostVisit *self)
{
  return self->has_secret;
}

JsonObject *
skerry_host_visit_to_json (SkerryHostVisit *self)
{
  g_autoptr (GEnumClass) verdicts = g_type_class_ref (SKERRY_TYPE_VERDICT);
  g_autofree char *authority = skerry_host_format (self->host, self->port);
  JsonObject *object = json_object_new ();

  json_object_set_string_member (object, "host", authority);
  json_object_set_string_member (object, "verdict", g_enum_get_value (verdicts, self->verdict)->value_nick);
  if (self->verdict == SKERRY_VERDICT_PRIVATE)
    json_object_set_string_member (object, "private", self->private_pattern);
  json_object_set_int_member (object, "first", g_date_time_to_unix (self->first_time));
  json_object_set_int_member (object, "last", g_date_time_to_unix (self->last_time));
  json_object_set_int_member (object, "attempts", self->attempts);
  json_object_set_int_member (object, "sent", (gint64) self->bytes_sent);
  json_object_set_int_member (object, "received", (gint64) self->bytes_received);
  return object;
}

static void
read_time (JsonObject *object, const char *member, GDateTime **field)
{
  GDateTime *time = g_date_time_new_from_unix_local (skerry_json_get_int (object, member, 0));

  if (time == NULL)
    return;
  g_date_time_unref (*field);
  *field = time;
}

SkerryHostVisit *
skerry_host_visit_from_json (JsonObject *object)
{
  g_autoptr (GEnumClass) verdicts = g_type_class_ref (SKERRY_TYPE_VERDICT);
  const GEnumValue *verdict = g_enum_get_value_by_nick (verdicts, skerry_json_get_string (object, "verdict") ?: "");
  guint16 port = 0;
  g_autofree char *host = skerry_host_parse (skerry_json_get_string (object, "host") ?: "", &port);

  if (host == NULL || port == 0 || verdict == NULL)
    return NULL;

  SkerryHostVisit *self = skerry_host_visit_new (host, port);

  self->verdict = verdict->value == SKERRY_VERDICT_WAITING ? SKERRY_VERDICT_UNANSWERED : verdict->value;
  self->private_pattern = g_strdup (skerry_json_get_string (object, "private") ?: self->title);
  read_time (object, "first", &self->first_time);
  read_time (object, "last", &self->last_time);
  self->attempts = CLAMP (skerry_json_get_int (object, "attempts", 1), 1, G_MAXUINT);
  self->bytes_sent = MAX (skerry_json_get_int (object, "sent", 0), 0);
  self->bytes_received = MAX (skerry_json_get_int (object, "received", 0), 0);
  return self;
}
