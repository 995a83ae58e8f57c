#pragma once

#include "environment/skerry-environment.h"
#include "profiles/env/skerry-env-set.h"
#include "profiles/skerry-file-choices.h"

#define SKERRY_GENERAL_PROFILE "general"
#define SKERRY_PROFILE_MAX_ID 16
#define SKERRY_PROFILE_MAX_PICTURE (256 * 1024)

/* The code of an error in this domain is the field at fault. */
#define SKERRY_PROFILE_ERROR (skerry_profile_error_quark ())
GQuark skerry_profile_error_quark (void);

typedef enum
{
  SKERRY_PROFILE_ID,
  SKERRY_PROFILE_NAME,
  SKERRY_PROFILE_DESCRIPTION,
  SKERRY_PROFILE_EMOJI,
  SKERRY_PROFILE_PICTURE, /* A PNG or JPEG file in base64. It is shown rather than the emoji. */
  SKERRY_PROFILE_SERVER,  /* A server's ID. */
  SKERRY_PROFILE_IMAGE,
  SKERRY_PROFILE_RUNTIMES, /* `go python@3.12`, as are the tools. */
  SKERRY_PROFILE_TOOLS,
  SKERRY_PROFILE_PACKAGES, /* Separated by commas or white space, as the allowed hosts are. */
  SKERRY_PROFILE_CPUS,
  SKERRY_PROFILE_MEMORY,
  SKERRY_PROFILE_NETWORK, /* guarded, open or offline */
  SKERRY_PROFILE_ALLOWED_HOSTS,
  SKERRY_PROFILE_LIFETIME,   /* `90 s`, `2h`, `1 h 30 min` or `never`. Minutes without a unit. */
  SKERRY_PROFILE_TIME_LIMIT, /* The same, but seconds without a unit. */
  SKERRY_PROFILE_PERSISTENT_PATH,
  SKERRY_PROFILE_INSTRUCTION,
  SKERRY_PROFILE_N_FIELDS,
} SkerryProfileField;

/* A profile's settings as people type them, for editing, checking and storing. It is a plain value that owns its
 * members: use it on one thread, and give another thread a copy. */
typedef struct
{
  char *text[SKERRY_PROFILE_N_FIELDS]; /* Never NULL. A blank one inherits the default. */
  gboolean persistent;                 /* The persistent folder is on. */
  gboolean instruction_alone;          /* The instruction stands alone instead of following the General one. */
  SkerryEnvSet *env_set;               /* The shared variables and files. */
  SkerryFileChoices *choices;          /* For its commands in every project. */
} SkerryProfileDraft;

SkerryProfileDraft *skerry_profile_draft_new (void);
SkerryProfileDraft *skerry_profile_draft_copy (const SkerryProfileDraft *self);
void skerry_profile_draft_free (SkerryProfileDraft *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryProfileDraft, skerry_profile_draft_free)

void skerry_profile_draft_set (SkerryProfileDraft *self, SkerryProfileField field, const char *text);
void skerry_profile_draft_set_env_set (SkerryProfileDraft *self, SkerryEnvSet *env_set);
/* The field, or its default if it is blank. */
const char *skerry_profile_draft_get_effective (const SkerryProfileDraft *self, SkerryProfileField field);
/* The words of a list that has been checked, such as the packages. */
GStrv skerry_profile_draft_dup_words (const SkerryProfileDraft *self, SkerryProfileField field);
/* What its image is made from. The draft has been checked. */
SkerryEnvironment *skerry_profile_draft_dup_environment (const SkerryProfileDraft *self);
/* The picture as bytes, or NULL for none. Scale it down first. */
void skerry_profile_draft_set_picture (SkerryProfileDraft *self, GBytes *picture);
GBytes *skerry_profile_draft_dup_picture (const SkerryProfileDraft *self);
/* NULL while the persistent folder is off. */
const char *skerry_profile_draft_get_persistent_path (const SkerryProfileDraft *self);

/* Tidies a field (white space, case, units), then checks it. Whether the ID is free and the server exists is left to
 * skerry_profiles_check_field(). */
gboolean skerry_profile_draft_check_field (SkerryProfileDraft *self, SkerryProfileField field, GError **error);
/* A fault is SKERRY_ERROR_INVALID. */
gboolean skerry_profile_draft_check_choices (SkerryProfileDraft *self, GError **error);
gboolean skerry_profile_draft_check (SkerryProfileDraft *self, GError **error);

/* What a blank field stands for, as it would be typed: `node:22-bookworm`, `2`, `2 GiB`, `open`, `30 min`. */
const char *skerry_profile_field_get_default (SkerryProfileField field);

/* With the variables and files, as skerry_env_set_write_json() gives them. */
JsonObject *skerry_profile_draft_to_json (const SkerryProfileDraft *self, SkerryEnvSetForm form);
/* Takes the members that @object has, and leaves the other fields alone. Null is blank. */
gboolean skerry_profile_draft_read_json (SkerryProfileDraft *self, JsonObject *object, SkerryEnvSetForm form,
                                         GError **error);
