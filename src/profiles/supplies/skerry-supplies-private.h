#pragma once

#include "profiles/supplies/skerry-provisions.h"
#include "profiles/supplies/skerry-supplies.h"

struct _SkerrySupply
{
  GObject parent_instance;

  SkerrySupplyKind kind;
  char *name;
  guint mode;
  gboolean sensitive;
  gsize size;
  char *hint;
  GBytes *value; /* Of a sensitive one, only until the keyring has it. */
  char *key;     /* Its name in the keyring. Each value gets a new one, so the key can stand for the value. */
};

/* Without a value. */
SkerrySupply *skerry_supply_new (SkerrySupplyKind kind, const char *name, guint mode, gboolean sensitive);
/* These two are for one that nobody else holds yet. */
void skerry_supply_set_value (SkerrySupply *self, GBytes *value);
void skerry_supply_inherit_value (SkerrySupply *self, SkerrySupply *previous);
gboolean skerry_supply_refuse (GError **error, SkerrySupplyField field, const char *format, ...) G_GNUC_PRINTF (3, 4);

/* A path in a container as people type it, made canonical; or NULL and SKERRY_SUPPLY_NAME. */
char *skerry_container_path_parse (const char *text, GError **error);

/* Variables before files. The array holds references. */
GPtrArray *skerry_supplies_dup_all (SkerrySupplies *self);
/* Without any check. It takes the place of one with the same name. */
void skerry_supplies_insert (SkerrySupplies *self, SkerrySupply *supply);
/* Gives @self the entries of @other. */
void skerry_supplies_assign (SkerrySupplies *self, SkerrySupplies *other);

/* From now on, edits are counted from what @stored has. */
void skerry_supplies_rebase (SkerrySupplies *self, SkerrySupplies *stored);
/* Repeats on @target what was put and removed in @self. */
gboolean skerry_supplies_replay (SkerrySupplies *self, SkerrySupplies *target, GError **error);

/* What a sandbox gets from two sides: the own wins, and whatever has no value yet is left out. */
SkerrySupplies *skerry_supplies_merge (SkerrySupplies *shared, SkerrySupplies *own);
/* Whether one sandbox can have all of it. @persistent_path may be NULL. */
gboolean skerry_supplies_check_fit (SkerrySupplies *self, const char *persistent_path, GError **error);
char *skerry_supplies_dup_fingerprint (SkerrySupplies *self);

/* What a record in the store has. @record may be NULL. */
SkerrySupplies *skerry_supplies_new_from_record (JsonObject *record);

/* @values has a GBytes for each of skerry_supplies_dup_all(), and is kept. */
SkerryProvisions *skerry_provisions_new (SkerrySupplies *supplies, GPtrArray *values);

/* NULL if @text is not base64, which GLib's decoder would not notice. */
GBytes *skerry_parse_base64 (const char *text);
