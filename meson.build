project(
  'skerry',
  ['c', 'cpp'],
  version: '0.1.0',
  license: 'GPL-3.0-or-later',
  meson_version: '>= 1.0.0',
  default_options: ['c_std=gnu11', 'cpp_std=gnu++17', 'warning_level=2', 'buildtype=debugoptimized'],
)

app_id = 'io.github.skerry.Skerry'
cc = meson.get_compiler('c')
gnome = import('gnome')
i18n = import('i18n')

prefix = get_option('prefix')
bindir = prefix / get_option('bindir')
datadir = prefix / get_option('datadir')
pkglibexecdir = prefix / get_option('libexecdir') / 'skerry'

config = configuration_data()
config.set_quoted('SKERRY_APP_ID', app_id)
config.set_quoted('SKERRY_VERSION', meson.project_version())
config.set_quoted('GETTEXT_PACKAGE', 'skerry')
configure_file(output: 'config.h', configuration: config)

# Apart from config.h, which most files include, so that another prefix recompiles next to nothing.
directories = configuration_data()
directories.set_quoted('SKERRY_BINDIR', bindir)
directories.set_quoted('SKERRY_DATADIR', datadir)
directories.set_quoted('SKERRY_LIBEXECDIR', pkglibexecdir)
directories.set_quoted('SKERRY_LOCALEDIR', prefix / get_option('localedir'))
configure_file(output: 'directories.h', configuration: directories)

# Meson takes these relative to the folder of the target.
core_pch = get_option('precompile') ? ['../build-aux/pch/core.h'] : []
ui_pch = get_option('precompile') ? ['../../build-aux/pch/ui.h'] : []

add_project_arguments(
  '-D_GNU_SOURCE',
  '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_74',
  '-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_74',
  cc.get_supported_arguments(
    '-Wno-unused-parameter',
    '-Wno-missing-field-initializers',
    '-Wformat=2',
    '-Wmissing-prototypes',
    '-Wshadow',
    '-Wstrict-prototypes',
    '-Wvla',
  ),
  language: 'c',
)

config_includes = include_directories('.')

subdir('build-aux/sanitizers')
subdir('data')
subdir('src')
subdir('po')
if get_option('tests')
  subdir('tests')
endif

gnome.post_install(glib_compile_schemas: true, gtk_update_icon_cache: true, update_desktop_database: true)
