#include "profiles/skerry-profile.h"

#include "base/skerry-json.h"

struct _SkerryProfile
{
  GObject parent_instance;

  SkerryProfileDraft *draft;
  SkerryProfileSnapshot *snapshot;
  GBytes *picture;
  char *summary;
  char *digest; /* Of all the above, to tell whether an update changes anything. */
  SkerryServer *held;
  SkerryTokens *tokens;
};

enum
{
  PROP_ID = 1,
  PROP_NAME,
  PROP_DESCRIPTION,
  PROP_EMOJI,
  PROP_SUMMARY,
  PROP_PICTURE,
  PROP_ENABLED,
  PROP_LOCKED,
  PROP_DELETABLE,
  N_PROPS,
};

static GParamSpec *properties[N_PROPS];
static guint changed_signal;

G_DEFINE_FINAL_TYPE (SkerryProfile, skerry_profile, G_TYPE_OBJECT)

static void
hold (SkerryProfile *self, SkerryServer *server)
{
  if (server != NULL)
    skerry_server_hold (server);
  if (self->held != NULL)
    skerry_server_release (self->held);
  g_set_object (&self->held, server);
}

void
skerry_profile_release_server (SkerryProfile *self)
{
  hold (self, NULL);
}

static void
skerry_profile_finalize (GObject *object)
{
  SkerryProfile *self = SKERRY_PROFILE (object);

  skerry_profile_release_server (self);
  g_object_unref (self->tokens);
  g_clear_pointer (&self->draft, skerry_profile_draft_free);
  g_clear_pointer (&self->snapshot, skerry_profile_snapshot_unref);
  g_clear_pointer (&self->picture, g_bytes_unref);
  g_free (self->summary);
  g_free (self->digest);

  G_OBJECT_CLASS (skerry_profile_parent_class)->finalize (object);
}

static void
skerry_profile_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  SkerryProfile *self = SKERRY_PROFILE (object);
  const char *texts[] = { [PROP_ID] = self->snapshot->id,
                          [PROP_NAME] = self->snapshot->name,
                          [PROP_DESCRIPTION] = self->snapshot->description,
                          [PROP_EMOJI] = skerry_profile_get_emoji (self),
                          [PROP_SUMMARY] = self->summary };

  if (id < G_N_ELEMENTS (texts))
    g_value_set_string (value, texts[id]);
  else if (id == PROP_PICTURE)
    g_value_set_boxed (value, self->picture);
  else if (id == PROP_ENABLED)
    g_value_set_boolean (value, self->snapshot->enabled);
  else if (id == PROP_LOCKED)
    g_value_set_boolean (value, self->snapshot->locked);
  else
    g_value_set_boolean (value, skerry_profile_get_deletable (self));
}

