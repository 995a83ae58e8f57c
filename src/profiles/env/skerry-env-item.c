#include "config.h"

#include "profiles/env/skerry-env-item.h"

#include <glib/gi18n.h>

#include "base/skerry-paths.h"

#define HINT_LENGTH 4
#define HINT_MIN_VALUE_LENGTH 12

struct _SkerryEnvItem
{
  GObject parent_instance;

  SkerryEnvItemKind kind;
  char *name;
  guint mode;
  gboolean sensitive;
  gsize size;
  char *hint;
  GBytes *value;
  char *key;
};

G_DEFINE_QUARK (SkerryEnvItemError, skerry_env_item_error)
G_DEFINE_FINAL_TYPE (SkerryEnvItem, skerry_env_item, G_TYPE_OBJECT)

static void
skerry_env_item_finalize (GObject *object)
{
  SkerryEnvItem *self = SKERRY_ENV_ITEM (object);

  g_free (self->name);
  g_free (self->hint);
  g_free (self->key);
  g_clear_pointer (&self->value, g_bytes_unref);

  G_OBJECT_CLASS (skerry_env_item_parent_class)->finalize (object);
}

static void
skerry_env_item_class_init (SkerryEnvItemClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_env_item_finalize;
}

static void
skerry_env_item_init (SkerryEnvItem *self)
{
}

static SkerryEnvItem *
item_new (SkerryEnvItemKind kind, const char *name, guint mode, gboolean sensitive)
{
  SkerryEnvItem *self = g_object_new (SKERRY_TYPE_ENV_ITEM, NULL);

  self->kind = kind;
  self->name = g_strdup (name);
  self->mode = kind == SKERRY_ENV_ITEM_FILE ? mode : 0;
  self->sensitive = sensitive;
  return self;
}

static char *
hint_new (GBytes *value)
{
  gsize size;
  const char *text = g_bytes_get_data (value, &size);

  /* Most files end with a newline, which would make a useless hint. */
  while (size > 0 && (text[size - 1] == '\n' || text[size - 1] == '\r'))
    size--;
  if (!g_utf8_validate_len (text, size, NULL) || g_utf8_strlen (text, (gssize) size) < HINT_MIN_VALUE_LENGTH)
    return NULL;

  const char *start = g_utf8_offset_to_pointer (text + size, -HINT_LENGTH);

  return g_strdelimit (g_strndup (start, text + size - start), "\r\n\t", ' ');
}

SkerryEnvItem *
skerry_env_item_new (SkerryEnvItemKind kind, const char *name, guint mode, gboolean sensitive, GBytes *value)
{
  g_return_val_if_fail (name != NULL, NULL);

  SkerryEnvItem *self = item_new (kind, name, mode, sensitive);

  if (value == NULL)
    return self;

  const char *data = g_bytes_get_data (value, &self->size);

  self->value = g_string_free_to_bytes (g_string_new_len (self->size > 0 ? data : "", (gssize) self->size));
  self->hint = sensitive ? hint_new (self->value) : NULL;
  return self;
}

SkerryEnvItem *
skerry_env_item_new_in_keyring (SkerryEnvItemKind kind, const char *name, guint mode, const char *key, gsize size,
                                const char *hint)
{
  g_return_val_if_fail (name != NULL && key != NULL, NULL);

  SkerryEnvItem *self = item_new (kind, name, mode, TRUE);

  self->key = g_strdup (key);
  self->size = size;
  self->hint = g_strdup (hint);
  return self;
}

SkerryEnvItem *
skerry_env_item_new_from_previous (SkerryEnvItem *previous, const char *name, guint mode, gboolean sensitive)
{
  if (previous->key != NULL)
    return skerry_env_item_new_in_keyring (previous->kind, name, mode, previous->key, previous->size, previous->hint);
  return skerry_env_item_new (previous->kind, name, mode, sensitive, previous->value);
}

SkerryEnvItemKind
skerry_env_item_get_kind (SkerryEnvItem *self)
{
  return self->kind;
}

const char *
skerry_env_item_get_name (SkerryEnvItem *self)
{
  return self->name;
}

guint
skerry_env_item_get_mode (SkerryEnvItem *self)
{
  return self->mode;
}

gsize
skerry_env_item_get_size (SkerryEnvItem *self)
{
  return self->size;
}

gboolean
skerry_env_item_get_sensitive (SkerryEnvItem *self)
{
  return self->sensitive;
}

GBytes *
skerry_env_item_get_value (SkerryEnvItem *self)
{
  return self->sensitive ? NULL : self->value;
}

GBytes *
skerry_env_item_get_raw_value (SkerryEnvItem *self)
{
  return self->value;
}

const char *
skerry_env_item_get_key (SkerryEnvItem *self)
{
  return self->key;
}

const char *
skerry_env_item_get_hint (SkerryEnvItem *self)
{
  return self->hint;
}

gboolean
skerry_env_item_get_needs_value (SkerryEnvItem *self)
{
  return self->value == NULL && self->key == NULL;
}

gboolean
skerry_env_item_refuse (GError **error, SkerryEnvItemField field, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_propagate_error (error, g_error_new_valist (SKERRY_ENV_ITEM_ERROR, field, format, arguments));
  va_end (arguments);
  return FALSE;
}

