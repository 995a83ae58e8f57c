#include "config.h"

#include "sandboxes/mcp/skerry-mcp-offers.h"

#include <glib/gi18n.h>

#include "base/formats/skerry-formats.h"
#include "base/skerry-json.h"
#include "base/skerry-thread.h"
#include "sandboxes/operations/skerry-own-setup.h"
#include "workspace/detect/skerry-project-files.h"

/* Claude Code keeps its history beside its servers. */
#define MAX_USERS_FILE_MIB 64
#define MAX_IN_FILE 64

/* The user's own come first, so that a project cannot pass its token off as theirs. */
static const struct
{
  SkerryOwnPlace place;
  const char *path;
  const char *member;
} files[] = {
  { SKERRY_OWN_IN_CONFIG, "opencode/opencode.json", "mcp" },
  { SKERRY_OWN_IN_CONFIG, "opencode/opencode.jsonc", "mcp" },
  { SKERRY_OWN_IN_HOME, ".claude.json", "mcpServers" },
  { SKERRY_OWN_IN_HOME, ".codex/config.toml", "mcp_servers" },
  { SKERRY_OWN_IN_HOME, ".gemini/settings.json", "mcpServers" },
  { SKERRY_OWN_IN_HOME, ".cursor/mcp.json", "mcpServers" },
  { SKERRY_OWN_IN_CONFIG, "Code/User/mcp.json", "servers" },
  { SKERRY_OWN_IN_PROJECT, "opencode.json", "mcp" },
  { SKERRY_OWN_IN_PROJECT, "opencode.jsonc", "mcp" },
  { SKERRY_OWN_IN_PROJECT, ".opencode/opencode.json", "mcp" },
  { SKERRY_OWN_IN_PROJECT, ".opencode/opencode.jsonc", "mcp" },
  { SKERRY_OWN_IN_PROJECT, ".mcp.json", "mcpServers" },
  { SKERRY_OWN_IN_PROJECT, ".codex/config.toml", "mcp_servers" },
  { SKERRY_OWN_IN_PROJECT, ".gemini/settings.json", "mcpServers" },
  { SKERRY_OWN_IN_PROJECT, ".cursor/mcp.json", "mcpServers" },
  { SKERRY_OWN_IN_PROJECT, ".vscode/mcp.json", "servers" },
};

void
skerry_mcp_offers_free (SkerryMcpOffers *self)
{
  g_ptr_array_unref (self->drafts);
  g_ptr_array_unref (self->problems);
  g_free (self);
}

static gboolean
has_id (gconstpointer draft, gconstpointer id)
{
  return g_str_equal (((const SkerryMcpDraft *) draft)->server->offer, id);
}

static void
add_problem (SkerryMcpOffers *self, const char *source, const char *sentence)
{
  g_ptr_array_add (self->problems, g_strdup_printf ("%s: %s", source, sentence));
}

/* OpenCode 2 has its servers one level down, beside its timeouts and any servers in the older form. */
static gboolean
is_section (const char *name, JsonObject *member)
{
  return (g_str_equal (name, "servers") || g_str_equal (name, "timeout")) &&
         skerry_json_get_string (member, "type") == NULL && skerry_json_get (member, "command") == NULL &&
         skerry_json_get_string (member, "url") == NULL;
}

static void
read_level (SkerryMcpOffers *self, JsonObject *servers, const char *source, gboolean is_from_project,
            const char *project)
{
  g_autoptr (GList) names = servers != NULL ? json_object_get_members (servers) : NULL;

  if (g_list_length (names) > MAX_IN_FILE)
    {
      g_autofree char *sentence = g_strdup_printf (_ ("It has more than %d servers."), MAX_IN_FILE);

      add_problem (self, source, sentence);
      return;
    }
  for (GList *name = names; name != NULL; name = name->next)
    {
      if (is_section (name->data, skerry_json_get_object (servers, name->data)))
        continue;

      g_autoptr (GError) error = NULL;
      g_autoptr (SkerryMcpDraft) draft =
          skerry_mcp_draft_new (name->data, skerry_json_get_object (servers, name->data), project, &error);

      if (draft == NULL)
        {
          g_autofree char *short_name =
              g_utf8_make_valid (name->data, (gssize) strnlen (name->data, SKERRY_MAX_NAME_LENGTH));
          /* Translators: an MCP server's name, and a file. */
          g_autofree char *subject = g_strdup_printf (_ ("“%s” in %s"), short_name, source);

          add_problem (self, subject, error->message);
        }
      else if (!g_ptr_array_find_with_equal_func (self->drafts, draft->server->offer, has_id, NULL))
        {
          skerry_take_string (&draft->server->source, g_strdup (source));
          draft->is_from_project = is_from_project;
          g_ptr_array_add (self->drafts, g_steal_pointer (&draft));
        }
    }
}

