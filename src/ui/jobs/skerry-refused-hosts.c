#include "ui/jobs/skerry-refused-hosts.h"

#include "base/skerry-values.h"
#include "gateway/guard/skerry-address.h"
#include "ui/common/skerry-core.h"

#include <glib/gi18n.h>

struct _SkerryRefusedHosts
{
  GtkBox parent_instance;

  SkerryJob *job;
  SkerryGuard *guard; /* NULL if the profile is gone. */
  char *shown;        /* The rows as text, so that they keep the focus while they stay the same. */
};

G_DEFINE_FINAL_TYPE (SkerryRefusedHosts, skerry_refused_hosts, GTK_TYPE_BOX)

static gboolean
is_allowed (SkerryRefusedHosts *self, const char *pattern)
{
  guint16 port = SKERRY_HTTPS_PORT;
  g_autofree char *host = skerry_host_parse (pattern, &port);
  SkerryHostRule *rule = host != NULL && self->guard != NULL ? skerry_guard_match (self->guard, host, port) : NULL;

  return rule != NULL && skerry_host_rule_get_allow (rule);
}

/* A name in which a secret was masked is no pattern. A private address is left to the profile's editor, so that a hasty
 * click cannot allow it. */
static gboolean
may_allow (SkerryRefusedHosts *self, const char *pattern)
{
  guint16 port = 0;
  g_autofree char *host = skerry_host_parse (pattern, &port);
  g_autoptr (GInetAddress) address = host != NULL ? g_inet_address_new_from_string (host) : NULL;

  return self->guard != NULL && host != NULL && !skerry_host_is_loopback (host) &&
         (address == NULL || (skerry_address_is_public (address) && !skerry_address_is_own (address)));
}

static void
allow_activated (GtkWidget *widget, const char *name, GVariant *parameter)
{
  SkerryRefusedHosts *self = SKERRY_REFUSED_HOSTS (widget);
  g_autofree char *pattern = skerry_host_pattern_parse (g_variant_get_string (parameter, NULL), NULL);

  if (pattern != NULL && may_allow (self, pattern))
    skerry_host_rules_set (skerry_guard_get_own_rules (self->guard), pattern, TRUE);
}

static GtkWidget *
row_new (SkerryRefusedHosts *self, const char *pattern)
{
  gboolean allowed = is_allowed (self, pattern);
  g_autofree char *text =
      g_strdup_printf (allowed ? _ ("Did not reach %s, which is now allowed") : _ ("Did not reach %s"), pattern);
  g_autofree char *name = g_strdup_printf (_ ("Allow %s"), pattern);
  GtkWidget *row = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 12);

  gtk_box_append (GTK_BOX (row), g_object_new (GTK_TYPE_LABEL, "label", text, "wrap", TRUE, "wrap-mode",
                                               PANGO_WRAP_WORD_CHAR, "xalign", 0.0, "hexpand", TRUE, NULL));
  if (allowed || !may_allow (self, pattern))
    return row;

  GtkWidget *button =
      g_object_new (GTK_TYPE_BUTTON, "child", gtk_label_new (_ ("Always for This Profile")), "valign", GTK_ALIGN_CENTER,
                    "tooltip-text", _ ("An allowed host can be sent your code."), NULL);

  gtk_widget_add_css_class (button, "text-button");
  gtk_accessible_update_property (GTK_ACCESSIBLE (button), GTK_ACCESSIBLE_PROPERTY_LABEL, name, -1);
  gtk_actionable_set_action_target (GTK_ACTIONABLE (button), "s", pattern);
  gtk_actionable_set_action_name (GTK_ACTIONABLE (button), "hosts.allow");
  gtk_box_append (GTK_BOX (row), button);
  return row;
}

static void
update (SkerryRefusedHosts *self)
{
  GStrv hosts = skerry_job_get_changes (self->job)->refused_hosts;
  g_autoptr (GString) rows = g_string_new (NULL);
  GtkWidget *row;

  for (char **host = hosts; host != NULL && *host != NULL; host++)
    g_string_append_printf (rows, "%s %d\n", *host, is_allowed (self, *host));
  if (g_strcmp0 (rows->str, self->shown) == 0)
    return;
  skerry_take_string (&self->shown, g_strdup (rows->str));

  while ((row = gtk_widget_get_first_child (GTK_WIDGET (self))) != NULL)
    gtk_box_remove (GTK_BOX (self), row);
  for (char **host = hosts; host != NULL && *host != NULL; host++)
    gtk_box_append (GTK_BOX (self), row_new (self, *host));
  gtk_widget_set_visible (GTK_WIDGET (self), rows->len > 0);
}

static void
skerry_refused_hosts_finalize (GObject *object)
{
  SkerryRefusedHosts *self = SKERRY_REFUSED_HOSTS (object);

  g_object_unref (self->job);
  g_clear_object (&self->guard);
  g_free (self->shown);
  G_OBJECT_CLASS (skerry_refused_hosts_parent_class)->finalize (object);
}

static void
skerry_refused_hosts_class_init (SkerryRefusedHostsClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_refused_hosts_finalize;
  gtk_widget_class_install_action (GTK_WIDGET_CLASS (klass), "hosts.allow", "s", allow_activated);
}

static void
skerry_refused_hosts_init (SkerryRefusedHosts *self)
{
  gtk_widget_add_css_class (GTK_WIDGET (self), "job-facts");
}

GtkWidget *
skerry_refused_hosts_new (SkerryJob *job)
{
  SkerryRefusedHosts *self =
      g_object_new (SKERRY_TYPE_REFUSED_HOSTS, "orientation", GTK_ORIENTATION_VERTICAL, "spacing", 6, NULL);

  self->job = g_object_ref (job);
  if (g_set_object (&self->guard,
                    skerry_command_runner_get_guard (skerry_get_commands (), skerry_job_get_profile (job))))
    g_signal_connect_object (self->guard, "changed", G_CALLBACK (update), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (job, "changed", G_CALLBACK (update), self, G_CONNECT_SWAPPED);
  update (self);
  return GTK_WIDGET (self);
}
