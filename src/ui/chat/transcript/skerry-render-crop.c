#include "ui/chat/transcript/skerry-render-crop.h"

static GskRenderNode *
crop_container (GskRenderNode *node, const graphene_rect_t *area)
{
  g_autoptr (GPtrArray) kept = g_ptr_array_new_with_free_func ((GDestroyNotify) gsk_render_node_unref);

  for (guint i = 0; i < gsk_container_node_get_n_children (node); i++)
    {
      GskRenderNode *child = skerry_render_node_crop (gsk_container_node_get_child (node, i), area);

      if (child != NULL)
        g_ptr_array_add (kept, child);
    }
  return kept->len > 0 ? gsk_container_node_new ((GskRenderNode **) kept->pdata, kept->len) : NULL;
}

static GskRenderNode *
crop_transform (GskRenderNode *node, const graphene_rect_t *area)
{
  GskTransform *transform = gsk_transform_node_get_transform (node);
  graphene_rect_t moved;
  float dx, dy;

  if (gsk_transform_get_category (transform) < GSK_TRANSFORM_CATEGORY_2D_TRANSLATE)
    return gsk_render_node_ref (node);

  gsk_transform_to_translate (transform, &dx, &dy);
  graphene_rect_offset_r (area, -dx, -dy, &moved);

  g_autoptr (GskRenderNode) child = skerry_render_node_crop (gsk_transform_node_get_child (node), &moved);

  return child ? gsk_transform_node_new (child, transform) : NULL;
}

GskRenderNode *
skerry_render_node_crop (GskRenderNode *node, const graphene_rect_t *area)
{
  g_autoptr (GskRenderNode) child = NULL;
  graphene_rect_t bounds;

  gsk_render_node_get_bounds (node, &bounds);
  if (!graphene_rect_intersection (&bounds, area, NULL))
    return NULL;

  switch (gsk_render_node_get_node_type (node))
    {
    case GSK_CONTAINER_NODE:
      return crop_container (node, area);
    case GSK_TRANSFORM_NODE:
      return crop_transform (node, area);
    case GSK_CLIP_NODE:
      child = skerry_render_node_crop (gsk_clip_node_get_child (node), area);
      return child ? gsk_clip_node_new (child, gsk_clip_node_get_clip (node)) : NULL;
    case GSK_OPACITY_NODE:
      child = skerry_render_node_crop (gsk_opacity_node_get_child (node), area);
      return child ? gsk_opacity_node_new (child, gsk_opacity_node_get_opacity (node)) : NULL;
    default:
      return gsk_render_node_ref (node);
    }
}
