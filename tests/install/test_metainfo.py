"""What software centres read. tests/window/test_data_files.py runs the validators."""
from xml.etree import ElementTree

from support.world import BUILD, SOURCE

LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"


def metainfo():
    return ElementTree.parse(BUILD / "data/io.github.skerry.Skerry.metainfo.xml")


def test_each_screenshot_is_in_the_repository():
    website = metainfo().findtext("url[@type='homepage']")
    named = {SOURCE / "data" / image.text.removeprefix(f"{website}/") for image in metainfo().iter("image")}
    assert named and named == set((SOURCE / "data/screenshots").iterdir())


def test_summary_and_captions_are_translated():
    for parent, tag in [(metainfo(), "summary"), *((shot, "caption") for shot in metainfo().iter("screenshot"))]:
        assert {element.get(LANGUAGE) for element in parent.findall(tag)} >= {None, "it"}
