#include "config.h"

#include "service/night/skerry-disk-pause.h"

#include <glib/gi18n.h>

#include "base/skerry-json.h"

struct _SkerryDiskPause
{
  GObject parent_instance;

  SkerryGroupKey *key;
  char *name;
  char *folder;
  guint64 free;
  gboolean stopped;
};

G_DEFINE_FINAL_TYPE (SkerryDiskPause, skerry_disk_pause, G_TYPE_OBJECT)

static void
skerry_disk_pause_finalize (GObject *object)
{
  SkerryDiskPause *self = SKERRY_DISK_PAUSE (object);

  skerry_group_key_unref (self->key);
  g_free (self->name);
  g_free (self->folder);
  G_OBJECT_CLASS (skerry_disk_pause_parent_class)->finalize (object);
}

static void
skerry_disk_pause_class_init (SkerryDiskPauseClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_disk_pause_finalize;
}

static void
skerry_disk_pause_init (SkerryDiskPause *self)
{
}

SkerryDiskPause *
skerry_disk_pause_new (SkerryGroupKey *key, const char *name, const char *folder, guint64 free, gboolean stopped)
{
  SkerryDiskPause *self = g_object_new (SKERRY_TYPE_DISK_PAUSE, NULL);

  self->key = skerry_group_key_ref (key);
  self->name = g_strdup (name);
  self->folder = g_utf8_make_valid (folder, -1);
  self->free = free;
  self->stopped = stopped;
  return self;
}

JsonObject *
skerry_disk_pause_to_json (SkerryDiskPause *self)
{
  return skerry_json_new ("id", skerry_json_string (self->key->id), "name", skerry_json_string (self->name), "server",
                          skerry_json_string (self->key->server), "profile", skerry_json_string (self->key->profile),
                          "project", skerry_json_string (self->key->project), "folder",
                          skerry_json_string (self->folder), "freeBytes", skerry_json_int ((gint64) self->free),
                          "stopped", skerry_json_boolean (self->stopped), NULL);
}

SkerryDiskPause *
skerry_disk_pause_from_json (JsonObject *object)
{
  const char *id = skerry_json_get_string (object, "id");
  const char *profile = skerry_json_get_string (object, "profile");

  if (id == NULL)
    return NULL;

  g_autoptr (SkerryGroupKey) key =
      skerry_group_key_new (profile != NULL ? SKERRY_GROUP_COMMANDS : SKERRY_GROUP_AGENT, id);

  if (profile != NULL)
    {
      key->server = g_strdup (skerry_json_get_string (object, "server") ?: "");
      key->profile = g_strdup (profile);
      key->project = g_strdup (skerry_json_get_string (object, "project") ?: "");
    }
  return skerry_disk_pause_new (key, skerry_json_get_string (object, "name") ?: "",
                                skerry_json_get_string (object, "folder") ?: "",
                                MAX (skerry_json_get_int (object, "freeBytes", 0), 0),
                                skerry_json_get_boolean (object, "stopped", FALSE));
}

SkerryGroupKey *
skerry_disk_pause_get_key (SkerryDiskPause *self)
{
  return self->key;
}

gboolean
skerry_disk_pause_get_stopped (SkerryDiskPause *self)
{
  return self->stopped;
}

char *
skerry_disk_pause_dup_title (SkerryDiskPause *self)
{
  if (self->key->kind == SKERRY_GROUP_AGENT)
    return g_strdup_printf (self->stopped ? _ ("%s was stopped") : _ ("%s is paused"), self->name);

  g_autofree char *project = g_filename_display_basename (self->key->project);

  /* Translators: the name of a profile, and that of a folder. */
  return g_strdup_printf (self->stopped ? _ ("The sandbox of %s in %s was stopped")
                                        : _ ("The sandbox of %s in %s is paused"),
                          self->name, project);
}

static char *
describe_way_on (SkerryDiskPause *self, gboolean names_commands)
{
  if (self->key->kind == SKERRY_GROUP_AGENT)
    return g_strdup (self->stopped ? _ ("Start it to clear up inside, or delete it.")
                                   : _ ("Make room and resume it, restart it to end its programs and clear up inside, "
                                        "or delete it."));
  if (self->stopped)
    return g_strdup (_ ("Its files are kept, and the next command can clear them up."));
  if (!names_commands)
    return g_strdup (_ ("Make room and resume it, or stop it so that the next command can clear up."));
  return g_strdup_printf (
      _ ("Make room and run “skerry paused --resume %s”, or use --stop so that the next command can "
         "clear up."),
      self->key->id);
}

char *
skerry_disk_pause_dup_text (SkerryDiskPause *self, gboolean names_commands)
{
  g_autofree char *free = g_format_size (self->free);
  g_autofree char *way_on = describe_way_on (self, names_commands);

  /* Translators: a folder, a size, and a sentence on what to do. */
  return g_strdup_printf (_ ("It was filling the disk that holds %s, which had %s left. %s"), self->folder, free,
                          way_on);
}
