#include "base/skerry-program.h"
#include "service/socket/skerry-session.h"
#include "ui/window/skerry-application.h"

int
main (int argc, char **argv)
{
  g_autoptr (GApplication) application = NULL;

  skerry_session_restore ();
  skerry_program_init ();
  application = skerry_application_new ();
  return g_application_run (application, argc, argv);
}
