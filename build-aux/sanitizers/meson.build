# Both are declared in every build, so that clang-tidy knows how to compile them.
before_main = static_library('before-main', 'before-main.c', build_by_default: false)
glib_annotations = static_library(
  'glib-annotations',
  'glib-annotations.c',
  build_by_default: false,
  dependencies: dependency('gio-2.0'),
  gnu_symbol_visibility: 'hidden',
)

# Linked into every program that uses GLib.
sanitizer_support = []
if get_option('b_sanitize').contains('address')
  sanitizer_support += before_main
elif get_option('b_sanitize').contains('thread')
  sanitizer_support += glib_annotations
endif
