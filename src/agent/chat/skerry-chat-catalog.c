#include "config.h"

#include "agent/chat/skerry-chat-catalog.h"

#include <glib/gi18n.h>

#include "agent/chat/skerry-chat-text.h"
#include "base/skerry-error.h"
#include "gateway/providers/skerry-provider.h"

#define MAX_MODELS 5000
#define MAX_MODES 50
#define MAX_EFFORTS 20
#define MAX_COMMANDS 2000
#define SPACES " \t\r\n"
#define MAX_NAME 200

struct _SkerryChatCatalog
{
  GArray *models;
  GPtrArray *modes;
  GArray *commands;
  char *default_id;
};

static void
clear_model (gpointer data)
{
  SkerryChatModel *model = data;

  g_free (model->id);
  g_free (model->title);
  g_free (model->provider);
  g_free (model->provider_title);
  g_ptr_array_unref (model->efforts);
}

static void
clear_command (gpointer data)
{
  SkerryChatCommand *command = data;

  g_free (command->name);
  g_free (command->description);
}

SkerryChatCatalog *
skerry_chat_catalog_new (void)
{
  SkerryChatCatalog *self = g_new0 (SkerryChatCatalog, 1);

  self->models = g_array_new (FALSE, FALSE, sizeof (SkerryChatModel));
  g_array_set_clear_func (self->models, clear_model);
  self->modes = g_ptr_array_new_null_terminated (2, g_free, TRUE);
  self->commands = g_array_new (FALSE, FALSE, sizeof (SkerryChatCommand));
  g_array_set_clear_func (self->commands, clear_command);
  return self;
}

void
skerry_chat_catalog_free (SkerryChatCatalog *self)
{
  g_array_unref (self->models);
  g_ptr_array_unref (self->modes);
  g_array_unref (self->commands);
  g_free (self->default_id);
  g_free (self);
}

static gboolean
is_name (const char *text)
{
  return text != NULL && *text != '\0' && strlen (text) <= MAX_NAME;
}

SkerryChatModel *
skerry_chat_catalog_add_model (SkerryChatCatalog *self, const char *provider, const char *provider_title,
                               const char *model, const char *title, gboolean signed_in_inside)
{
  if (!is_name (provider) || !is_name (model) || self->models->len >= MAX_MODELS)
    return NULL;

  const SkerryProvider *known = skerry_provider_find (provider);
  SkerryChatModel added = {
    .id = g_strconcat (provider, "/", model, NULL),
    .title = g_strdup (is_name (title) ? title : model),
    .provider = g_strdup (provider),
    .provider_title = g_strdup (known                      ? known->title
                                : is_name (provider_title) ? provider_title
                                                           : provider),
    .signed_in_inside = signed_in_inside,
    .efforts = g_ptr_array_new_with_free_func (g_free),
  };

  g_array_append_val (self->models, added);
  return &g_array_index (self->models, SkerryChatModel, self->models->len - 1);
}

void
skerry_chat_model_add_effort (SkerryChatModel *model, const char *effort)
{
  if (is_name (effort) && g_utf8_validate (effort, -1, NULL) && model->efforts->len < MAX_EFFORTS)
    g_ptr_array_add (model->efforts, g_strdup (effort));
}

const char *
skerry_chat_model_pick_effort (const SkerryChatModel *model, const char *effort)
{
  return effort != NULL && g_ptr_array_find_with_equal_func (model->efforts, effort, g_str_equal, NULL) ? effort : NULL;
}

void
skerry_chat_catalog_add_command (SkerryChatCatalog *self, const char *name, const char *description)
{
  guint position = 0;

  if (!is_name (name) || strpbrk (name, SPACES) != NULL || self->commands->len >= MAX_COMMANDS)
    return;
  for (; position < self->commands->len; position++)
    {
      int order = strcmp (g_array_index (self->commands, SkerryChatCommand, position).name, name);

      if (order == 0)
        return;
      if (order > 0)
        break;
    }

  SkerryChatCommand added = { g_strdup (name), skerry_chat_clip (description, SKERRY_CHAT_MAX_LABEL) };

  g_array_insert_val (self->commands, position, added);
}

