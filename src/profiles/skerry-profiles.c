#include "config.h"

#include <glib/gi18n.h>

#include "base/skerry-list-model.h"
#include "profiles/skerry-instruction.h"
#include "profiles/skerry-profiles-file.h"
#include "profiles/skerry-profiles-private.h"

enum
{
  PROP_GENERAL_INSTRUCTION = 1,
  PROP_PROBLEM,
  N_PROPS,
};

static GParamSpec *properties[N_PROPS];

SKERRY_DEFINE_STORE_MODEL (SkerryProfiles, SKERRY_TYPE_PROFILE, list)
G_DEFINE_FINAL_TYPE_WITH_CODE (SkerryProfiles, skerry_profiles, G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (G_TYPE_LIST_MODEL, list_model_init))

static SkerryProfile *
peek (SkerryProfiles *self, guint position)
{
  g_autoptr (SkerryProfile) profile = get_item (G_LIST_MODEL (self), position);

  return profile;
}

static void
skerry_profiles_finalize (GObject *object)
{
  SkerryProfiles *self = SKERRY_PROFILES (object);

  g_object_unref (self->list);
  g_object_unref (self->servers);
  g_object_unref (self->secret_store.store);
  g_object_unref (self->secret_store.keyring);
  g_hash_table_unref (self->locked);
  g_hash_table_unref (self->snapshots);
  g_hash_table_unref (self->switches);
  g_strfreev (self->locked_order);
  g_free (self->general_instruction);
  g_free (self->problem);
  g_mutex_clear (&self->records_lock);
  g_mutex_clear (&self->snapshots_lock);

  G_OBJECT_CLASS (skerry_profiles_parent_class)->finalize (object);
}

static void
skerry_profiles_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  SkerryProfiles *self = SKERRY_PROFILES (object);

  g_value_set_string (value, id == PROP_PROBLEM ? self->problem : self->general_instruction);
}