static gboolean
check_variable_name (const char *name, GError **error)
{
  const char *reserved[] = {
    "PATH", "HOME", "HOSTNAME", "PWD", "SHELL", "USER", "LD_PRELOAD", "LD_LIBRARY_PATH", NULL
  };

  if (*name == '\0')
    return skerry_env_item_refuse (error, SKERRY_ENV_ITEM_NAME, _ ("The variable needs a name."));
  if (name[strspn (name, G_CSET_A_2_Z G_CSET_DIGITS "_")] != '\0' || g_ascii_isdigit (*name))
    return skerry_env_item_refuse (
        error, SKERRY_ENV_ITEM_NAME,
        _ ("A variable’s name has capitals, digits and underscores, and does not start with a digit."));
  if (strlen (name) > SKERRY_VARIABLE_MAX_NAME)
    return skerry_env_item_refuse (error, SKERRY_ENV_ITEM_NAME, _ ("A name has at most %d characters."),
                                   SKERRY_VARIABLE_MAX_NAME);
  if (g_strv_contains (reserved, name) || g_str_has_prefix (name, "SKERRY_"))
    return skerry_env_item_refuse (error, SKERRY_ENV_ITEM_NAME, _ ("%s is reserved: the sandbox sets it."), name);
  return TRUE;
}

static gboolean
check_path_spelling (const char *path, GError **error)
{
  if (*path != '/')
    return skerry_env_item_refuse (error, SKERRY_ENV_ITEM_NAME, _ ("The path must be absolute, starting with “/”."));
  if (path[strspn (path, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "/._-@+")] != '\0')
    return skerry_env_item_refuse (error, SKERRY_ENV_ITEM_NAME,
                                   _ ("A path has only letters, digits and “.”, “_”, “-”, “@” and “+”."));
  if (strlen (path) > SKERRY_FILE_MAX_PATH)
    return skerry_env_item_refuse (error, SKERRY_ENV_ITEM_NAME, _ ("A path has at most %d characters."),
                                   SKERRY_FILE_MAX_PATH);
  if (strstr (path, "/../") != NULL || g_str_has_suffix (path, "/.."))
    return skerry_env_item_refuse (error, SKERRY_ENV_ITEM_NAME, _ ("Write the path without “..”."));
  return TRUE;
}

char *
skerry_container_path_parse (const char *text, GError **error)
{
  g_autofree char *path = g_strstrip (g_strdup (text));

  /* GLib keeps exactly two leading slashes, as POSIX allows. */
  return check_path_spelling (path, error) ? g_canonicalize_filename (path + strspn (path, "/") - 1, "/") : NULL;
}

static gboolean
check_file_location (const char *path, const char *persistent_path, GError **error)
{
  const char *closed[] = { SKERRY_WORKSPACE, "/proc", "/sys", "/dev", SKERRY_SANDBOX_FILES };
  const char *folders[] = { "/",     "/bin", "/boot", "/etc", "/home", "/lib", "/mnt", "/opt",
                            "/root", "/run", "/sbin", "/srv", "/tmp",  "/usr", "/var", SKERRY_SANDBOX_HOME,
                            NULL };

  for (gsize i = 0; i < G_N_ELEMENTS (closed); i++)
    if (skerry_path_is_within (path, closed[i]))
      return skerry_env_item_refuse (error, SKERRY_ENV_ITEM_NAME, _ ("A file cannot be inside %s."), closed[i]);
  if (persistent_path != NULL && skerry_path_is_within (path, persistent_path))
    return skerry_env_item_refuse (error, SKERRY_ENV_ITEM_NAME,
                                   _ ("The file %s cannot be inside the persistent folder %s."), path, persistent_path);
  if (g_strv_contains (folders, path) || (persistent_path != NULL && skerry_path_is_within (persistent_path, path)))
    return skerry_env_item_refuse (error, SKERRY_ENV_ITEM_NAME, _ ("%s is a folder. Add the file’s name."), path);
  return TRUE;
}

char *
skerry_env_item_check_name (SkerryEnvItemKind kind, const char *name, const char *persistent_path, GError **error)
{
  g_autofree char *tidy = g_strstrip (g_strdup (name));

  if (kind == SKERRY_ENV_ITEM_VARIABLE)
    return check_variable_name (tidy, error) ? g_steal_pointer (&tidy) : NULL;

  g_autofree char *path = skerry_container_path_parse (tidy, error);

  if (path == NULL || !check_file_location (path, persistent_path, error))
    return NULL;
  if (!g_str_has_suffix (tidy, "/"))
    return g_steal_pointer (&path);
  skerry_env_item_refuse (error, SKERRY_ENV_ITEM_NAME, _ ("%s is a folder. Add the file’s name."), tidy);
  return NULL;
}

gboolean
skerry_env_item_check_value (SkerryEnvItemKind kind, GBytes *value, GError **error)
{
  gsize size;
  const char *data = g_bytes_get_data (value, &size);

  if (kind == SKERRY_ENV_ITEM_FILE && size == 0)
    return skerry_env_item_refuse (error, SKERRY_ENV_ITEM_VALUE, _ ("The file is empty."));
  if (kind == SKERRY_ENV_ITEM_FILE)
    return size <= SKERRY_FILE_MAX_SIZE ||
           skerry_env_item_refuse (error, SKERRY_ENV_ITEM_VALUE, _ ("A file has at most %d KiB."),
                                   SKERRY_FILE_MAX_SIZE / 1024);
  if (size > SKERRY_VARIABLE_MAX_VALUE)
    return skerry_env_item_refuse (error, SKERRY_ENV_ITEM_VALUE, _ ("A value has at most %d KiB. Use a file instead."),
                                   SKERRY_VARIABLE_MAX_VALUE / 1024);
  return size == 0 || g_utf8_validate_len (data, size, NULL) ||
         skerry_env_item_refuse (error, SKERRY_ENV_ITEM_VALUE, _ ("A value must be text. Use a file instead."));
}
