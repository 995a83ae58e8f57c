#include "workspace/history/skerry-branch.h"

#include <git2.h>

#include "workspace/checkpoints/skerry-files.h"
#include "workspace/checkpoints/skerry-objects.h"

#define MAX_HEAD_SIZE 4096
#define BRANCH_PREFIX "ref: refs/heads/"
#define SHORT_ID_LENGTH 12

/* Blocks. This finds that of a linked worktree too, and of a repository above the project. */
static GBytes *
read_local_head (const char *folder)
{
  git_buf found = { 0 };

  skerry_git_start ();
  if (git_repository_discover (&found, folder, FALSE, NULL) != 0)
    return NULL;

  g_autofree char *file = g_build_filename (found.ptr, "HEAD", NULL);
  char *text = NULL;
  gsize length = 0;

  git_buf_dispose (&found);
  return g_file_get_contents (file, &text, &length, NULL) ? g_bytes_new_take (text, length) : NULL;
}

/* Blocks. */
static GBytes *
read_remote_head (const SkerryProject *project, SkerryEndpoint *endpoint)
{
  g_autoptr (SkerryEndpoint) opened = NULL;
  int status;

  if (endpoint == NULL)
    endpoint = opened = skerry_project_open (project, project->folder, NULL, NULL);
  return endpoint != NULL ? skerry_endpoint_read (endpoint, ".git/HEAD", MAX_HEAD_SIZE, NULL, &status) : NULL;
}

char *
skerry_branch_read (const SkerryProject *project, SkerryEndpoint *endpoint)
{
  g_autoptr (GBytes) head =
      project->open == NULL ? read_local_head (project->folder) : read_remote_head (project, endpoint);

  if (head == NULL || g_bytes_get_size (head) == 0)
    return NULL;

  g_autofree char *text =
      g_strchomp (g_strndup (g_bytes_get_data (head, NULL), MIN (g_bytes_get_size (head), MAX_HEAD_SIZE)));

  if (g_str_has_prefix (text, BRANCH_PREFIX))
    return skerry_path_to_label (text + strlen (BRANCH_PREFIX));
  text[MIN (strlen (text), SHORT_ID_LENGTH)] = '\0';
  return skerry_path_to_label (text);
}