static void
skerry_profile_class_init (SkerryProfileClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  const GParamFlags flags = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;

  object_class->finalize = skerry_profile_finalize;
  object_class->get_property = skerry_profile_get_property;

  properties[PROP_ID] = g_param_spec_string ("id", NULL, NULL, NULL, flags);
  properties[PROP_NAME] = g_param_spec_string ("name", NULL, NULL, NULL, flags);
  properties[PROP_DESCRIPTION] = g_param_spec_string ("description", NULL, NULL, NULL, flags);
  properties[PROP_EMOJI] = g_param_spec_string ("emoji", NULL, NULL, NULL, flags);
  properties[PROP_SUMMARY] = g_param_spec_string ("summary", NULL, NULL, NULL, flags);
  properties[PROP_PICTURE] = g_param_spec_boxed ("picture", NULL, NULL, G_TYPE_BYTES, flags);
  properties[PROP_ENABLED] = g_param_spec_boolean ("enabled", NULL, NULL, FALSE, flags);
  properties[PROP_LOCKED] = g_param_spec_boolean ("locked", NULL, NULL, FALSE, flags);
  properties[PROP_DELETABLE] = g_param_spec_boolean ("deletable", NULL, NULL, FALSE, flags);
  g_object_class_install_properties (object_class, N_PROPS, properties);

  changed_signal =
      g_signal_new ("changed", SKERRY_TYPE_PROFILE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
skerry_profile_init (SkerryProfile *self)
{
}

SkerryProfile *
skerry_profile_new (SkerryTokens *tokens)
{
  SkerryProfile *self = g_object_new (SKERRY_TYPE_PROFILE, NULL);

  self->tokens = tokens;
  return self;
}

SkerryTokens *
skerry_profile_get_tokens (SkerryProfile *self)
{
  return self->tokens;
}

static char *
digest_new (SkerryProfileDraft *draft, SkerryProfileSnapshot *snapshot, const char *summary)
{
  g_autoptr (JsonObject) record = skerry_profile_draft_to_json (draft, SKERRY_ENV_SET_STORED);
  g_autofree char *printed = skerry_json_print (record);
  g_autofree char *all = g_strdup_printf ("%d %s\n%s\n%s", snapshot->enabled, printed, summary, snapshot->instruction);

  return g_compute_checksum_for_string (G_CHECKSUM_SHA256, all, -1);
}

static void
notify_if (SkerryProfile *self, guint property, gboolean changed)
{
  if (changed)
    g_object_notify_by_pspec (G_OBJECT (self), properties[property]);
}

static gboolean
differs (const SkerryProfileDraft *a, const SkerryProfileDraft *b, SkerryProfileField field)
{
  return !g_str_equal (a->text[field], b->text[field]);
}

void
skerry_profile_update (SkerryProfile *self, SkerryProfileDraft *draft, SkerryProfileSnapshot *snapshot,
                       SkerryServer *server)
{
  g_autoptr (SkerryProfileDraft) old_draft = self->draft;
  g_autoptr (SkerryProfileSnapshot) old = self->snapshot;
  g_autofree char *old_summary = self->summary;
  g_autofree char *old_digest = self->digest;

  self->draft = draft;
  self->snapshot = skerry_profile_snapshot_ref (snapshot);
  self->summary = skerry_profile_snapshot_summarize (snapshot);
  self->digest = digest_new (draft, snapshot, self->summary);
  hold (self, snapshot->enabled ? server : NULL);
  if (old == NULL || differs (old_draft, draft, SKERRY_PROFILE_PICTURE))
    {
      g_clear_pointer (&self->picture, g_bytes_unref);
      self->picture = skerry_profile_draft_dup_picture (draft);
    }
  if (old == NULL || g_str_equal (old_digest, self->digest))
    return;

  notify_if (self, PROP_NAME, differs (old_draft, draft, SKERRY_PROFILE_NAME));
  notify_if (self, PROP_DESCRIPTION, differs (old_draft, draft, SKERRY_PROFILE_DESCRIPTION));
  notify_if (self, PROP_EMOJI, differs (old_draft, draft, SKERRY_PROFILE_EMOJI));
  notify_if (self, PROP_PICTURE, differs (old_draft, draft, SKERRY_PROFILE_PICTURE));
  notify_if (self, PROP_SUMMARY, !g_str_equal (old_summary, self->summary));
  notify_if (self, PROP_ENABLED, old->enabled != snapshot->enabled);
  g_signal_emit (self, changed_signal, 0);
}

const char *
skerry_profile_get_id (SkerryProfile *self)
{
  return self->snapshot->id;
}

const char *
skerry_profile_get_name (SkerryProfile *self)
{
  return self->snapshot->name;
}

const char *
skerry_profile_get_emoji (SkerryProfile *self)
{
  return self->draft->text[SKERRY_PROFILE_EMOJI];
}

GBytes *
skerry_profile_get_picture (SkerryProfile *self)
{
  return self->picture;
}

gboolean
skerry_profile_get_enabled (SkerryProfile *self)
{
  return self->snapshot->enabled;
}

gboolean
skerry_profile_get_locked (SkerryProfile *self)
{
  return self->snapshot->locked;
}

gboolean
skerry_profile_get_deletable (SkerryProfile *self)
{
  return !self->snapshot->locked && !g_str_equal (self->snapshot->id, SKERRY_GENERAL_PROFILE);
}

SkerryProfileSnapshot *
skerry_profile_get_snapshot (SkerryProfile *self)
{
  return self->snapshot;
}

SkerryProfileDraft *
skerry_profile_dup_draft (SkerryProfile *self)
{
  return skerry_profile_draft_copy (self->draft);
}
