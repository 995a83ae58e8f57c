"""The environment in which a critical, undefined behaviour, a leak or a data race fails the program under test."""
from pathlib import Path

STRICT_ENV = {
    "G_DEBUG": "fatal-criticals",
    "G_SLICE": "always-malloc",
    "UBSAN_OPTIONS": "halt_on_error=1:print_stacktrace=1",
    "LSAN_OPTIONS": ":".join([
        f"suppressions={Path(__file__).with_name('leaks.supp')}",
        "print_suppressions=0",
        # GCC 12 misreads a module's thread-local block that lies 16 bytes into a page, and its leak check then crashes:
        # https://github.com/google/sanitizers/issues/1322
        "intercept_tls_get_addr=0",
    ]),
    "TSAN_OPTIONS": ":".join([
        # The libraries' own locks are invisible, so their own calls of memcpy() and free() would all look like races.
        # What they do for Skerry is described in build-aux/sanitizers.
        "ignore_noninstrumented_modules=1",
        "second_deadlock_stack=1",
    ]),
}

if __name__ == "__main__":
    for name, value in STRICT_ENV.items():
        print(f"{name}={value}")
