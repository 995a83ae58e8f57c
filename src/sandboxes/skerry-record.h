#pragma once

#include "sandboxes/skerry-mounts.h"
#include "sandboxes/skerry-spec.h"
#include "store/skerry-sandbox-kinds.h"
#include "store/skerry-store.h"

/* What Skerry knows of a sandbox besides what the engine says. A sandbox's record is replaced, never changed. */
typedef struct
{
  char *id;
  SkerrySpec *spec;
  char *server; /* The ID of the other machine that it is on for life, or "". */
  char *engine_id;
  char *engine_address;
  char *image;
  char *generation;  /* "" for a container that another program made. */
  JsonArray *mounts; /* The main container's, as the Engine API takes them. */
  GStrv own_folders; /* Dependency folders that the project had at the start. */
  GStrv package_sources;
  char *persistent_path; /* These two are "" without a persistent folder. */
  char *persistent_volume;
  char *resolved_env;      /* The fingerprint of its variables and files, "" for none. */
  GStrv home_files;        /* Those of the files that lie in the home volume. */
  gboolean follows_memory; /* The limit is its profile's. */
  gboolean follows_cpus;
  gint64 created; /* In microseconds since 1970. */
  gint64 updated;
  gboolean pending_delete; /* Half made or half deleted: the next Skerry that finds it so removes what is left. */
} SkerryRecord;

SkerryRecord *skerry_record_new (const char *id, const SkerrySpec *spec, const SkerryDockerInfo *engine);
/* The copy has no keys and shares nothing, so another thread can have it. */
SkerryRecord *skerry_record_copy (const SkerryRecord *self);
void skerry_record_free (SkerryRecord *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryRecord, skerry_record_free)

void skerry_record_set_engine (SkerryRecord *self, const SkerryDockerInfo *engine);
gboolean skerry_record_is_foreign (const SkerryRecord *self);

JsonObject *skerry_record_to_json (const SkerryRecord *self);
SkerryRecord *skerry_record_from_json (JsonObject *object, GError **error);
/* Blocks. */
gboolean skerry_record_save (const SkerryRecord *self, SkerryStore *store, GError **error);

/* It points into the record. */
SkerryProtection skerry_record_get_protection (const SkerryRecord *self);
