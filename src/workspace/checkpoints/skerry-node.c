#include "config.h"

#include "workspace/checkpoints/skerry-node.h"

#include "base/skerry-error.h"

#include <glib/gi18n.h>

/* A stored listing is one of these for each child, followed by its name and a NUL. */
typedef struct
{
  guint16 mode;
  guint16 exclusion;
  guint8 oid[20];
} Record;

SkerryNode *
skerry_node_new (const char *name, guint32 mode, SkerryExclusion exclusion)
{
  gsize size = strlen (name) + 1;
  SkerryNode *self = g_malloc0 (sizeof *self + size);

  self->references = 1;
  self->mode = mode;
  self->exclusion = exclusion;
  memcpy (self->name, name, size);
  return self;
}

SkerryNode *
skerry_node_ref (SkerryNode *self)
{
  self->references++;
  return self;
}

void
skerry_node_unref (SkerryNode *self)
{
  if (--self->references > 0)
    return;
  g_clear_pointer (&self->children, g_ptr_array_unref);
  g_free (self);
}

GPtrArray *
skerry_node_list_new (void)
{
  return g_ptr_array_new_with_free_func ((GDestroyNotify) skerry_node_unref);
}

static int
compare_name_to_node (const void *name, const void *node)
{
  return strcmp (name, (*(SkerryNode *const *) node)->name);
}

static int
compare_nodes (const void *a, const void *b)
{
  return compare_name_to_node ((*(SkerryNode *const *) a)->name, b);
}

void
skerry_node_list_sort (GPtrArray *list)
{
  g_ptr_array_sort (list, compare_nodes);
}

static gboolean
has_children (const SkerryNode *folder, GPtrArray *children)
{
  return skerry_node_is_folder (folder) && folder->children->len == children->len &&
         (children->len == 0 ||
          memcmp (folder->children->pdata, children->pdata, children->len * sizeof (void *)) == 0);
}

SkerryNode *
skerry_node_new_folder (SkerryObjects *objects, const char *name, guint32 mode, GPtrArray *children,
                        SkerryNode *previous, GError **error)
{
  if (has_children (previous, children) && previous->mode == mode)
    return skerry_node_ref (previous);

  g_autoptr (GByteArray) listing = g_byte_array_new ();

  for (guint i = 0; i < children->len; i++)
    {
      SkerryNode *child = children->pdata[i];
      Record record = { GUINT16_TO_LE (child->mode), GUINT16_TO_LE (child->exclusion) };

      memcpy (record.oid, child->oid.id, sizeof record.oid);
      g_byte_array_append (listing, (guint8 *) &record, sizeof record);
      g_byte_array_append (listing, (guint8 *) child->name, strlen (child->name) + 1);
    }

  g_autoptr (SkerryNode) self = skerry_node_new (name, mode, SKERRY_EXCLUSION_NONE);

  self->children = g_ptr_array_ref (children);
  skerry_oid_compute (listing->data, listing->len, &self->oid);
  return skerry_objects_write (objects, &self->oid, listing->data, listing->len, error) ? g_steal_pointer (&self)
                                                                                        : NULL;
}

static gboolean
read_children (SkerryObjects *objects, SkerryNode *self, SkerryNode *similar, GError **error)
{
  g_autoptr (GBytes) listing = skerry_objects_read (objects, &self->oid, error);
  gsize size;

  if (listing == NULL)
    return FALSE;

  const char *data = g_bytes_get_data (listing, &size);

  self->children = skerry_node_list_new ();
  for (gsize at = 0; at < size;)
    {
      Record record;

      if (size - at <= sizeof record || memchr (data + at + sizeof record, 0, size - at - sizeof record) == NULL)
        return skerry_fail (error, SKERRY_ERROR_FAILED, _ ("The checkpoint is damaged."));
      memcpy (&record, data + at, sizeof record);

      const char *name = data + at + sizeof record;
      g_autoptr (SkerryNode) child =
          skerry_node_new (name, GUINT16_FROM_LE (record.mode), GUINT16_FROM_LE (record.exclusion));
      SkerryNode *twin = skerry_node_get_child (similar, name);

      at += sizeof record + strlen (name) + 1;
      memcpy (child->oid.id, record.oid, sizeof record.oid);
      if (skerry_node_equal (child, twin))
        g_ptr_array_add (self->children, skerry_node_ref (twin));
      else if (!skerry_node_is_folder (child) || read_children (objects, child, twin, error))
        g_ptr_array_add (self->children, g_steal_pointer (&child));
      else
        return FALSE;
    }
  return TRUE;
}

SkerryNode *
skerry_node_read_tree (SkerryObjects *objects, const git_oid *oid, SkerryNode *similar, GError **error)
{
  g_autoptr (SkerryNode) self = skerry_node_new ("", S_IFDIR, SKERRY_EXCLUSION_NONE);

  self->oid = *oid;
  return read_children (objects, self, similar, error) ? g_steal_pointer (&self) : NULL;
}

gboolean
skerry_node_equal (const SkerryNode *a, const SkerryNode *b)
{
  if (a == NULL || b == NULL)
    return a == b;
  return a->mode == b->mode && a->exclusion == b->exclusion && git_oid_equal (&a->oid, &b->oid);
}

SkerryNode *
skerry_node_get_child (const SkerryNode *self, const char *name)
{
  if (!skerry_node_is_folder (self) || self->children->len == 0)
    return NULL;

  SkerryNode **found = bsearch (name, self->children->pdata, self->children->len, sizeof *found, compare_name_to_node);

  return found != NULL ? *found : NULL;
}

const char *
skerry_exclusion_describe (SkerryExclusion exclusion)
{
  switch (exclusion)
    {
    case SKERRY_EXCLUSION_NOT_RUNNING:
      return _ ("The service is not running");
    case SKERRY_EXCLUSION_NO_ANSWER:
      return _ ("The service did not hand over its data");
    case SKERRY_EXCLUSION_NO_SPACE:
      return _ ("Not enough free disk space to save it");
    default:
      return _ ("Cannot be read");
    }
}
