#pragma once

#include <gtk/gtk.h>

/* A node that draws the same as @node inside @area but lacks the branches that lie outside it, or NULL if that leaves
 * nothing. GTK's software renderer goes through every node of a scrolled widget on each frame, visible or not. */
GskRenderNode *skerry_render_node_crop (GskRenderNode *node, const graphene_rect_t *area);
