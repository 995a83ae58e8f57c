#include "runtime/skerry-status.h"

G_DEFINE_ENUM_TYPE (
    SkerryStatus, skerry_status, G_DEFINE_ENUM_VALUE (SKERRY_STATUS_UNKNOWN, "unknown"),
    G_DEFINE_ENUM_VALUE (SKERRY_STATUS_MISSING, "missing"), G_DEFINE_ENUM_VALUE (SKERRY_STATUS_CREATED, "created"),
    G_DEFINE_ENUM_VALUE (SKERRY_STATUS_RUNNING, "running"), G_DEFINE_ENUM_VALUE (SKERRY_STATUS_EXITED, "exited"),
    G_DEFINE_ENUM_VALUE (SKERRY_STATUS_PAUSED, "paused"), G_DEFINE_ENUM_VALUE (SKERRY_STATUS_RESTARTING, "restarting"),
    G_DEFINE_ENUM_VALUE (SKERRY_STATUS_REMOVING, "removing"), G_DEFINE_ENUM_VALUE (SKERRY_STATUS_DEAD, "dead"))

const char *
skerry_status_to_string (SkerryStatus status)
{
  g_autoptr (GEnumClass) statuses = g_type_class_ref (SKERRY_TYPE_STATUS);

  return g_enum_get_value (statuses, status)->value_nick;
}
