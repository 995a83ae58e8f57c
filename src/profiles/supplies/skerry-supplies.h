#pragma once

#include <json-glib/json-glib.h>

#include "profiles/supplies/skerry-supply.h"

#define SKERRY_MAX_VARIABLES 32
#define SKERRY_MAX_FILES 16
/* Of the values that one sandbox gets, shared and own together. */
#define SKERRY_MAX_VARIABLES_SIZE (64 * 1024)

/* One side's variables and files, as a draft in memory: nothing here blocks, and nothing is stored until SkerryProfiles
 * saves it. Use it on one thread, and give another a copy. */
#define SKERRY_TYPE_SUPPLIES (skerry_supplies_get_type ())
G_DECLARE_FINAL_TYPE (SkerrySupplies, skerry_supplies, SKERRY, SUPPLIES, GObject)

typedef struct
{
  SkerrySupplyKind kind;
  const char *name;
  const char *previous_name; /* Of the one that is edited, which may be the same; NULL to add one. */
  GBytes *value;             /* NULL keeps the previous value. A sensitive one cannot be unticked without a new one. */
  guint mode;                /* Of a file, or 0 for the default. */
  gboolean sensitive;
  const char *persistent_path; /* Where no file may be, or NULL. */
} SkerrySupplyEdit;

typedef enum
{
  SKERRY_SUPPLIES_API,    /* Hints instead of secrets. When read, an entry without a value keeps the one it has. */
  SKERRY_SUPPLIES_EXPORT, /* No hints either. When read, a sensitive entry may have no value yet. */
  SKERRY_SUPPLIES_PUBLIC, /* The administrator's file, which everyone can read, so nothing in it is sensitive. */
  SKERRY_SUPPLIES_STORED,
} SkerrySuppliesForm;

SkerrySupplies *skerry_supplies_new (void);
SkerrySupplies *skerry_supplies_copy (SkerrySupplies *self);

/* Of SkerrySupply, in the order of their names. */
GListModel *skerry_supplies_get_list (SkerrySupplies *self, SkerrySupplyKind kind);
SkerrySupply *skerry_supplies_find (SkerrySupplies *self, SkerrySupplyKind kind, const char *name);
gboolean skerry_supplies_is_empty (SkerrySupplies *self);

/* Errors are in SKERRY_SUPPLY_ERROR, and leave the draft as it was. */
gboolean skerry_supplies_put (SkerrySupplies *self, const SkerrySupplyEdit *edit, GError **error);
/* FALSE if there was none. */
gboolean skerry_supplies_remove (SkerrySupplies *self, SkerrySupplyKind kind, const char *name);

/* Adds or replaces the variables of a .env file, all or none; an error names the line. Returns their names. Those
 * whose names cannot be used, such as PATH, are left out and listed in @skipped. */
GStrv skerry_supplies_import_env (SkerrySupplies *self, GBytes *file, gboolean sensitive, GStrv *skipped,
                                  GError **error);

/* The members "variables" [{name, value, sensitive}] and "files" [{path, content or base64, mode, sensitive}].
 * Reading replaces each list that @object has, all or none. */
void skerry_supplies_write_json (SkerrySupplies *self, JsonObject *object, SkerrySuppliesForm form);
gboolean skerry_supplies_read_json (SkerrySupplies *self, JsonObject *object, SkerrySuppliesForm form, GError **error);
/* Adds or edits one such entry, as the API gives it. */
gboolean skerry_supplies_put_json (SkerrySupplies *self, SkerrySupplyKind kind, JsonObject *entry, GError **error);
