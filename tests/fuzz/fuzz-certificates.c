/* An image's store of authorities, as PEM or as Java keeps it. */
#include "environment/skerry-certificates.h"
#include "fuzz.h"

static gboolean
check (const guint8 *data, gsize size)
{
  g_autoptr (GBytes) bytes = g_bytes_new (data, size);
  g_autofree char *text = g_strndup (size > 0 ? (const char *) data : "", size);
  g_autoptr (SkerryCertificates) read = skerry_certificates_new ();
  g_autoptr (SkerryCertificates) from_pem = skerry_certificates_new ();
  g_autoptr (SkerryCertificates) from_java = skerry_certificates_new ();
  g_autofree char *rest = skerry_certificates_take_sections (read, text);

  skerry_certificates_add_pem (read, rest);
  skerry_certificates_add_java (read, bytes);

  /* Written either way, it reads the same, and nothing but certificates is carried along. */
  g_autofree char *section = skerry_certificates_dup_section (read);
  g_autofree char *left = skerry_certificates_take_sections (from_pem, section);
  g_autoptr (GBytes) store = skerry_certificates_to_java (from_pem);
  gboolean has_any = skerry_certificates_add_java (from_java, store);
  g_autofree char *again = skerry_certificates_dup_section (from_java);

  g_assert_cmpstr (left, ==, "");
  g_assert_cmpstr (again, ==, section);
  g_assert_null (strstr (section, "PRIVATE KEY"));
  return has_any;
}

#define CERTIFICATE                                                    \
  "-----BEGIN CERTIFICATE-----\n"                                      \
  "MIIBLDCB36ADAgECAhRtsnqTRSGnNirmee01oWyCKf59QjAFBgMrZXAwDDEKMAgG\n" \
  "A1UEAwwBYTAeFw0yNzAxMDEwNzQ3MTVaFw0yNzAxMzEwNzQ3MTVaMAwxCjAIBgNV\n" \
  "BAMMAWEwKjAFBgMrZXADIQCq5v1EBHGPvr/pdZOIeoHsY6tIXs644W9cNAIyIb8t\n" \
  "0qNTMFEwHQYDVR0OBBYEFNlYsE23Yvw3F0ve7gYF8oGzvQNsMB8GA1UdIwQYMBaA\n" \
  "FNlYsE23Yvw3F0ve7gYF8oGzvQNsMA8GA1UdEwEB/wQFMAMBAf8wBQYDK2VwA0EA\n" \
  "L5Dwaa/rAQqwFj/IpnOuLRB/+lMQtA41UebJmzaENDr3sO89+NBUgKQchHeuKNsL\n" \
  "Rm0MduB0rpKPT2tzNMQTCw==\n"                                         \
  "-----END CERTIFICATE-----\n"

const FuzzTarget fuzz_certificates = {
  "certificates",
  check,
  {
      "# A comment\n" CERTIFICATE "-----BEGIN PRIVATE KEY-----\nAAAA\n-----END PRIVATE KEY-----\n",
      CERTIFICATE "\n# Added by Skerry\n" CERTIFICATE "# End of what Skerry added\n^30^82^00^04^30^82^00^00",
  },
};
