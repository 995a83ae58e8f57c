/* The places that an agent names: a link to a server of its own, and the line of a patch. */
#include "base/skerry-patch.h"
#include "fuzz.h"
#include "service/proxy/skerry-local-link.h"

static gboolean
check (const guint8 *data, gsize size)
{
  g_autofree char *text = g_strndup (size > 0 ? (const char *) data : "", size);
  guint line = skerry_patch_find_first_change (text);
  guint port = skerry_local_link_get_port (text);

  g_assert_cmpuint (line, <=, G_MAXINT);
  g_assert_cmpuint (port, <=, G_MAXUINT16);
  if (port == 0)
    return line > 0;

  g_autofree char *moved = skerry_local_link_move (text, "http://80.box.localhost:4096/");
  g_autoptr (GUri) uri = g_uri_parse (moved, G_URI_FLAGS_ENCODED | G_URI_FLAGS_PARSE_RELAXED, NULL);

  g_assert_cmpstr (g_uri_get_host (uri), ==, "80.box.localhost");
  g_assert_cmpint (g_uri_get_port (uri), ==, 4096);
  return TRUE;
}

const FuzzTarget fuzz_places = {
  "places",
  check,
  {
      "http://localhost:3000/docs/a%20page/with/a/long/path?query=1&other=two#and-a-fragment",
      "https://user:word@[::1]/callback?code=0123456789abcdef&state=fedcba9876543210",
      "--- a/file\n+++ b/file\n@@ -4,7 +5,8 @@ main ()\n one\n two\n-three\n+four\n five\n",
  },
};
