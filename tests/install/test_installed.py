"""Skerry as it is installed on Debian 13: by `meson install` into an unusual prefix, and from its package."""
import functools
import re

from gi.repository import GLib

from install.debian import PREFIX
from install.newer_gtk import NewerGtk
from install.tour import Tour
from support.window import APP_ID
from wizard import test_main_job as main_job


class NewerForm(NewerGtk, main_job.Form):
    pass


class NewerTour(NewerGtk, Tour):
    pass


def run_main_job(debian, desktop_file, world, model, monkeypatch):
    """Starts Skerry as the desktop would."""
    debian.run("desktop-file-validate", desktop_file)
    entry = debian.run("cat", desktop_file)
    keys = GLib.KeyFile()
    keys.load_from_data(entry, len(entry.encode()), GLib.KeyFileFlags.NONE)
    _, command = GLib.shell_parse_argv(keys.get_string("Desktop Entry", "Exec"))

    monkeypatch.setattr(main_job, "Form", functools.partial(NewerForm, program=debian.launcher(*command)))
    main_job.test_main_job(world, model)


def test_prefix_runs_the_main_job(with_prefix, world, model, monkeypatch):
    run_main_job(with_prefix, f"{PREFIX}/share/applications/{APP_ID}.desktop", world, model, monkeypatch)


def test_package_runs_the_main_job(with_package, world, model, monkeypatch):
    run_main_job(with_package, f"/usr/share/applications/{APP_ID}.desktop", world, model, monkeypatch)


def test_package_names_its_libraries(with_package):
    depends = with_package.run("dpkg-query", "--show", "--showformat", "${Depends}", "skerry")
    for library in ("libadwaita-1", "libarchive", "libgit2", "libgnutls30", "libgtk-4", "libsecret-1", "libsoup-3",
                    "libsqlite3"):
        assert re.search(rf"\b{library}\S* \(>= ", depends), depends


def test_package_is_whole(with_package):
    assert with_package.run("dpkg", "--verify", "skerry") == ""
    files = with_package.run("dpkg", "--listfiles", "skerry").splitlines()
    for path in ("doc/skerry/copyright", "man/man1/skerry.1.gz", "bash-completion/completions/skerry",
                 "locale/it/LC_MESSAGES/skerry.mo", f"metainfo/{APP_ID}.metainfo.xml",
                 f"icons/hicolor/scalable/apps/{APP_ID}.svg", "skerry/styles/skerry-dark.xml"):
        assert f"/usr/share/{path}" in files
    assert "proxy-port" in with_package.run("gsettings", "list-keys", APP_ID)


def test_every_screen_in_italian(with_prefix, italian, world, model):
    program = with_prefix.launcher(f"{PREFIX}/bin/skerry")
    with NewerTour(world, model, "debian13", "it", program=program, env=italian) as tour:
        tour.walk()
    assert "Adwaita-WARNING" not in world.log()
