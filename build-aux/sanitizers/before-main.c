/* Keeps LeakSanitizer from reporting what the libraries allocate while they load, before any of Skerry's code has run.
 * It is linked only into a build with AddressSanitizer.
 *
 * GLib makes its table of quarks then, and abandons it on purpose when a program outgrows it, as the window does:
 * another thread may still be reading it. A suppression cannot name that leak, since its stack ends at g_malloc(). */

void __lsan_disable (void);
void __lsan_enable (void);

static void
before_libraries (void)
{
  __lsan_disable ();
}

__attribute__ ((section (".preinit_array"), used)) static void (*const preinit) (void) = before_libraries;

/* A program's constructors run after those of its libraries. */
__attribute__ ((constructor (101))) static void
after_libraries (void)
{
  __lsan_enable ();
}
