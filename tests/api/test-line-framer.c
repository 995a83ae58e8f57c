#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "service/socket/skerry-api-protocol.h"
#include "service/socket/skerry-line-framer.h"

#define SEED 20260101

/* One entry a line: its object printed again, or the code of its error. */
static GPtrArray *
feed (const GString *stream, GRand *random, gsize max_piece)
{
  GPtrArray *outcomes = g_ptr_array_new_with_free_func (g_free);
  SkerryLineFramer framer = { 0 };

  for (gsize offset = 0; offset < stream->len;)
    {
      gsize wanted = random != NULL ? (gsize) g_rand_int_range (random, 1, max_piece + 1) : max_piece;
      gsize length = MIN (wanted, stream->len - offset);
      /* A copy of just that size, so that reading past it is caught. */
      g_autofree char *piece = g_memdup2 (stream->str + offset, length);
      const char *input = piece;

      offset += length;
      while (length > 0)
        {
          g_autoptr (GError) error = NULL;
          g_autoptr (JsonObject) object = skerry_line_framer_next (&framer, &input, &length, &error);

          g_assert_true (framer.line == NULL || framer.line->len <= SKERRY_LINE_MAX_LENGTH);
          if (object != NULL)
            {
              g_assert_no_error (error);
              g_ptr_array_add (outcomes, skerry_json_print (object));
            }
          else if (error != NULL)
            g_ptr_array_add (outcomes, g_strdup (error->code == SKERRY_ERROR_TOO_LARGE ? "too large" : "invalid"));
        }
    }
  skerry_line_framer_clear (&framer);
  return outcomes;
}

static char *
random_text (GRand *random)
{
  static const char *const pieces[] = { "a", " ",    "\"", "\\", "\n", "\x1b", "\x1f",    "\x7f", "\xc2\x9b",
                                        "é", "🙂", "[",  "}",  "/",  "'",    "\\u0000", "\t" };
  GString *text = g_string_new (NULL);

  for (int n = g_rand_int_range (random, 0, 8); n > 0; n--)
    g_string_append (text, pieces[g_rand_int_range (random, 0, G_N_ELEMENTS (pieces))]);
  return g_string_free (text, FALSE);
}

static JsonNode *
random_request (GRand *random)
{
  JsonNode *node = skerry_json_int (g_rand_int_range (random, -1000, 1000));

  for (int depth = g_rand_int_range (random, 0, 6); depth >= 0; depth--)
    {
      g_autofree char *name = random_text (random);
      g_autofree char *value = random_text (random);

      if (depth > 0 && g_rand_boolean (random))
        {
          JsonArray *array = json_array_new ();

          json_array_add_string_element (array, value);
          json_array_add_element (array, node);
          node = skerry_json_array (array);
        }
      else
        node = skerry_json_object (skerry_json_new (name, node, "text", skerry_json_string (value), NULL));
    }
  return node;
}

static void
test_requests_survive_any_split (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (SEED);
  g_autoptr (GString) stream = g_string_new (NULL);
  g_autoptr (GPtrArray) expected = g_ptr_array_new_with_free_func (g_free);

  for (int i = 0; i < 1000; i++)
    {
      g_autoptr (JsonNode) request = random_request (random);
      g_autoptr (GString) line = skerry_api_encode (request, FALSE);

      for (const char *c = line->str; c[1] != '\0'; c = g_utf8_next_char (c))
        g_assert_false (g_unichar_iscntrl (g_utf8_get_char (c)));
      g_string_append (stream, line->str);
      g_string_append (stream, g_rand_boolean (random) ? "" : " \r\n");
      g_ptr_array_add (expected, skerry_json_print (json_node_get_object (request)));
    }

  g_autoptr (GPtrArray) outcomes = feed (stream, random, 200);

  g_assert_cmpuint (outcomes->len, ==, expected->len);
  for (guint i = 0; i < expected->len; i++)
    g_assert_cmpstr (outcomes->pdata[i], ==, expected->pdata[i]);
}

static void
damage (GString *line, GRand *random)
{
  static const char likely[] = "{}[]\",:\\u0d8-e. tn";

  for (int n = g_rand_int_range (random, 1, 4); n > 0; n--)
    {
      gsize at = g_rand_int_range (random, 0, line->len);
      char byte = g_rand_boolean (random) ? likely[g_rand_int_range (random, 0, sizeof likely)]
                                          : g_rand_int_range (random, 0, 256);

      if (byte == '\n' || g_rand_int_range (random, 0, 4) == 0)
        g_string_erase (line, at, 1);
      else
        g_string_insert_c (line, at, byte);
    }
}

static void
test_damage_stays_in_its_line (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (SEED);

  for (int i = 0; i < 5000; i++)
    {
      g_autoptr (JsonNode) request = random_request (random);
      g_autoptr (GString) stream = skerry_api_encode (request, FALSE);

      damage (g_string_truncate (stream, stream->len - 1), random);
      g_string_append (stream, "\n{\"id\":1}\n");

      g_autoptr (GPtrArray) whole = feed (stream, NULL, stream->len);
      g_autoptr (GPtrArray) split = feed (stream, random, 9);

      g_assert_cmpuint (whole->len, ==, 2);
      g_assert_cmpuint (split->len, ==, 2);
      g_assert_cmpstr (split->pdata[0], ==, whole->pdata[0]);
      g_assert_cmpstr (split->pdata[1], ==, "{\"id\":1}");
    }
}

static void
assert_outcome (const GString *stream, const char *expected)
{
  g_autoptr (GPtrArray) outcomes = feed (stream, NULL, 65536);

  g_assert_cmpuint (outcomes->len, ==, 1);
  g_assert_cmpstr (outcomes->pdata[0], ==, expected);
}

static void
test_length_limit (void)
{
  g_autoptr (GString) stream = g_string_new (NULL);

  g_string_printf (stream, "%*s\n", SKERRY_LINE_MAX_LENGTH, "{}");
  assert_outcome (stream, "{}");
  g_string_printf (stream, "%*s", SKERRY_LINE_MAX_LENGTH + 1, "{}");
  assert_outcome (stream, "too large");
  g_string_printf (stream, "%*s\n", 3 * SKERRY_LINE_MAX_LENGTH, "{}");
  assert_outcome (stream, "too large");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/line-framer/requests-survive-any-split", test_requests_survive_any_split);
  g_test_add_func ("/line-framer/damage-stays-in-its-line", test_damage_stays_in_its_line);
  g_test_add_func ("/line-framer/length-limit", test_length_limit);
  return g_test_run ();
}
