#include "workspace/git/skerry-git-probe.h"

typedef struct
{
  SkerryEndpoint *end;
  char *path;
  gboolean is_folder;
  SkerryGitProbe *probe;
} Question;

struct _SkerryGitProbe
{
  GArray *questions;
  guint64 digest;
  guint64 last_digest;
};

static void
question_clear (gpointer data)
{
  g_free (((Question *) data)->path);
}

SkerryGitProbe *
skerry_git_probe_new (void)
{
  SkerryGitProbe *self = g_new0 (SkerryGitProbe, 1);

  self->questions = g_array_new (FALSE, FALSE, sizeof (Question));
  g_array_set_clear_func (self->questions, question_clear);
  return self;
}

void
skerry_git_probe_free (SkerryGitProbe *self)
{
  g_array_unref (self->questions);
  g_free (self);
}

void
skerry_git_probe_clear (SkerryGitProbe *self)
{
  g_array_set_size (self->questions, 0);
}

void
skerry_git_probe_add (SkerryGitProbe *self, const SkerryGitFolder *folder, const char *name, gboolean is_folder)
{
  Question question = { folder->end, skerry_git_join (folder->path, name), is_folder, self };

  g_array_append_val (self->questions, question);
}

/* A sum, since a folder is listed in any order. */
static void
entry_cb (const char *path, const SkerryFileState *state, gpointer user_data)
{
  ((SkerryGitProbe *) user_data)->digest += state->stamp * (2 * (guint64) g_str_hash (path) + 1);
}

static void
take_answers (GPtrArray *asked)
{
  for (guint i = 0; i < asked->len; i++)
    {
      const Question *question = asked->pdata[i];
      SkerryFileState state = { 0 };
      int status = question->is_folder ? skerry_endpoint_receive_listing (question->end, entry_cb, question->probe)
                                       : skerry_endpoint_receive (question->end, &state);

      state.stamp += status;
      entry_cb (question->path, &state, question->probe);
    }
  g_ptr_array_set_size (asked, 0);
}

void
skerry_git_probes_look (GPtrArray *probes)
{
  g_autoptr (GPtrArray) asked = g_ptr_array_new ();

  for (guint i = 0; i < probes->len; i++)
    {
      SkerryGitProbe *self = probes->pdata[i];

      self->last_digest = self->digest;
      self->digest = 0;
      for (guint j = 0; j < self->questions->len; j++)
        {
          Question *question = &g_array_index (self->questions, Question, j);

          skerry_endpoint_send (question->end, question->is_folder ? SKERRY_SYNC_LIST : SKERRY_SYNC_STAT,
                                question->path, 0, NULL);
          g_ptr_array_add (asked, question);
          if (asked->len == SKERRY_ENDPOINT_WINDOW)
            take_answers (asked);
        }
    }
  take_answers (asked);
}

gboolean
skerry_git_probe_has_changed (SkerryGitProbe *self)
{
  return self->digest != self->last_digest;
}
