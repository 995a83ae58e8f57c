"""The catalogues in po, against the strings that the sources hold now."""
import gettext
import re
import subprocess
from collections import Counter
from xml.etree import ElementTree

import pytest

from support.world import BUILD, SKERRY, SOURCE

LANGUAGES = (SOURCE / "po/LINGUAS").read_text().split()
SHOWN_PROPERTIES = {"label", "title", "subtitle", "description", "tooltip-text", "placeholder-text", "heading", "body",
                    "text", "button-label"}


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def pairs(language):
    """Each source text with its translation."""
    with open(BUILD / f"po/{language}/LC_MESSAGES/skerry.mo", "rb") as compiled:
        for key, translation in gettext.GNUTranslations(compiled)._catalog.items():
            if key:
                yield (key if isinstance(key, str) else key[0]).split("\x04")[-1], translation


@pytest.mark.parametrize("language", LANGUAGES)
def test_catalogue_is_complete_and_valid(language, tmp_path):
    template, merged = tmp_path / "skerry.pot", tmp_path / "merged.po"
    run("git", "config", "--file", tmp_path / ".gitconfig", "safe.directory", "*")
    run("env", f"HOME={tmp_path}", SOURCE / "build-aux/update-translations", "--template", template)
    run("msgcmp", "--no-fuzzy-matching", SOURCE / f"po/{language}.po", template)
    run("msgmerge", "--no-fuzzy-matching", "--output-file", merged, SOURCE / f"po/{language}.po", template)
    run("msgfmt", "--check", "--output-file", tmp_path / "skerry.mo", merged)


@pytest.mark.parametrize("language", LANGUAGES)
def test_translations_keep_what_programs_read(language):
    def marks(text):
        literal = re.findall(r"(?<![\w-])--[a-z][\w-]*|\b[A-Z]+_[A-Z_]+\b|\{\{\w+\}\}|</?\w+>", text)
        mnemonics = re.findall(r"_[A-Za-z]", re.sub(r"\w*[A-Z]{2}_\w*|\brun_\w*", "", text))
        return Counter(literal), len(mnemonics), text.endswith("…")

    assert [pair for pair in pairs(language) if marks(pair[0]) != marks(pair[1])] == []


def test_italian_says_that_it_is_model_translated():
    assert "model-translated" in dict(pairs("it"))["translator-credits"]
    assert "Last-Translator: Model-translated" in (SOURCE / "po/it.po").read_text()


def test_templates_mark_their_text_as_translatable():
    unmarked = [f"{path.name}: {element.text}" for path in (SOURCE / "src").rglob("*.ui")
                for element in ElementTree.parse(path).iter()
                if element.tag in ("property", "attribute") and element.get("name") in SHOWN_PROPERTIES
                and re.search("[A-Z][a-z]| [a-z]", element.text or "") and "translatable" not in element.attrib
                and not element.text.startswith("skerry ")]
    assert unmarked == []


def test_command_speaks_italian(world, italian):
    assert "Elenca le sandbox" in run(SKERRY, "--help", env={**world.env, **italian})