static void
skerry_profiles_class_init (SkerryProfilesClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  const GParamFlags flags = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;
  const GType type = SKERRY_TYPE_PROFILES;

  object_class->finalize = skerry_profiles_finalize;
  object_class->get_property = skerry_profiles_get_property;

  properties[PROP_GENERAL_INSTRUCTION] = g_param_spec_string ("general-instruction", NULL, NULL, NULL, flags);
  properties[PROP_PROBLEM] = g_param_spec_string ("problem", NULL, NULL, NULL, flags);
  g_object_class_install_properties (object_class, N_PROPS, properties);

  g_signal_new ("changed", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  g_signal_new ("turned-off", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1, G_TYPE_STRING);
  g_signal_new ("removed", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1, SKERRY_TYPE_PROFILE);
  g_signal_new ("env-changed", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1, G_TYPE_STRING);

  /* Workers make these too. See skerry_shared_types_prepare(). */
  g_type_class_unref (g_type_class_ref (SKERRY_TYPE_ENV_ITEM));
  g_type_class_unref (g_type_class_ref (SKERRY_TYPE_ENV_SET));
}

static GHashTable *
snapshots_new (void)
{
  return g_hash_table_new_full (g_str_hash, g_str_equal, NULL, (GDestroyNotify) skerry_profile_snapshot_unref);
}

static void
skerry_profiles_init (SkerryProfiles *self)
{
  g_mutex_init (&self->records_lock);
  g_mutex_init (&self->snapshots_lock);
  self->locked = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  self->switches = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->snapshots = snapshots_new ();
  self->list = g_list_store_new (SKERRY_TYPE_PROFILE);
  g_signal_connect_swapped (self->list, "items-changed", G_CALLBACK (g_list_model_items_changed), self);
}

SkerryProfile *
skerry_profiles_find (SkerryProfiles *self, const char *id)
{
  SkerryProfile *profile;

  for (guint i = 0; (profile = peek (self, i)) != NULL; i++)
    if (g_strcmp0 (skerry_profile_get_id (profile), id) == 0)
      break;
  return profile;
}

static SkerryServer *
server_of (SkerryProfiles *self, const SkerryProfileDraft *draft)
{
  return skerry_servers_find (self->servers, draft->text[SKERRY_PROFILE_SERVER], NULL);
}

static void
drop_missing (SkerryProfiles *self)
{
  for (guint i = get_n_items (G_LIST_MODEL (self)); i-- > 0;)
    {
      g_autoptr (SkerryProfile) profile = get_item (G_LIST_MODEL (self), i);

      if (g_hash_table_contains (self->snapshots, skerry_profile_get_id (profile)))
        continue;
      g_list_store_remove (self->list, i);
      g_signal_emit_by_name (self, "removed", profile);
      skerry_profile_leave (profile);
    }
}

/* Takes @draft. */
static void
place (SkerryProfiles *self, guint position, SkerryProfileDraft *draft)
{
  SkerryProfileSnapshot *snapshot = g_hash_table_lookup (self->snapshots, draft->text[SKERRY_PROFILE_ID]);
  SkerryProfile *known = skerry_profiles_find (self, snapshot->id);
  g_autoptr (SkerryProfile) profile = known != NULL ? g_object_ref (known) : skerry_profile_new ();
  gboolean turned_off = known != NULL && skerry_profile_get_enabled (known) && !snapshot->enabled;
  guint now_at;

  /* First, as the server is still held for the jobs that must be stopped. */
  if (turned_off)
    g_signal_emit_by_name (self, "turned-off", snapshot->id);
  skerry_profile_update (profile, draft, snapshot, server_of (self, draft));
  if (peek (self, position) == profile)
    return;
  if (g_list_store_find (self->list, profile, &now_at))
    g_list_store_remove (self->list, now_at);
  g_list_store_insert (self->list, position, profile);
}

void
skerry_profiles_refresh (SkerryProfiles *self)
{
  g_autofree char *old_instruction = self->general_instruction;
  g_autoptr (GHashTable) old_snapshots = self->snapshots;
  g_autoptr (GPtrArray) drafts = g_ptr_array_new ();
  g_auto (GStrv) ids = skerry_profiles_read_ids (self);
  GHashTable *snapshots = snapshots_new ();

  self->general_instruction = skerry_profiles_read_general_instruction (self);
  for (char **id = ids; *id != NULL; id++)
    {
      SkerryProfileDraft *draft = skerry_profiles_read_draft (self, *id, TRUE);

      if (draft == NULL)
        continue;

      SkerryProfileSnapshot *snapshot =
          skerry_profile_snapshot_new (draft, self->general_instruction, server_of (self, draft));

      snapshot->enabled = skerry_profiles_read_enabled (self, *id);
      snapshot->locked = skerry_profiles_is_locked (self, *id);
      g_hash_table_insert (snapshots, snapshot->id, snapshot);
      g_ptr_array_add (drafts, draft);
    }

  g_mutex_lock (&self->snapshots_lock);
  self->snapshots = snapshots;
  g_mutex_unlock (&self->snapshots_lock);

  drop_missing (self);
  for (guint i = 0; i < drafts->len; i++)
    place (self, i, drafts->pdata[i]);
  if (g_strcmp0 (old_instruction, self->general_instruction) != 0)
    g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_GENERAL_INSTRUCTION]);
  g_signal_emit_by_name (self, "changed");
}

static void
servers_changed_cb (SkerryProfiles *self, guint position, guint removed, guint added)
{
  for (guint i = position; i < position + added; i++)
    {
      g_autoptr (SkerryServer) server = g_list_model_get_item (G_LIST_MODEL (self->servers), i);

      g_signal_connect_object (server, "notify::name", G_CALLBACK (skerry_profiles_refresh), self, G_CONNECT_SWAPPED);
      g_signal_connect_object (server, "notify::folder", G_CALLBACK (skerry_profiles_refresh), self, G_CONNECT_SWAPPED);
    }
  skerry_profiles_refresh (self);
}

static char *
find_user_cb (SkerryProfiles *self, SkerryServer *server)
{
  SkerryProfile *profile;

  for (guint i = 0; (profile = peek (self, i)) != NULL; i++)
    if (g_str_equal (skerry_profile_get_snapshot (profile)->server, skerry_server_get_id (server)))
      return g_strdup_printf (_ ("The profile “%s” runs on this server. Move or delete it first."),
                              skerry_profile_get_name (profile));
  return NULL;
}