GArray *
skerry_chat_catalog_get_commands (SkerryChatCatalog *self)
{
  return self->commands;
}

const SkerryChatCommand *
skerry_chat_catalog_find_command (SkerryChatCatalog *self, const char *prompt, const char **arguments)
{
  if (*prompt != '/')
    return NULL;

  const char *name = prompt + 1;
  gsize length = strcspn (name, SPACES);

  for (guint i = 0; i < self->commands->len; i++)
    {
      const SkerryChatCommand *command = &g_array_index (self->commands, SkerryChatCommand, i);

      if (strlen (command->name) != length || strncmp (command->name, name, length) != 0)
        continue;
      if (arguments != NULL)
        *arguments = name + length + strspn (name + length, SPACES);
      return command;
    }
  return NULL;
}

void
skerry_chat_catalog_add_mode (SkerryChatCatalog *self, const char *mode)
{
  if (is_name (mode) && self->modes->len < MAX_MODES)
    g_ptr_array_add (self->modes, g_strdup (mode));
}

void
skerry_chat_catalog_set_default (SkerryChatCatalog *self, const char *id)
{
  g_free (self->default_id);
  self->default_id = g_strdup (id);
}

GArray *
skerry_chat_catalog_get_models (SkerryChatCatalog *self)
{
  return self->models;
}

const char *const *
skerry_chat_catalog_get_modes (SkerryChatCatalog *self)
{
  static const char *const none[] = { NULL };

  return self->modes->len > 0 ? (const char *const *) self->modes->pdata : none;
}

const SkerryChatModel *
skerry_chat_catalog_find_model (SkerryChatCatalog *self, const char *id)
{
  for (guint i = 0; i < self->models->len; i++)
    {
      const SkerryChatModel *model = &g_array_index (self->models, SkerryChatModel, i);

      if (g_strcmp0 (model->id, id ? id : self->default_id) == 0)
        return model;
    }
  return id == NULL && self->models->len > 0 ? &g_array_index (self->models, SkerryChatModel, 0) : NULL;
}

static gboolean
model_matches (const SkerryChatModel *model, const char *provider, const char *name)
{
  if (provider != NULL && g_ascii_strcasecmp (model->provider, provider) != 0)
    return FALSE;
  return name == NULL || g_ascii_strcasecmp (model->id, name) == 0 ||
         g_ascii_strcasecmp (model->id + strlen (model->provider) + 1, name) == 0;
}

static char *
dup_unless_blank (const char *text)
{
  g_autofree char *stripped = g_strstrip (g_strdup (text ? text : ""));

  return *stripped != '\0' ? g_steal_pointer (&stripped) : NULL;
}

const SkerryChatModel *
skerry_chat_catalog_resolve_model (SkerryChatCatalog *self, const char *provider, const char *model, GError **error)
{
  g_autofree char *provider_id = dup_unless_blank (provider);
  g_autofree char *name = dup_unless_blank (model);
  const SkerryChatModel *preferred = skerry_chat_catalog_find_model (self, NULL);

  if (preferred != NULL && model_matches (preferred, provider_id, name))
    return preferred;
  for (guint i = 0; i < self->models->len; i++)
    if (model_matches (&g_array_index (self->models, SkerryChatModel, i), provider_id, name))
      return &g_array_index (self->models, SkerryChatModel, i);

  if (preferred == NULL)
    skerry_fail (error, SKERRY_ERROR_INVALID, _ ("This sandbox has no model provider. Edit it to add one."));
  else if (name == NULL)
    skerry_fail (error, SKERRY_ERROR_INVALID, _ ("This sandbox has no provider “%s”"), provider_id);
  else if (provider_id == NULL)
    skerry_fail (error, SKERRY_ERROR_INVALID, _ ("This sandbox has no model “%s”"), name);
  else
    skerry_fail (error, SKERRY_ERROR_INVALID, _ ("This sandbox has no model “%s” from “%s”"), name, provider_id);
  return NULL;
}