static void
read_servers (SkerryMcpOffers *self, JsonObject *servers, const char *source, gboolean is_from_project,
              const char *project)
{
  JsonObject *inner = skerry_json_get_object (servers, "servers");

  if (is_section ("servers", inner))
    read_level (self, inner, source, is_from_project, project);
  read_level (self, servers, source, is_from_project, project);
}

/* Blocks. */
static void
read_users_file (SkerryMcpOffers *self, const char *path, const char *member, const char *project)
{
  g_autoptr (SkerryDisk) here = skerry_disk_new (NULL);
  g_autoptr (SkerryDiskEntry) entry = skerry_disk_stat (here, path, NULL);
  g_autoptr (GBytes) content = skerry_disk_read_bytes (here, entry->real, (gsize) MAX_USERS_FILE_MIB << 20);
  g_autofree char *source = skerry_own_path_dup_shown (path);

  if (content == NULL && (entry->type != G_FILE_TYPE_UNKNOWN || entry->is_link))
    {
      g_autofree char *sentence =
          g_strdup_printf (_ ("It cannot be read, or is larger than %d MiB."), MAX_USERS_FILE_MIB);

      add_problem (self, source, sentence);
    }
  if (content == NULL || g_bytes_get_size (content) == 0)
    return;

  g_autofree char *text = skerry_text_decode (content);
  g_autoptr (GError) error = NULL;
  g_autoptr (JsonNode) root =
      (g_str_has_suffix (path, ".toml") ? skerry_toml_parse : skerry_jsonc_parse) (text, &error);
  JsonObject *object = skerry_json_as_object (root);
  JsonObject *for_project = skerry_json_get_object (skerry_json_get_object (object, "projects"), project);

  if (error != NULL)
    add_problem (self, source, error->message);
  read_servers (self, skerry_json_get_object (for_project, member), source, FALSE, project);
  read_servers (self, skerry_json_get_object (object, member), source, FALSE, project);
}

SkerryMcpOffers *
skerry_mcp_offers_find (const SkerrySpec *spec, SkerryDisk *disk)
{
  SkerryMcpOffers *self = g_new (SkerryMcpOffers, 1);
  g_autoptr (SkerryProjectFiles) project = skerry_project_files_new (disk, spec->project);

  self->drafts = g_ptr_array_new_with_free_func ((GDestroyNotify) skerry_mcp_draft_free);
  self->problems = g_ptr_array_new_null_terminated (1, g_free, TRUE);
  for (gsize i = 0; i < G_N_ELEMENTS (files); i++)
    if (files[i].place == SKERRY_OWN_IN_PROJECT)
      read_servers (self,
                    skerry_json_get_object (skerry_project_files_read_object (project, files[i].path), files[i].member),
                    files[i].path, TRUE, spec->project);
    else
      {
        g_autofree char *path = skerry_own_place_dup_path (files[i].place, files[i].path);

        read_users_file (self, path, files[i].member, spec->project);
      }

  g_auto (GStrv) problems = skerry_project_files_dup_problems (project);

  for (guint i = 0; problems != NULL && problems[i] != NULL; i++)
    g_ptr_array_add (self->problems, g_strdup (problems[i]));
  return self;
}

static void
find_in_thread (GTask *task, gpointer runtime, gpointer spec, GCancellable *cancellable)
{
  g_autoptr (SkerryDisk) disk = skerry_disk_new (runtime);
  SkerryMcpOffers *offers = skerry_mcp_offers_find (spec, disk);
  GError *error = NULL;

  if (!skerry_disk_check (disk, &error))
    g_clear_pointer (&offers, skerry_mcp_offers_free);
  skerry_task_return (task, offers, (GDestroyNotify) skerry_mcp_offers_free, error);
}

void
skerry_mcp_offers_find_async (const SkerrySpec *spec, SkerryRuntime *runtime, GCancellable *cancellable,
                              GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (runtime, cancellable, callback, user_data);

  g_task_set_task_data (task, skerry_spec_copy (spec), (GDestroyNotify) skerry_spec_free);
  skerry_task_run_in_thread (task, find_in_thread);
}

SkerryMcpOffers *
skerry_mcp_offers_find_finish (GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}

SkerryMcpDraft *
skerry_mcp_offers_steal (SkerryMcpOffers *self, const char *id)
{
  guint position;

  return g_ptr_array_find_with_equal_func (self->drafts, id, has_id, &position)
             ? g_ptr_array_steal_index (self->drafts, position)
             : NULL;
}

SkerryMcpOfferState
skerry_mcp_offer_get_state (const SkerryMcpDraft *draft, const SkerrySpec *spec)
{
  const SkerryMcpServer *server = skerry_mcp_list_find (spec->mcp_servers, draft->server->name);

  if (server != NULL && g_str_equal (server->offer, draft->server->offer))
    return SKERRY_MCP_OFFER_IMPORTED;
  return server != NULL && g_str_equal (server->source, draft->server->source) ? SKERRY_MCP_OFFER_CHANGED
                                                                               : SKERRY_MCP_OFFER_NEW;
}
