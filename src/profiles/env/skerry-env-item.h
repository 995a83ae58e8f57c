#pragma once

#include <gio/gio.h>

#define SKERRY_VARIABLE_MAX_NAME 64
#define SKERRY_VARIABLE_MAX_VALUE (8 * 1024)
#define SKERRY_FILE_MAX_PATH 255
#define SKERRY_FILE_MAX_SIZE (64 * 1024)
#define SKERRY_FILE_DEFAULT_MODE 0600
/* The choices, for an array's braces. */
#define SKERRY_FILE_MODES 0600, 0640, 0644, 0660, 0400

/* The code of an error in this domain is the field at fault. */
#define SKERRY_ENV_ITEM_ERROR (skerry_env_item_error_quark ())
GQuark skerry_env_item_error_quark (void);

typedef enum
{
  SKERRY_ENV_ITEM_NAME,  /* Or a file's path. */
  SKERRY_ENV_ITEM_VALUE, /* Or a file's content. */
  SKERRY_ENV_ITEM_MODE,
  SKERRY_ENV_ITEM_COUNT, /* No field: there are too many. */
} SkerryEnvItemField;

typedef enum
{
  SKERRY_ENV_ITEM_VARIABLE,
  SKERRY_ENV_ITEM_FILE,
  SKERRY_ENV_ITEM_N_KINDS,
} SkerryEnvItemKind;

/* One environment variable or file that a sandbox gets. It never changes, so any thread may hold a reference. An edit
 * puts a new item in its place in the SkerryEnvSet. */
#define SKERRY_TYPE_ENV_ITEM (skerry_env_item_get_type ())
G_DECLARE_FINAL_TYPE (SkerryEnvItem, skerry_env_item, SKERRY, ENV_ITEM, GObject)

/* These check nothing: people's input goes through skerry_env_set_put(). */

/* With a NULL @value, the item needs a value. */
SkerryEnvItem *skerry_env_item_new (SkerryEnvItemKind kind, const char *name, guint mode, gboolean sensitive,
                                    GBytes *value);
/* A sensitive item whose value the keyring has under @key. */
SkerryEnvItem *skerry_env_item_new_in_keyring (SkerryEnvItemKind kind, const char *name, guint mode, const char *key,
                                               gsize size, const char *hint);
/* An item with the kind and value of @previous. A value in the keyring stays sensitive. */
SkerryEnvItem *skerry_env_item_new_from_previous (SkerryEnvItem *previous, const char *name, guint mode,
                                                  gboolean sensitive);

SkerryEnvItemKind skerry_env_item_get_kind (SkerryEnvItem *self);
/* A variable's name or a file's path. */
const char *skerry_env_item_get_name (SkerryEnvItem *self);
guint skerry_env_item_get_mode (SkerryEnvItem *self);
gsize skerry_env_item_get_size (SkerryEnvItem *self);
gboolean skerry_env_item_get_sensitive (SkerryEnvItem *self);
/* NULL if it is sensitive. A NUL follows the bytes, so a variable's data is a string. */
GBytes *skerry_env_item_get_value (SkerryEnvItem *self);
/* The same, even if it is sensitive, so never show it. NULL once the keyring has the value. */
GBytes *skerry_env_item_get_raw_value (SkerryEnvItem *self);
/* The value's name in the keyring, or NULL. Each value gets a new key, so equal keys mean equal values. */
const char *skerry_env_item_get_key (SkerryEnvItem *self);
/* The last 4 characters of a sensitive value that has 12 or more, else NULL. */
const char *skerry_env_item_get_hint (SkerryEnvItem *self);
/* It was imported without its secret, and sandboxes do not get it until it has one. */
gboolean skerry_env_item_get_needs_value (SkerryEnvItem *self);

/* For a form, as the user types. The first gives the name or path tidied. @persistent_path may be NULL. */
char *skerry_env_item_check_name (SkerryEnvItemKind kind, const char *name, const char *persistent_path,
                                  GError **error);
gboolean skerry_env_item_check_value (SkerryEnvItemKind kind, GBytes *value, GError **error);

/* A path in a container as people type it, made canonical. NULL and SKERRY_ENV_ITEM_NAME if it is not one. */
char *skerry_container_path_parse (const char *text, GError **error);

/* Sets @error, in SKERRY_ENV_ITEM_ERROR, and returns FALSE. */
gboolean skerry_env_item_refuse (GError **error, SkerryEnvItemField field, const char *format, ...)
    G_GNUC_PRINTF (3, 4);
