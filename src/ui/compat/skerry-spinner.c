#include "ui/compat/skerry-spinner.h"

struct _SkerrySpinner
{
  AdwBin parent_instance;
};

G_DEFINE_FINAL_TYPE (SkerrySpinner, skerry_spinner, ADW_TYPE_BIN)

static void
skerry_spinner_class_init (SkerrySpinnerClass *klass)
{
}

static void
skerry_spinner_init (SkerrySpinner *self)
{
#if ADW_CHECK_VERSION(1, 6, 0)
  GtkWidget *spinner = adw_spinner_new ();
#else
  GtkWidget *spinner = gtk_spinner_new ();

  g_signal_connect (spinner, "map", G_CALLBACK (gtk_spinner_start), NULL);
  g_signal_connect (spinner, "unmap", G_CALLBACK (gtk_spinner_stop), NULL);
#endif

  gtk_widget_set_halign (GTK_WIDGET (self), GTK_ALIGN_CENTER);
  gtk_widget_set_valign (GTK_WIDGET (self), GTK_ALIGN_CENTER);
  adw_bin_set_child (ADW_BIN (self), spinner);
}
