#include "ui/common/skerry-sandbox-text.h"

#include "ui/common/skerry-widgets.h"

char *
skerry_sandbox_dup_display_path (SkerrySandbox *sandbox)
{
  return skerry_dup_display_path (skerry_sandbox_get_project (sandbox));
}

static const char *
get_status_style (SkerrySandbox *sandbox)
{
  if (skerry_sandbox_get_operation (sandbox) != SKERRY_OPERATION_NONE)
    return "accent";

  switch (skerry_sandbox_get_status (sandbox))
    {
    case SKERRY_STATUS_RUNNING:
      return "success";
    case SKERRY_STATUS_CREATED:
    case SKERRY_STATUS_PAUSED:
    case SKERRY_STATUS_RESTARTING:
      return "warning";
    case SKERRY_STATUS_MISSING:
    case SKERRY_STATUS_REMOVING:
    case SKERRY_STATUS_DEAD:
      return "error";
    default:
      return NULL;
    }
}

void
skerry_show_status (GtkLabel *label, SkerrySandbox *sandbox)
{
  skerry_show_badge (label, skerry_sandbox_get_status_label (sandbox), get_status_style (sandbox));
}

void
skerry_show_project (GtkLabel *label, SkerrySandbox *sandbox)
{
  g_autofree char *path = skerry_sandbox_dup_display_path (sandbox);
  const char *slash = strrchr (path, '/');
  const char *last = slash != NULL ? slash + 1 : path;
  g_autofree char *parents = g_strndup (path, last - path);
  g_autofree char *markup =
      g_markup_printf_escaped ("<span alpha='60%%'>%s</span><span weight='600'>%s</span>", parents, last);

  gtk_label_set_markup (label, markup);
  gtk_widget_set_tooltip_text (GTK_WIDGET (label), path);
}
