"""The environment in which a critical, undefined behaviour or a leak fails the program under test."""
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
}

if __name__ == "__main__":
    for name, value in STRICT_ENV.items():
        print(f"{name}={value}")
