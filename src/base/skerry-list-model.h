#pragma once

#include <gio/gio.h>

/* Both define list_model_init(), for G_IMPLEMENT_INTERFACE(), which shows what the object holds in @member. */

/* For a GPtrArray of objects. */
#define SKERRY_DEFINE_ARRAY_MODEL(TypeName, item_type, member) \
  SKERRY_DEFINE_MODEL (TypeName, item_type, self->member->len, \
                       position < self->member->len ? g_object_ref (self->member->pdata[position]) : NULL)

/* For a GListStore. */
#define SKERRY_DEFINE_STORE_MODEL(TypeName, item_type, member)                                      \
  SKERRY_DEFINE_MODEL (TypeName, item_type, g_list_model_get_n_items (G_LIST_MODEL (self->member)), \
                       g_list_model_get_item (G_LIST_MODEL (self->member), position))

/* @count and @item are expressions of `self`, and the latter of `position`. */
#define SKERRY_DEFINE_MODEL(TypeName, item_type, count, item)  \
  static GType get_item_type (GListModel *model)               \
  {                                                            \
    return (item_type);                                        \
  }                                                            \
  static guint get_n_items (GListModel *model)                 \
  {                                                            \
    const TypeName *self = (gpointer) model;                   \
    return (count);                                            \
  }                                                            \
  static gpointer get_item (GListModel *model, guint position) \
  {                                                            \
    const TypeName *self = (gpointer) model;                   \
    return (item);                                             \
  }                                                            \
  static void list_model_init (GListModelInterface *iface)     \
  {                                                            \
    iface->get_item_type = get_item_type;                      \
    iface->get_n_items = get_n_items;                          \
    iface->get_item = get_item;                                \
  }
