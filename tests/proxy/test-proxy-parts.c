#include "service/proxy/skerry-listening-ports.h"
#include "service/proxy/skerry-local-link.h"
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
  return g_strdup_printf ("%s %u", vhost.owner != NULL ? vhost.owner : "-", vhost.preview_port);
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
    { "Host: 80.my_app.v2.localhost", "my_app.v2 80" },
    { "Host: 80.2048.localhost", "2048 80" },
    { "Host: 2048.localhost", "2048 0" },
    { "Accept: */*" },
    { "Host: localhost\nHost: localhost" },
    { "Host: a.test" },
    { "Host: localhost.a.test" },
    { "Host: notlocalhost" },
    { "Host: 0.0.0.0:4096" },
    { "Host: 0.box.localhost" },
    { "Host: 65536.box.localhost" },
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

static void
test_names_that_fit_a_host (void)
{
  g_autofree char *url = skerry_virtual_host_format_url ("my_app.v2", 80, 4096);

  g_assert_cmpstr (url, ==, "http://80.my_app.v2.localhost:4096/");
  g_assert_null (skerry_virtual_host_format_url ("a..b", 80, 4096));
  g_assert_null (skerry_virtual_host_format_url ("ends.", 80, 4096));
}

static void
test_local_links (void)
{
  static const struct
  {
    const char *link;
    guint port;
    const char *moved;
  } cases[] = {
    { "http://localhost:3000", 3000, "http://box.localhost:1/" },
    { "HTTP://LocalHost:3000/a%20b?c=%26#d", 3000, "http://box.localhost:1/a%20b?c=%26#d" },
    { "http://127.0.0.1/", 80, "http://box.localhost:1/" },
    { "https://[::1]", 443, "https://box.localhost:1/" },
    { "http://0.0.0.0:8000/docs", 8000, "http://box.localhost:1/docs" },
    { "http://[::]:8000", 8000, "http://box.localhost:1/" },
    { "http://sandbox:8123//site.test", 8123, "http://box.localhost:1//site.test" },
    { "http://localhost.site.test:3000" },
    { "http://localhost:3000@site.test/" },
    { "http://localhost:99999" },
    { "http:" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      guint port = skerry_local_link_get_port (cases[i].link);
      g_autofree char *moved = port != 0 ? skerry_local_link_move (cases[i].link, "http://box.localhost:1/") : NULL;

      g_assert_cmpuint (port, ==, cases[i].port);
      g_assert_cmpstr (moved, ==, cases[i].moved);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/proxy/sites", test_sites);
  g_test_add_func ("/proxy/listening-ports", test_listening_ports);
  g_test_add_func ("/proxy/names-that-fit-a-host", test_names_that_fit_a_host);
  g_test_add_func ("/proxy/local-links", test_local_links);
  return g_test_run ();
}
