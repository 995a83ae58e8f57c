#pragma once

#include "gateway/providers/skerry-served-model.h"
#include "sandboxes/spec/skerry-spec.h"
#include "store/skerry-sandbox-kinds.h"
#include "store/skerry-store.h"

/* What Skerry stores of an agent sandbox. Anybody may read the fields, and only the functions below write them. Each
 * thread has a copy of its own: the record that a SkerrySandbox shows is replaced, never changed. */
typedef struct
{
  char *id;
  SkerrySpec *spec;
  char *server; /* The ID of the other machine that it is on for life, or "". */
  char *engine_id;
  char *engine_address;
  char *image;
  char *agent_version; /* The one in its image. "" if an earlier Skerry made the record. */
  char *generation;    /* "" for a container that another program made. */
  GPtrArray *mounts;   /* The main container's, as SkerryMount. */
  GStrv package_sources;
  GPtrArray *served_models; /* SkerryServedModel, as its agent was told of them. */
  char *persistent_path;    /* These two are "" without a persistent folder. */
  char *persistent_volume;
  char *env_fingerprint;   /* Of its variables and files, "" for none. */
  GStrv home_files;        /* Those of the files that lie in the home volume. */
  char *own_setup;         /* The fingerprint of its copy of the user's own files; "" from an earlier Skerry. */
  gboolean follows_memory; /* The limit is its profile's. */
  gboolean follows_cpus;
  gboolean has_trust_variables; /* An earlier Skerry did not set them. */
  gint64 created;               /* In microseconds since 1970. */
  gint64 updated;
  gboolean pending_delete; /* Half made or half deleted: the next Skerry that finds it so removes what is left. */
} SkerryRecord;

/* Without containers yet. */
SkerryRecord *skerry_record_new (const char *id, const SkerrySpec *spec, const char *server,
                                 const SkerryRuntimeInfo *engine);
/* The successor of @old, with @project as the resolved path of the spec's. */
SkerryRecord *skerry_record_new_generation (const SkerryRecord *old, const SkerrySpec *spec,
                                            const SkerryRuntimeInfo *engine, const char *project);
/* For a main container that another program made. */
SkerryRecord *skerry_record_new_foreign (const char *id, const SkerryContainer *container,
                                         const SkerryRuntimeInfo *engine);
/* The copy has no keys and shares nothing, so another thread can have it. */
SkerryRecord *skerry_record_copy (const SkerryRecord *self);
void skerry_record_free (SkerryRecord *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryRecord, skerry_record_free)

void skerry_record_set_engine (SkerryRecord *self, const SkerryRuntimeInfo *engine);
/* For an adopted sandbox, whose name may be taken here. */
void skerry_record_set_server_and_name (SkerryRecord *self, const char *server, const char *name);
/* @path is NULL without a persistent folder. */
void skerry_record_set_persistent (SkerryRecord *self, const char *path, const char *volume);
/* Sets the limits that follow a profile with these, and notes which do. @old is the generation before. */
void skerry_record_inherit_limits (SkerryRecord *self, const SkerryRecord *old, guint64 memory, double cpus);
void skerry_record_take_env (SkerryRecord *self, char *fingerprint, GStrv home_files);
void skerry_record_set_own_setup (SkerryRecord *self, const char *fingerprint);
void skerry_record_take_package_sources (SkerryRecord *self, GStrv sources);
void skerry_record_take_served_models (SkerryRecord *self, GPtrArray *models);
/* For an edit that needs no new containers. */
void skerry_record_adopt_rules (SkerryRecord *self, const SkerrySpec *spec);
/* Whether it asks for the same image as @old did, even if that was built in an earlier Skerry's way. */
gboolean skerry_record_has_same_recipe (const SkerryRecord *self, const SkerryRecord *old);
void skerry_record_keep_image (SkerryRecord *self, const SkerryRecord *old);
/* The last step before its containers are made, so it also sets the time of the update. */
void skerry_record_take_mounts (SkerryRecord *self, GPtrArray *mounts);

gboolean skerry_record_is_foreign (const SkerryRecord *self);
/* Whether its container has a private copy of the project. */
gboolean skerry_record_has_copy (const SkerryRecord *self);
/* Whether an earlier Skerry made its container, which mounts the project although the user did not share that. */
gboolean skerry_record_needs_copy (const SkerryRecord *self);
/* Whether an earlier Skerry made its container, which has to be made anew for that or another reason. */
gboolean skerry_record_needs_remaking (const SkerryRecord *self);
/* Whether a network with the sandbox's label is no leftover. */
gboolean skerry_record_may_have_network (const SkerryRecord *self);

JsonObject *skerry_record_to_json (const SkerryRecord *self);
SkerryRecord *skerry_record_from_json (JsonObject *object, GError **error);
SkerryRecord *skerry_record_load (SkerryStore *store, const char *id, GError **error);
/* Blocks. */
gboolean skerry_record_save (const SkerryRecord *self, SkerryStore *store, GError **error);
void skerry_record_save_later (const SkerryRecord *self, SkerryStore *store);
/* Blocks. Stores it with pending_delete set. If that fails, nothing changes. */
gboolean skerry_record_mark_pending_delete (SkerryRecord *self, SkerryStore *store, GError **error);
