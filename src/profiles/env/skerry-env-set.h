#pragma once

#include <json-glib/json-glib.h>

#include "profiles/env/skerry-env-item.h"

#define SKERRY_MAX_VARIABLES 32
#define SKERRY_MAX_FILES 16
/* Of the values that one sandbox gets, shared and own together. */
#define SKERRY_MAX_VARIABLES_SIZE (64 * 1024)

/* The variables and files of one profile, sandbox or project, as a draft in memory. Nothing here blocks, and nothing is
 * stored until SkerryProfiles saves it. The set remembers what it was loaded with, so that saving applies only its
 * edits. It belongs to whoever loaded it: use it on one thread, and give another thread a copy. */
#define SKERRY_TYPE_ENV_SET (skerry_env_set_get_type ())
G_DECLARE_FINAL_TYPE (SkerryEnvSet, skerry_env_set, SKERRY, ENV_SET, GObject)

typedef struct
{
  SkerryEnvItemKind kind;
  const char *name;
  const char *previous_name; /* Of the one that is edited, which may be the same; NULL to add one. */
  GBytes *value;             /* NULL keeps the previous value. A sensitive one cannot be unticked without a new one. */
  guint mode;                /* Of a file, or 0 for the default. */
  gboolean sensitive;
  const char *persistent_path; /* Where no file may be, or NULL. */
} SkerryEnvItemEdit;

typedef enum
{
  SKERRY_ENV_SET_API,    /* Hints instead of secrets. When read, an entry without a value keeps the one it has. */
  SKERRY_ENV_SET_EXPORT, /* No hints either. When read, a sensitive entry may have no value yet. */
  SKERRY_ENV_SET_PUBLIC, /* The administrator's file, which everyone can read, so nothing in it is sensitive. */
  SKERRY_ENV_SET_STORED,
} SkerryEnvSetForm;

SkerryEnvSet *skerry_env_set_new (void);
/* What a record in the store has. @record may be NULL. */
SkerryEnvSet *skerry_env_set_new_from_record (JsonObject *record);
SkerryEnvSet *skerry_env_set_copy (SkerryEnvSet *self);

/* Of SkerryEnvItem, in the order of their names. */
GListModel *skerry_env_set_get_list (SkerryEnvSet *self, SkerryEnvItemKind kind);
SkerryEnvItem *skerry_env_set_find (SkerryEnvSet *self, SkerryEnvItemKind kind, const char *name);
gboolean skerry_env_set_is_empty (SkerryEnvSet *self);
/* All items, variables before files. The array holds references. */
GPtrArray *skerry_env_set_dup_all (SkerryEnvSet *self);
/* Changes whenever a name, mode or value does, and contains no secret. "" for an empty set. */
char *skerry_env_set_dup_fingerprint (SkerryEnvSet *self);
/* Whether one sandbox can have all of it. @persistent_path may be NULL. */
gboolean skerry_env_set_check_fit (SkerryEnvSet *self, const char *persistent_path, GError **error);
/* What a sandbox gets from its profile's set and its own. Its own items win, and those without a value are left out. */
SkerryEnvSet *skerry_env_set_merge (SkerryEnvSet *shared, SkerryEnvSet *own);

/* Errors are in SKERRY_ENV_ITEM_ERROR, and leave the draft as it was. */
gboolean skerry_env_set_put (SkerryEnvSet *self, const SkerryEnvItemEdit *edit, GError **error);
/* FALSE if there was none. */
gboolean skerry_env_set_remove (SkerryEnvSet *self, SkerryEnvItemKind kind, const char *name);

/* Adds @item without any check, in place of one with the same name. */
void skerry_env_set_insert (SkerryEnvSet *self, SkerryEnvItem *item);
/* Gives @self the items of @other. */
void skerry_env_set_assign (SkerryEnvSet *self, SkerryEnvSet *other);

/* From now on, edits are counted from what @stored has. */
void skerry_env_set_rebase (SkerryEnvSet *self, SkerryEnvSet *stored);
/* Repeats on @target what was put and removed in @self. */
gboolean skerry_env_set_replay (SkerryEnvSet *self, SkerryEnvSet *target, GError **error);

/* Adds or replaces the variables of a .env file, all or none; an error names the line. Returns their names. Those
 * whose names cannot be used, such as PATH, are left out and listed in @skipped. */
GStrv skerry_env_set_import_env (SkerryEnvSet *self, GBytes *file, gboolean sensitive, GStrv *skipped, GError **error);

/* The members "variables" [{name, value, sensitive}] and "files" [{path, content or base64, mode, sensitive}].
 * Reading replaces each list that @object has, all or none. */
void skerry_env_set_write_json (SkerryEnvSet *self, JsonObject *object, SkerryEnvSetForm form);
gboolean skerry_env_set_read_json (SkerryEnvSet *self, JsonObject *object, SkerryEnvSetForm form, GError **error);
/* Adds or edits one such entry, as the API gives it. */
gboolean skerry_env_set_put_json (SkerryEnvSet *self, SkerryEnvItemKind kind, JsonObject *entry, GError **error);
