#pragma once

#include "profiles/env/skerry-env-set.h"
#include "profiles/env/skerry-resolved-env.h"

struct _SkerryEnvItem
{
  GObject parent_instance;

  SkerryEnvItemKind kind;
  char *name;
  guint mode;
  gboolean sensitive;
  gsize size;
  char *hint;
  GBytes *value; /* Of a sensitive one, only until the keyring has it. */
  char *key;     /* Its name in the keyring. Each value gets a new one, so the key can stand for the value. */
};

/* Without a value. */
SkerryEnvItem *skerry_env_item_new (SkerryEnvItemKind kind, const char *name, guint mode, gboolean sensitive);
/* These two are for one that nobody else holds yet. */
void skerry_env_item_set_value (SkerryEnvItem *self, GBytes *value);
void skerry_env_item_inherit_value (SkerryEnvItem *self, SkerryEnvItem *previous);
gboolean skerry_env_item_refuse (GError **error, SkerryEnvItemField field, const char *format, ...)
    G_GNUC_PRINTF (3, 4);

/* A path in a container as people type it, made canonical; or NULL and SKERRY_ENV_ITEM_NAME. */
char *skerry_container_path_parse (const char *text, GError **error);

/* Variables before files. The array holds references. */
GPtrArray *skerry_env_set_dup_all (SkerryEnvSet *self);
/* Without any check. It takes the place of one with the same name. */
void skerry_env_set_insert (SkerryEnvSet *self, SkerryEnvItem *env_item);
/* Gives @self the entries of @other. */
void skerry_env_set_assign (SkerryEnvSet *self, SkerryEnvSet *other);

/* From now on, edits are counted from what @stored has. */
void skerry_env_set_rebase (SkerryEnvSet *self, SkerryEnvSet *stored);
/* Repeats on @target what was put and removed in @self. */
gboolean skerry_env_set_replay (SkerryEnvSet *self, SkerryEnvSet *target, GError **error);

/* What a sandbox gets from two sides: the own wins, and whatever has no value yet is left out. */
SkerryEnvSet *skerry_env_set_merge (SkerryEnvSet *shared, SkerryEnvSet *own);
/* Whether one sandbox can have all of it. @persistent_path may be NULL. */
gboolean skerry_env_set_check_fit (SkerryEnvSet *self, const char *persistent_path, GError **error);
char *skerry_env_set_dup_fingerprint (SkerryEnvSet *self);

/* What a record in the store has. @record may be NULL. */
SkerryEnvSet *skerry_env_set_new_from_record (JsonObject *record);

/* @values has a GBytes for each of skerry_env_set_dup_all(), and is kept. */
SkerryResolvedEnv *skerry_resolved_env_new (SkerryEnvSet *env_set, GPtrArray *values);

/* NULL if @text is not base64, which GLib's decoder would not notice. */
GBytes *skerry_parse_base64 (const char *text);
