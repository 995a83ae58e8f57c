#include "service/proxy/skerry-listening-ports.h"
#include "service/proxy/skerry-virtual-host.h"

#include <string.h>

static char *
judge (const char *fields)
{
  g_autofree char *text = g_strconcat ("GET / HTTP/1.1\n", fields, "\n\n", NULL);
  g_autoptr (SkerryHttpHead) head = skerry_http_head_parse_request ((guint8 *) text, strlen (text));
  g_auto (SkerryVirtualHost) vhost = { 0 };

  if (!skerry_virtual_host_parse (&vhost, head, NULL))
    return NULL;
  return g_strdup_printf ("%s %u", vhost.sandbox_id != NULL ? vhost.sandbox_id : "-", vhost.preview_port);
}

static void
test_sites (void)
{
  static const char *const cases[][2] = {
    { "Host: localhost:4096", "- 0" },
    { "Host: 127.0.0.1:4096", "- 0" },
    { "Host: [::1]:4096", "- 0" },
    { "Host: Box.LOCALHOST.:4096", "box 0" },
    { "Host: 5173.box.localhost:1\nOrigin: http://5173.box.localhost:1", "box 5173" },
    { "Host: box.localhost\nSec-Fetch-Site: same-origin\nSec-Fetch-Dest: empty", "box 0" },
    { "Host: box.localhost\nSec-Fetch-Site: cross-site\nSec-Fetch-Dest: document", "box 0" },
    { "Accept: */*" },
    { "Host: localhost\nHost: localhost" },
    { "Host: a.test" },
    { "Host: localhost.a.test" },
    { "Host: notlocalhost" },
    { "Host: 0.0.0.0:4096" },
    { "Host: 0.box.localhost" },
    { "Host: 65536.box.localhost" },
    { "Host: 1.2.box.localhost" },
    { "Host: localhost:4096\nOrigin: null" },
    { "Host: localhost:4096\nOrigin: http://localhost:3000" },
    { "Host: box.localhost:1\nOrigin: http://5173.box.localhost:1" },
    { "Host: box.localhost:1\nOrigin: http://other.localhost:1" },
    { "Host: box.localhost\nSec-Fetch-Site: same-site\nSec-Fetch-Dest: script" },
    { "Host: box.localhost\nSec-Fetch-Site: cross-site\nSec-Fetch-Dest: iframe\nAccept: text/html" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *vhost = judge (cases[i][0]);

      g_test_message ("%s", cases[i][0]);
      g_assert_cmpstr (vhost, ==, cases[i][1]);
    }
}

static void
test_listening_ports (void)
{
  static const char listing[] =
      "   0: 00000000:1F90 00000000:0000 0A 00000000:00000000\n"
      "   1: 0100007F:0BB8 00000000:0000 0A 00000000:00000000\n"
      "   2: 0B00007F:9001 00000000:0000 0A 00000000:00000000\n"
      "   3: 0100007F:9002 0100007F:0BB8 01 00000000:00000000\n"
      "   0: 00000000000000000000000001000000:1435 00000000000000000000000000000000:0000 0A 00000000:00000000\n"
      "   1: 00000000000000000000000000000000:1F90 00000000000000000000000000000000:0000 0A 00000000:00000000\n";
  static const guint expected[] = { 3000, 5173, 8080 };
  g_autoptr (GArray) ports = skerry_listening_ports_parse (listing, strlen (listing));
  g_autoptr (GRand) random = g_rand_new_with_seed (9);

  g_assert_cmpmem (ports->data, ports->len * sizeof (guint), expected, sizeof expected);

  for (guint round = 0; round < 500; round++)
    {
      g_autofree char *damaged = g_memdup2 (listing, strlen (listing));

      for (guint i = 0; i < 10; i++)
        damaged[g_rand_int_range (random, 0, sizeof listing - 1)] = (char) g_rand_int (random);

      g_autoptr (GArray) found = skerry_listening_ports_parse (damaged, strlen (listing));
      for (guint i = 0; i < found->len; i++)
        g_assert_cmpuint (g_array_index (found, guint, i), >, i > 0 ? g_array_index (found, guint, i - 1) : 0);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/proxy/sites", test_sites);
  g_test_add_func ("/proxy/listening-ports", test_listening_ports);
  return g_test_run ();
}
