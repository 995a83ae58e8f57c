/* The fuzzers' targets on their examples, changed at random from a fixed seed. */
#include "fuzz.h"

#include <signal.h>

#define ROUNDS 2000
#define SEED 1

static GByteArray *
draw_example (const FuzzTarget *target, GRand *random)
{
  return fuzz_example_new (
      target->examples[g_rand_int_range (random, 0, (int) g_strv_length ((GStrv) target->examples))]);
}

/* Puts a random byte, a run from an example or nothing in the place of a few bytes. */
static void
mutate (GString *input, const FuzzTarget *target, GRand *random)
{
  g_autoptr (GByteArray) donor = draw_example (target, random);
  int place = g_rand_int_range (random, 0, (int) input->len + 1);
  int start = g_rand_int_range (random, 0, (int) donor->len);
  int removed = g_rand_int_range (random, 0, 3);
  int longest = g_rand_boolean (random) ? 3 : 40;
  int added = g_rand_int_range (random, 0, longest);

  if (g_rand_int_range (random, 0, 4) == 0)
    donor->data[start] = g_rand_int (random);
  g_string_erase (input, place, MIN (removed, (int) input->len - place));
  g_string_insert_len (input, place, (char *) donor->data + start, MIN (added, (int) donor->len - start));
}

static void
test_target (gconstpointer data)
{
  const FuzzTarget *target = data;
  g_autoptr (GRand) random = g_rand_new_with_seed (SEED);
  guint understood = 0;

  for (guint round = 0; round < ROUNDS; round++)
    {
      g_autoptr (GByteArray) example = draw_example (target, random);
      g_autoptr (GString) input = g_string_new_len ((char *) example->data, example->len);

      for (guint i = 0; i < round % 4; i++)
        mutate (input, target, random);

      g_autofree guint8 *exact = g_memdup2 (input->str, input->len);

      understood += target->check (exact, input->len);
    }
  /* Else the properties would hold only of input that is refused. */
  g_assert_cmpuint (understood, >, ROUNDS / 5);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  signal (SIGPIPE, SIG_IGN);
  for (const FuzzTarget *const *target = fuzz_targets; *target != NULL; target++)
    {
      g_autofree char *path = g_strconcat ("/properties/", (*target)->name, NULL);

      g_test_add_data_func (path, *target, test_target);
    }
  return g_test_run ();
}
