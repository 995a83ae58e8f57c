/* What an engine gets in place of a project's Dockerfile. */
#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "environment/devcontainer/skerry-build-file.h"

static char *
render (const char *text, const char *arguments, const char *target, GError **error)
{
  g_autoptr (JsonObject) given = skerry_json_parse_object (arguments ?: "{}", -1, NULL);
  g_autoptr (SkerryBuildFile) file = skerry_build_file_parse (text, given, target, "s", error);
  g_autoptr (GHashTable) users = g_hash_table_new (g_str_hash, g_str_equal);

  g_hash_table_insert (users, (char *) "node", (char *) "node");
  g_hash_table_insert (users, (char *) "sly", (char *) "0\nRUN --network=host x");
  return file != NULL ? skerry_build_file_render (file, "TRUST\n", users) : NULL;
}

static void
assert_renders (const char *text, const char *arguments, const char *target, const char *expected)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *result = render (text, arguments, target, &error);

  g_assert_no_error (error);
  g_assert_cmpstr (result, ==, expected);
}

static void
test_arguments (void)
{
  assert_renders (
      "# syntax=docker/dockerfile:1\nARG V=\"3\" W\nARG IMAGE=python:${V}${W:+-$W}\nfrom --platform=a $IMAGE\n"
      "ARG V\nARG A=1 B=$PATH\nARG C",
      "{\"W\": \"slim\", \"A\": \"$x \\\"y\\\"\", \"UNUSED\": \"z\"}", NULL,
      "FROM python:3-slim AS s-0\nARG V=\"3\"\nARG A=\"\\$x \\\"y\\\"\"\nARG B=$PATH\nARG C\n");
}

static void
test_only_needed_stages (void)
{
  const char *text = "FROM a AS Base\nARG X=1\nFROM b AS unused\nADD https://example.org/x /\n"
                     "FROM scratch AS files\nCOPY f /\nFROM base AS dev\nCOPY --from=files --link /f /f\n"
                     "COPY --from=c:1 /c /c\nFROM dev\nBOGUS";

  assert_renders (text, NULL, "DEV",
                  "FROM a AS s-0\nARG X=1\nFROM scratch AS s-2\nCOPY [\"context/f\", \"/\"]\nFROM s-0 AS s-3\n"
                  "ARG X=\"1\"\nCOPY --from=s-2 [\"/f\", \"/f\"]\nCOPY --from=c:1 [\"/c\", \"/c\"]\n");
}

static void
test_trust_goes_back_to_the_user (void)
{
  assert_renders ("FROM node\nRUN a \\\n  # why\n\n  && b\nRUN c", NULL, NULL,
                  "FROM node AS s-0\nUSER 0\nTRUST\nUSER node\nRUN a   && b\nRUN c\n");
  assert_renders ("FROM node\nUSER me\nRUN a", NULL, NULL,
                  "FROM node AS s-0\nUSER me\nUSER 0\nTRUST\nUSER me\nRUN a\n");
  assert_renders ("FROM sly\nRUN a", NULL, NULL, "FROM sly AS s-0\nUSER 0\nTRUST\nUSER 0\nRUN a\n");
}

static void
test_newer_syntax (void)
{
  assert_renders (
      "FROM a\nSHELL [\"bash\", \"-c\"]\nRUN --mount=type=cache,target=/c --mount=source=l,target=/l <<EOF\n"
      "# one\ntwo\nEOF\nRUN cat <<-'E' >f\n\tx\n\tE\nRUN echo $((1<<2)) '<<no'",
      NULL, NULL,
      "FROM a AS s-0\nSHELL [\"bash\", \"-c\"]\nCOPY [\"context/l\", \"/l\"]\nUSER 0\nTRUST\nUSER 0\n"
      "RUN [\"bash\", \"-c\", \"# one\\ntwo\\n\"]\nRUN [\"bash\", \"-c\", \"cat <<-'E' >f\\n\\tx\\n\\tE\\n\"]\n"
      "RUN echo $((1<<2)) '<<no'\n");
  assert_renders ("FROM a\nRUN cat << 'E' >f\nx\nE\nRUN << E\ny\nE\nRUN echo $((1 << n))", NULL, NULL,
                  "FROM a AS s-0\nUSER 0\nTRUST\nUSER 0\nRUN [\"/bin/sh\", \"-c\", \"cat << 'E' >f\\nx\\nE\\n\"]\n"
                  "RUN [\"/bin/sh\", \"-c\", \"y\\n\"]\nRUN echo $((1 << n))\n");
}

static void
test_nothing_reaches_this_computer (void)
{
  assert_renders ("FROM a\nLABEL io.github.skerry.x=1\nVOLUME /v\nONBUILD RUN x\nCOPY --chown=\"a:b\" ../../etc/x /x\n"
                  "RUN --network=host --security=insecure --mount=type=secret,id=s --mount=type=ssh x",
                  NULL, NULL,
                  "FROM a AS s-0\nCOPY --chown=a:b [\"context/etc/x\", \"/x\"]\nUSER 0\nTRUST\nUSER 0\nRUN x\n");
}

static void
test_refusals (void)
{
  static const char *const cases[][2] = {
    { "", "no FROM" },
    { "RUN a\nFROM a", "Line 1" },
    { "FROM a\n\nBOGUS b", "Line 3" },
    { "ARG I=dir:x\nFROM $I", "not the name of an image" },
    { "FROM a\nCOPY --from=oci-archive:x / /", "not the name of an image" },
    { "FROM a\nARG U=http://example.org/\nADD $U /", "download" },
    { "FROM a\nADD --from=b http://example.org/ /", "Line 2" },
    { "FROM a\nRUN \xc2\xa0--network=host x", "Line 2" },
    { "FROM a\nRUN <<EOF\nx", "never ends" },
    { "FROM a\nCOPY --parents a /", "Line 2" },
    { "FROM ${A", "Line 1" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GError) error = NULL;
      g_autofree char *result = render (cases[i][0], NULL, NULL, &error);

      g_assert_cmpstr (result, ==, NULL);
      g_assert_error (error, SKERRY_ERROR, SKERRY_ERROR_INVALID);
      g_assert_nonnull (strstr (error->message, cases[i][1]));
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/build-file/arguments", test_arguments);
  g_test_add_func ("/build-file/only-needed-stages", test_only_needed_stages);
  g_test_add_func ("/build-file/trust-goes-back-to-the-user", test_trust_goes_back_to_the_user);
  g_test_add_func ("/build-file/newer-syntax", test_newer_syntax);
  g_test_add_func ("/build-file/nothing-reaches-this-computer", test_nothing_reaches_this_computer);
  g_test_add_func ("/build-file/refusals", test_refusals);
  return g_test_run ();
}
