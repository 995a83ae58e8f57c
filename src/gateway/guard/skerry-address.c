#include "gateway/guard/skerry-address.h"

#include <ifaddrs.h>
#include <netinet/in.h>

typedef struct
{
  guint8 bytes[16];
  guint bits;
} Range;

static const Range special_v4[] = {
  { { 0 }, 8 },         { { 10 }, 8 },       { { 100, 64 }, 10 },      { { 127 }, 8 },
  { { 169, 254 }, 16 }, { { 172, 16 }, 12 }, { { 192, 0, 0 }, 24 },    { { 192, 0, 2 }, 24 },
  { { 192, 168 }, 16 }, { { 198, 18 }, 15 }, { { 198, 51, 100 }, 24 }, { { 203, 0, 113 }, 24 },
  { { 224 }, 3 },
};

static const Range global_v6 = { { 0x20 }, 3 };
static const Range special_v6[] = {
  { { 0x20, 0x01, 0x00 }, 23 },       /* Teredo and other protocols' own */
  { { 0x20, 0x01, 0x0d, 0xb8 }, 32 }, /* Documentation */
};

/* In each, the IPv4 address follows the prefix. */
static const Range wrappers_of_v4[] = {
  { { [10] = 0xff, 0xff }, 96 },      /* Mapped */
  { { 0x00, 0x64, 0xff, 0x9b }, 96 }, /* NAT64 */
  { { 0x20, 0x02 }, 16 },             /* 6to4 */
};

static const Range *
find_range (const guint8 *bytes, const Range *ranges, gsize count)
{
  for (const Range *range = ranges; range < ranges + count; range++)
    {
      guint whole = range->bits / 8;
      guint rest = range->bits % 8;

      if (memcmp (bytes, range->bytes, whole) == 0 &&
          (rest == 0 || (bytes[whole] ^ range->bytes[whole]) >> (8 - rest) == 0))
        return range;
    }
  return NULL;
}

/* The four bytes of the IPv4 address that @address is or wraps, or NULL. */
static const guint8 *
get_v4_bytes (GInetAddress *address)
{
  const guint8 *bytes = g_inet_address_to_bytes (address);

  if (g_inet_address_get_family (address) == G_SOCKET_FAMILY_IPV4)
    return bytes;

  const Range *wrapper = find_range (bytes, wrappers_of_v4, G_N_ELEMENTS (wrappers_of_v4));
  return wrapper != NULL ? bytes + wrapper->bits / 8 : NULL;
}

gboolean
skerry_address_is_public (GInetAddress *address)
{
  const guint8 *v4 = get_v4_bytes (address);
  const guint8 *bytes = g_inet_address_to_bytes (address);

  if (v4 != NULL)
    return find_range (v4, special_v4, G_N_ELEMENTS (special_v4)) == NULL;
  return find_range (bytes, &global_v6, 1) != NULL && find_range (bytes, special_v6, G_N_ELEMENTS (special_v6)) == NULL;
}

gboolean
skerry_address_is_own (GInetAddress *address)
{
  const guint8 *v4 = get_v4_bytes (address);
  struct ifaddrs *interfaces;
  gboolean found = FALSE;

  /* If the interfaces cannot be listed, treat the address as this computer's, so that it is refused. */
  if (getifaddrs (&interfaces) != 0)
    return TRUE;
  for (struct ifaddrs *item = interfaces; item != NULL && !found; item = item->ifa_next)
    {
      int family = item->ifa_addr != NULL ? item->ifa_addr->sa_family : AF_UNSPEC;

      if (family == AF_INET && v4 != NULL)
        found = memcmp (&((struct sockaddr_in *) item->ifa_addr)->sin_addr, v4, sizeof (struct in_addr)) == 0;
      else if (family == AF_INET6 && g_inet_address_get_family (address) == G_SOCKET_FAMILY_IPV6)
        found = memcmp (((struct sockaddr_in6 *) item->ifa_addr)->sin6_addr.s6_addr, g_inet_address_to_bytes (address),
                        sizeof (struct in6_addr)) == 0;
    }
  freeifaddrs (interfaces);
  return found;
}

gboolean
skerry_host_is_loopback (const char *host)
{
  g_autoptr (GInetAddress) address = g_inet_address_new_from_string (host);

  if (address != NULL)
    return g_inet_address_get_is_loopback (address);
  return g_str_equal (host, "localhost") || g_str_has_suffix (host, ".localhost");
}
