#include "ui/logs/skerry-log-model.h"

struct _SkerryLogModel
{
  GObject parent_instance;
  GPtrArray *lines;
  GPtrArray *matches; /* Borrowed from the above, in the same order. */
  GRegex *search;
};

static void list_model_init (GListModelInterface *interface);

G_DEFINE_FINAL_TYPE_WITH_CODE (SkerryLogModel, skerry_log_model, G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (G_TYPE_LIST_MODEL, list_model_init))

#define LINE_KEY "skerry-line"

static GType
get_item_type (GListModel *model)
{
  return G_TYPE_OBJECT;
}

static guint
get_n_items (GListModel *model)
{
  return SKERRY_LOG_MODEL (model)->matches->len;
}

static gpointer
get_item (GListModel *model, guint position)
{
  GPtrArray *matches = SKERRY_LOG_MODEL (model)->matches;
  GObject *item;

  if (position >= matches->len)
    return NULL;

  item = g_object_new (G_TYPE_OBJECT, NULL);
  g_object_set_data_full (item, LINE_KEY, skerry_log_line_ref (matches->pdata[position]), skerry_log_line_unref);
  return item;
}

static void
list_model_init (GListModelInterface *interface)
{
  interface->get_item_type = get_item_type;
  interface->get_n_items = get_n_items;
  interface->get_item = get_item;
}

static void
skerry_log_model_finalize (GObject *object)
{
  SkerryLogModel *self = SKERRY_LOG_MODEL (object);

  g_ptr_array_unref (self->matches);
  g_ptr_array_unref (self->lines);
  g_clear_pointer (&self->search, g_regex_unref);
  G_OBJECT_CLASS (skerry_log_model_parent_class)->finalize (object);
}

static void
skerry_log_model_class_init (SkerryLogModelClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_log_model_finalize;
}

static void
skerry_log_model_init (SkerryLogModel *self)
{
  self->lines = g_ptr_array_new_with_free_func (skerry_log_line_unref);
  self->matches = g_ptr_array_new ();
}

static void
announce (SkerryLogModel *self, guint position, guint removed, guint added)
{
  if (removed > 0 || added > 0)
    g_list_model_items_changed (G_LIST_MODEL (self), position, removed, added);
}

static void
add_matches (SkerryLogModel *self, guint first, guint end)
{
  for (guint i = first; i < end; i++)
    {
      SkerryLogLine *line = self->lines->pdata[i];

      if (self->search == NULL || g_regex_match (self->search, line->message, 0, NULL))
        g_ptr_array_add (self->matches, line);
    }
}

static void
drop_oldest (SkerryLogModel *self, guint count)
{
  guint matching = 0;

  for (guint i = 0; i < count && matching < self->matches->len; i++)
    matching += self->lines->pdata[i] == self->matches->pdata[matching];
  g_ptr_array_remove_range (self->matches, 0, matching);
  g_ptr_array_remove_range (self->lines, 0, count);
  announce (self, 0, matching, 0);
}

/* How many lines of @tail come before @first. The log may have grown since @tail was asked for, and a time alone does
 * not tell lines apart on Podman, which gives whole seconds. */
static guint
count_older (GPtrArray *tail, const SkerryLogLine *first, guint n_lines)
{
  guint older = 0;

  for (guint i = tail->len - MIN (n_lines, tail->len) + 1; i-- > 0 && i < tail->len;)
    {
      const SkerryLogLine *line = tail->pdata[i];

      if (line->time == first->time && g_str_equal (line->message, first->message))
        return i;
    }
  while (older < tail->len && ((SkerryLogLine *) tail->pdata[older])->time < first->time)
    older++;
  return older;
}

const SkerryLogLine *
skerry_log_item_get_line (gpointer item)
{
  return g_object_get_data (item, LINE_KEY);
}

const SkerryLogLine *
skerry_log_model_get_line (SkerryLogModel *self, guint position)
{
  return self->matches->pdata[position];
}

guint
skerry_log_model_get_n_lines (SkerryLogModel *self)
{
  return self->lines->len;
}

void
skerry_log_model_append (SkerryLogModel *self, GPtrArray *lines)
{
  guint n_matches = self->matches->len;

  for (guint i = 0; i < lines->len; i++)
    g_ptr_array_add (self->lines, skerry_log_line_ref (lines->pdata[i]));
  add_matches (self, self->lines->len - lines->len, self->lines->len);
  announce (self, n_matches, 0, self->matches->len - n_matches);
  drop_oldest (self, skerry_log_lines_count_excess (self->lines, SKERRY_LOGS_MAX_LINES));
}

guint
skerry_log_model_add_older (SkerryLogModel *self, GPtrArray *tail, guint n_lines)
{
  guint older = self->lines->len > 0 ? count_older (tail, self->lines->pdata[0], n_lines) : 0;
  GPtrArray *newer_lines = self->lines;
  GPtrArray *newer_matches = self->matches;
  guint added;

  self->lines = g_ptr_array_new_with_free_func (skerry_log_line_unref);
  self->matches = g_ptr_array_new ();
  for (guint i = 0; i < older; i++)
    g_ptr_array_add (self->lines, skerry_log_line_ref (tail->pdata[i]));
  add_matches (self, 0, older);
  added = self->matches->len;

  g_ptr_array_extend_and_steal (self->lines, newer_lines);
  g_ptr_array_extend_and_steal (self->matches, newer_matches);
  announce (self, 0, 0, added);
  return older;
}

void
skerry_log_model_clear (SkerryLogModel *self)
{
  drop_oldest (self, self->lines->len);
}

void
skerry_log_model_search (SkerryLogModel *self, const char *text)
{
  g_autofree char *wanted = g_strstrip (g_strdup (text));
  g_autofree char *pattern = g_regex_escape_string (wanted, -1);
  guint removed = self->matches->len;

  g_clear_pointer (&self->search, g_regex_unref);
  if (*pattern != '\0')
    self->search = g_regex_new (pattern, G_REGEX_CASELESS, 0, NULL);
  g_ptr_array_set_size (self->matches, 0);
  /* Signal the removal separately from the addition. Otherwise the view makes an item for every line, looking for its
   * old ones. */
  announce (self, 0, removed, 0);
  add_matches (self, 0, self->lines->len);
  announce (self, 0, 0, self->matches->len);
}
