/* Debian has no TOML library for C, so this one file is C++. */
#include "config.h"

#include <algorithm>
#include <glib/gi18n.h>
#include <sstream>
#include <toml++/toml.h>

#include "base/formats/skerry-formats.h"

extern "C"
{
#include "base/skerry-error.h"
#include "base/skerry-json.h"
}

/* Each dot in a key can open a table, and the library recurses through those without a limit. */
#define MAX_DOTS 8000

JsonNode *
skerry_toml_parse (const char *text, GError **error)
{
  std::string_view source (text);
  std::ostringstream json;

  if (std::count (source.begin (), source.end (), '.') > MAX_DOTS)
    {
      skerry_fail (error, SKERRY_ERROR_TOO_LARGE, _ ("A TOML file may have at most %d dots"), MAX_DOTS);
      return nullptr;
    }

  try
    {
      toml::table table = toml::parse (source);

      json << toml::json_formatter (table, toml::format_flags::allow_unicode_strings |
                                               toml::format_flags::quote_dates_and_times |
                                               toml::format_flags::quote_infinities_and_nans);
    }
  catch (const toml::parse_error &cause)
    {
      g_autofree char *why = g_utf8_make_valid (cause.what (), -1);

      skerry_fail (error, SKERRY_ERROR_INVALID, _ ("Not valid TOML on line %u: %s"), cause.source ().begin.line, why);
      return nullptr;
    }
  return skerry_json_parse (json.str ().c_str (), -1, error);
}
