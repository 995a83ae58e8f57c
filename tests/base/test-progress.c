#include "base/skerry-progress.h"

typedef struct
{
  SkerryProgress *progress;
  GString *heard;
} Fixture;

static void
stage_cb (Fixture *fixture)
{
  g_string_append_printf (fixture->heard, "[%s]", skerry_progress_get_stage (fixture->progress));
}

static void
output_cb (Fixture *fixture, const char *text)
{
  g_string_append_printf (fixture->heard, "(%s)", text);
}

static void
set_up (Fixture *fixture, gconstpointer data)
{
  *fixture = (Fixture){ skerry_progress_new (), g_string_new (NULL) };
  g_signal_connect_swapped (fixture->progress, "notify::stage", G_CALLBACK (stage_cb), fixture);
  g_signal_connect_swapped (fixture->progress, "output", G_CALLBACK (output_cb), fixture);
}

static void
tear_down (Fixture *fixture, gconstpointer data)
{
  g_signal_handlers_disconnect_by_data (fixture->progress, fixture);
  g_object_unref (fixture->progress);
  g_string_free (fixture->heard, TRUE);
}

static void
test_order_is_kept (Fixture *fixture, gconstpointer data)
{
  skerry_progress_report (fixture->progress, "build", -1);
  skerry_progress_log (fixture->progress, "one");
  skerry_progress_report (fixture->progress, "make", -1);
  skerry_progress_flush (fixture->progress);
  g_assert_cmpstr (fixture->heard->str, ==, "[build](one)[make]");

  skerry_progress_log (fixture->progress, "two");
  skerry_progress_report (fixture->progress, "start", -1);
  skerry_progress_flush (fixture->progress);
  g_assert_cmpstr (fixture->heard->str, ==, "[build](one)[make](two)[start]");
}

static void
test_a_stage_is_one_batch (Fixture *fixture, gconstpointer data)
{
  skerry_progress_report (fixture->progress, "wait", -1);
  skerry_progress_report (fixture->progress, "build", 0);
  skerry_progress_log (fixture->progress, "one ");
  skerry_progress_report (fixture->progress, "build", 0.5);
  skerry_progress_log (fixture->progress, "two");
  skerry_progress_flush (fixture->progress);
  skerry_progress_log (fixture->progress, "three");
  skerry_progress_flush (fixture->progress);
  g_assert_cmpstr (fixture->heard->str, ==, "[build](one two)(three)");
  g_assert_cmpfloat (skerry_progress_get_fraction (fixture->progress), ==, 0.5);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add ("/progress/order-is-kept", Fixture, NULL, set_up, test_order_is_kept, tear_down);
  g_test_add ("/progress/a-stage-is-one-batch", Fixture, NULL, set_up, test_a_stage_is_one_batch, tear_down);
  return g_test_run ();
}
