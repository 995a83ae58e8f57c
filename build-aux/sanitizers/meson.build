glib = dependency('gio-2.0')

# Both are declared in every build, so that clang-tidy knows how to compile them.
library_leaks = static_library('library-leaks', 'library-leaks.c', build_by_default: false, dependencies: glib)
glib_annotations = static_library(
  'glib-annotations',
  'glib-annotations.c',
  build_by_default: false,
  dependencies: glib,
  gnu_symbol_visibility: 'hidden',
)

# Linked into every program that uses GLib.
sanitizer_support = []
if get_option('b_sanitize').contains('address')
  sanitizer_support += library_leaks
elif get_option('b_sanitize').contains('thread')
  sanitizer_support += glib_annotations
endif