SkerryProfiles *
skerry_profiles_new (SkerryStore *store, SkerryKeyring *keyring, SkerryServers *servers)
{
  SkerryProfiles *self = g_object_new (SKERRY_TYPE_PROFILES, NULL);

  self->secret_store = (SkerrySecretStore){ g_object_ref (store), g_object_ref (keyring) };
  self->servers = g_object_ref (servers);
  skerry_profiles_load_administered (self);

  g_signal_connect_object (servers, "items-changed", G_CALLBACK (servers_changed_cb), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (servers, "find-user", G_CALLBACK (find_user_cb), self, G_CONNECT_SWAPPED);
  servers_changed_cb (self, 0, 0, g_list_model_get_n_items (G_LIST_MODEL (servers)));
  return self;
}

SkerryProfileSnapshot *
skerry_profiles_dup_snapshot (SkerryProfiles *self, const char *id, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->snapshots_lock);
  SkerryProfileSnapshot *snapshot = g_hash_table_lookup (self->snapshots, id);

  if (snapshot != NULL)
    return skerry_profile_snapshot_ref (snapshot);
  skerry_profiles_fail_unknown (id, error);
  return NULL;
}

const char *
skerry_profiles_get_general_instruction (SkerryProfiles *self)
{
  return self->general_instruction;
}

const char *
skerry_profiles_get_problem (SkerryProfiles *self)
{
  return self->problem;
}

char *
skerry_profiles_suggest_id (SkerryProfiles *self, const char *name)
{
  g_autofree char *ascii = g_str_to_ascii (name, "C");
  g_autoptr (GString) stem = g_string_new (NULL);

  for (const char *c = ascii; *c != '\0'; c++)
    if (g_ascii_isalnum (*c))
      g_string_append_c (stem, g_ascii_tolower (*c));
    else if (stem->len > 0 && stem->str[stem->len - 1] != '-')
      g_string_append_c (stem, '-');
  if (stem->len == 0)
    g_string_assign (stem, "profile");

  for (guint number = 1;; number++)
    {
      g_autofree char *suffix = number > 1 ? g_strdup_printf ("-%u", number) : g_strdup ("");

      g_string_truncate (stem, SKERRY_PROFILE_MAX_ID - strlen (suffix));
      g_string_truncate (stem, stem->len - g_str_has_suffix (stem->str, "-"));

      g_autofree char *id = g_strconcat (stem->str, suffix, NULL);

      if (skerry_profiles_find (self, id) == NULL)
        return g_steal_pointer (&id);
    }
}

gboolean
skerry_profiles_check_field (SkerryProfiles *self, SkerryProfileDraft *draft, SkerryProfileField field, gboolean is_new,
                             GError **error)
{
  if (!skerry_profile_draft_check_field (draft, field, error))
    return FALSE;

  if (field == SKERRY_PROFILE_ID && is_new && skerry_profiles_find (self, draft->text[field]) != NULL)
    g_set_error (error, SKERRY_PROFILE_ERROR, field, _ ("There is a profile “%s” already."), draft->text[field]);
  else if (field == SKERRY_PROFILE_SERVER && server_of (self, draft) == NULL)
    g_set_error (error, SKERRY_PROFILE_ERROR, field, _ ("There is no server “%s”."), draft->text[field]);
  else
    return TRUE;
  return FALSE;
}

SkerryProfileSnapshot *
skerry_profiles_preview (SkerryProfiles *self, const SkerryProfileDraft *draft, const char *general)
{
  g_autoptr (SkerryProfileDraft) tidy = skerry_profile_draft_copy (draft);
  g_autofree char *instruction = skerry_instruction_check_general (general ?: "", NULL);

  for (SkerryProfileField field = 0; field < SKERRY_PROFILE_N_FIELDS; field++)
    if (!skerry_profiles_check_field (self, tidy, field, FALSE, NULL))
      skerry_profile_draft_set (tidy, field, NULL);
  return skerry_profile_snapshot_new (tidy, instruction ?: self->general_instruction, server_of (self, tidy));
}
