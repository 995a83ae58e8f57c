#include "cli/mcp/skerry-mcp-roots.h"

#include "base/skerry-thread.h"

#define ANSWER_SECONDS 10

typedef enum
{
  UNDECIDED, /* The client has named no root so far. */
  FOLLOWING,
  IGNORING,
} Mode;

struct _SkerryMcpRoots
{
  SkerryMcpProjects *projects;
  Mode mode;
  SkerryMcpRootsFunc on_settled;
  gpointer user_data;

  guint n_asked;
  char *awaited_id; /* Of the latest request, until it is answered. */
  guint answer_timeout;
  GTask *latest_check; /* Of the latest answer, while it runs. */
  guint n_checks;
};

SkerryMcpRoots *
skerry_mcp_roots_new (SkerryMcpProjects *start, SkerryMcpRootsFunc on_settled, gpointer user_data)
{
  SkerryMcpRoots *self = g_new (SkerryMcpRoots, 1);

  *self = (SkerryMcpRoots){ .projects = start, .on_settled = on_settled, .user_data = user_data };
  return self;
}

void
skerry_mcp_roots_free (SkerryMcpRoots *self)
{
  g_return_if_fail (!skerry_mcp_roots_is_busy (self));

  g_clear_handle_id (&self->answer_timeout, g_source_remove);
  skerry_mcp_projects_unref (self->projects);
  g_free (self->awaited_id);
  g_free (self);
}

SkerryMcpProjects *
skerry_mcp_roots_get_projects (SkerryMcpRoots *self)
{
  return self->projects;
}

gboolean
skerry_mcp_roots_is_pending (SkerryMcpRoots *self)
{
  return self->mode != IGNORING && (self->answer_timeout != 0 || self->latest_check != NULL);
}

gboolean
skerry_mcp_roots_is_busy (SkerryMcpRoots *self)
{
  return self->n_checks > 0;
}

static void
answer_timeout_cb (gpointer user_data)
{
  SkerryMcpRoots *self = user_data;

  g_message ("The client has not listed its roots within %d seconds", ANSWER_SECONDS);
  self->answer_timeout = 0;
  self->on_settled (self->user_data);
}

JsonObject *
skerry_mcp_roots_ask (SkerryMcpRoots *self)
{
  g_free (self->awaited_id);
  self->awaited_id = g_strdup_printf ("roots-%u", ++self->n_asked);
  g_clear_handle_id (&self->answer_timeout, g_source_remove);
  self->answer_timeout = g_timeout_add_once (ANSWER_SECONDS * 1000, answer_timeout_cb, self);
  return skerry_json_new ("id", skerry_json_string (self->awaited_id), "method", skerry_json_string ("roots/list"),
                          NULL);
}

void
skerry_mcp_roots_stop_waiting (SkerryMcpRoots *self)
{
  g_clear_handle_id (&self->answer_timeout, g_source_remove);
  self->on_settled (self->user_data);
}

/* NULL unless @uri names a path of this computer. */
static char *
dup_folder (const char *uri)
{
  g_autofree char *host = NULL;
  g_autofree char *path = uri != NULL ? g_filename_from_uri (uri, &host, NULL) : NULL;

  if (path == NULL || !g_utf8_validate (path, -1, NULL))
    return NULL;
  if (host != NULL && g_ascii_strcasecmp (host, "localhost") != 0 && g_ascii_strcasecmp (host, g_get_host_name ()) != 0)
    return NULL;
  return g_canonicalize_filename (path, "/");
}

static GStrv
dup_folders (JsonArray *roots)
{
  g_autoptr (GStrvBuilder) folders = g_strv_builder_new ();

  for (guint i = 0; i < skerry_json_length (roots); i++)
    {
      g_autofree char *folder = dup_folder (skerry_json_get_string (skerry_json_object_at (roots, i), "uri"));

      if (folder != NULL)
        g_strv_builder_add (folders, folder);
      else
        g_message ("Root %u of the client is not the file:// address of a folder on this computer", i + 1);
    }
  return g_strv_builder_end (folders);
}

static void
check_in_thread (GTask *task, gpointer source, gpointer folders, GCancellable *cancellable)
{
  g_task_return_pointer (task, skerry_mcp_projects_new (folders), (GDestroyNotify) skerry_mcp_projects_unref);
}

static void
adopt (SkerryMcpRoots *self, SkerryMcpProjects *offered)
{
  const char *project = skerry_mcp_projects_get_paths (self->projects)[0];
  const char *subfolder = skerry_mcp_projects_get_subfolder (self->projects);
  const char *const *paths = skerry_mcp_projects_get_paths (offered);
  g_autofree char *working_folder = project != NULL ? g_build_filename (project, subfolder, NULL) : NULL;
  /* A root is a limit that the user has set, so it is never widened to its repository. */
  const char *start = project != NULL && g_strv_contains (paths, working_folder) ? working_folder : project;

  if (self->mode == UNDECIDED && paths[0] != NULL)
    self->mode = start == NULL || g_strv_contains (paths, start) ? FOLLOWING : IGNORING;

  /* Without any project, the reason why a root was refused says more than that of the start folder. */
  if (self->mode != FOLLOWING && (start != NULL || skerry_mcp_projects_get_refusal (offered) == NULL))
    return;

  g_autoptr (SkerryMcpProjects) before = self->projects;

  self->projects = skerry_mcp_projects_new_led_by (offered, start, start == project ? subfolder : NULL);
  g_debug ("The assistant has %u projects from its roots", g_strv_length ((GStrv) paths));
}

static void
checked_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  SkerryMcpRoots *self = user_data;
  g_autoptr (SkerryMcpProjects) offered = g_task_propagate_pointer (G_TASK (result), NULL);

  self->n_checks--;
  if (G_TASK (result) != self->latest_check)
    return;
  self->latest_check = NULL;
  adopt (self, offered);
  self->on_settled (self->user_data);
}

void
skerry_mcp_roots_receive (SkerryMcpRoots *self, JsonObject *response)
{
  JsonArray *roots = skerry_json_get_array (skerry_json_get_object (response, "result"), "roots");

  if (self->awaited_id == NULL || g_strcmp0 (skerry_json_get_string (response, "id"), self->awaited_id) != 0)
    return;
  g_clear_pointer (&self->awaited_id, g_free);

  if (roots != NULL)
    {
      g_autoptr (GTask) task = g_task_new (NULL, NULL, checked_cb, self);

      self->latest_check = task;
      self->n_checks++;
      g_task_set_task_data (task, dup_folders (roots), (GDestroyNotify) g_strfreev);
      skerry_task_run_in_thread (task, check_in_thread);
    }
  else
    g_message ("The client answered roots/list without roots");
  skerry_mcp_roots_stop_waiting (self);
}
