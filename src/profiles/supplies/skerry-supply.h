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
#define SKERRY_SUPPLY_ERROR (skerry_supply_error_quark ())
GQuark skerry_supply_error_quark (void);

typedef enum
{
  SKERRY_SUPPLY_NAME,  /* Or a file's path. */
  SKERRY_SUPPLY_VALUE, /* Or a file's content. */
  SKERRY_SUPPLY_MODE,
  SKERRY_SUPPLY_COUNT, /* No field: there are too many. */
} SkerrySupplyField;

typedef enum
{
  SKERRY_SUPPLY_VARIABLE,
  SKERRY_SUPPLY_FILE,
  SKERRY_SUPPLY_N_KINDS,
} SkerrySupplyKind;

/* A variable or a file. It never changes, so any thread may hold it; an edit puts another in its place. */
#define SKERRY_TYPE_SUPPLY (skerry_supply_get_type ())
G_DECLARE_FINAL_TYPE (SkerrySupply, skerry_supply, SKERRY, SUPPLY, GObject)

SkerrySupplyKind skerry_supply_get_kind (SkerrySupply *self);
/* A variable's name or a file's path. */
const char *skerry_supply_get_name (SkerrySupply *self);
guint skerry_supply_get_mode (SkerrySupply *self);
gsize skerry_supply_get_size (SkerrySupply *self);
gboolean skerry_supply_get_sensitive (SkerrySupply *self);
/* NULL if it is sensitive. A NUL follows the bytes, so a variable's data is a string. */
GBytes *skerry_supply_get_value (SkerrySupply *self);
/* The last 4 characters of a sensitive value that has 12 or more, else NULL. */
const char *skerry_supply_get_hint (SkerrySupply *self);
/* It was imported without its secret, and sandboxes do not get it until it has one. */
gboolean skerry_supply_get_needs_value (SkerrySupply *self);

/* For a form, as the user types. The first gives the name or path tidied. @persistent_path may be NULL. */
char *skerry_supply_check_name (SkerrySupplyKind kind, const char *name, const char *persistent_path, GError **error);
gboolean skerry_supply_check_value (SkerrySupplyKind kind, GBytes *value, GError **error);
