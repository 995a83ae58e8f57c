#pragma once

#include "profiles/env/skerry-secret-store.h"
#include "profiles/skerry-profiles.h"
#include "servers/skerry-servers.h"

struct _SkerryProfiles
{
  GObject parent_instance;

  /* For any thread. */
  SkerrySecretStore secret_store;
  GHashTable *locked; /* An administrator's profile's ID → its record as text. It never changes. */
  GStrv locked_order;
  GMutex records_lock; /* Held while records are read, changed and written back. */
  GMutex snapshots_lock;
  GHashTable *snapshots; /* ID → SkerryProfileSnapshot */

  /* For the main thread. */
  SkerryServers *servers;
  GListStore *list;
  char *general_instruction;
  char *problem;
  GQueue changes;       /* GTask; the first is under way. */
  GHashTable *switches; /* ID → the last task that was asked to switch it. */
};

/* skerry-profiles.c */

/* Brings the list in line with the store. */
void skerry_profiles_refresh (SkerryProfiles *self);

/* skerry-profile-records.c: for any thread. Writing blocks, and needs the records' lock. */

/* NULL if there is no such profile. */
SkerryProfileDraft *skerry_profiles_read_draft (SkerryProfiles *self, const char *id, gboolean with_picture);
/* In the cards' order. */
GStrv skerry_profiles_read_ids (SkerryProfiles *self);
gboolean skerry_profiles_read_enabled (SkerryProfiles *self, const char *id);
char *skerry_profiles_read_general_instruction (SkerryProfiles *self);
gboolean skerry_profiles_is_locked (SkerryProfiles *self, const char *id);
gboolean skerry_profiles_fail_unknown (const char *id, GError **error);

/* Gives the stored profile the settings of @draft, and the edits made to its supplies. A new one starts as @enabled. */
gboolean skerry_profiles_write_draft (SkerryProfiles *self, const SkerryProfileDraft *draft, gboolean enabled,
                                      GError **error);
gboolean skerry_profiles_erase (SkerryProfiles *self, const char *id, GError **error);
gboolean skerry_profiles_write_order (SkerryProfiles *self, GStrv ids, GError **error);
gboolean skerry_profiles_write_enabled (SkerryProfiles *self, const char *id, gboolean enabled, GError **error);
gboolean skerry_profiles_write_general_instruction (SkerryProfiles *self, const char *text, GError **error);

/* skerry-profiles-change.c */

/* The steps of one change, of which each may be NULL. Each gets the task's data. */
typedef struct
{
  gboolean (*prepare) (SkerryProfiles *self, gpointer data, GError **error); /* On the main thread, in its turn. */
  gboolean (*write) (SkerryProfiles *self, gpointer data, GError **error);   /* On a worker, with the lock. */
  void (*succeed) (SkerryProfiles *self, gpointer data);                     /* On the main thread. */
} SkerryProfilesSteps;

/* Takes @task, and returns a boolean on it. */
void skerry_profiles_enqueue (SkerryProfiles *self, GTask *task, const SkerryProfilesSteps *steps);

/* skerry-profiles-supplies.c */

/* Whether the own sides that meet this profile still fit with it. */
gboolean skerry_profiles_check_own_sides (SkerryProfiles *self, const SkerryProfileDraft *draft, GError **error);

/* skerry-profile.c */

SkerryProfile *skerry_profile_new (void);
/* Takes @draft. The profile holds @server, which may be NULL, while it is on. */
void skerry_profile_update (SkerryProfile *self, SkerryProfileDraft *draft, SkerryProfileSnapshot *snapshot,
                            SkerryServer *server);
void skerry_profile_leave (SkerryProfile *self);

/* skerry-profile-snapshot.c. The draft has been checked; @server is NULL if there is none by its ID. */

SkerryProfileSnapshot *skerry_profile_snapshot_new (const SkerryProfileDraft *draft, const char *general_instruction,
                                                    SkerryServer *server);

/* skerry-profile-draft.c and skerry-profile-check.c */

/* The field, or its default. */
const char *skerry_profile_draft_get_effective (const SkerryProfileDraft *self, SkerryProfileField field);
GStrv skerry_profile_draft_dup_words (const SkerryProfileDraft *self, SkerryProfileField field);
/* Without white space of any kind at its ends. */
char *skerry_profile_text_strip (const char *text);
