import re

from support.api import Api
from support.records import add_sandboxes_of_another_engine
from support.window import Window


def test_place_and_selection_among_500_survive_updates(world):
    add_sandboxes_of_another_engine(world, 500)
    with Window(world) as window:
        window.show("box-400")
        window.find(re.compile("on another engine, last seen at unix:///another.sock"))
        assert not window.find_all("Start", "button")
        place = window.settled(lambda: window.find("box-400", "list item").extents)
        window.screenshot("other-engine")

        Api(world).delete("box-002")
        window.act("Refresh", "Main Menu")
        card = window.find("box-400", "list item")
        assert card.has("selected")
        assert window.settled(lambda: card.extents) == place

        window.fill("Search Sandboxes", "box-40")
        window.gone("box-399", "list item")
        window.fill("Search Sandboxes", "")
        window.find("box-399", "list item")
        card = window.find("box-400", "list item")
        assert card.has("selected")

        window.click(card)
        window.press("Up")
        window.wait(lambda: window.texts(window.find("Sandbox Actions"))[0] == "box-399")
        window.act("Delete Sandbox…")
        window.click("Delete", "button")
        window.find("Inbox")
        window.fill("Search Sandboxes", "box-399")
        window.find("No Results")
