"""The Profiles, Jobs, Servers and History pages, as their tests use them."""
from support.api import Api
from wizard.form import Form

KEYS = {"Profiles": "ctrl+1", "Jobs": "ctrl+2", "Servers": "ctrl+3", "History": "ctrl+4"}


class Pages(Form):
    def __init__(self, world, **options):
        super().__init__(world, **options)
        self.api = Api(world).wait("window")

    def open(self, page):
        self.press(KEYS[page])
        self.wait(lambda: self.find(page, "button").description == "Current page", f"the page {page}")

    def menu(self, subject, item):
        self.click(f"Actions for {subject}")
        self.control(item, "menu item").do("click")

    def settings(self, profile):
        self.open("Profiles")
        self.click(profile, "list item")
        self.find("Variables and Files", "tab")

    def save(self, button="Save"):
        self.click(button, "button")
        self.find("New Profile", "button")

    def answer(self, heading, button):
        self.find(heading)
        self.click(button, "button")
        self.gone(heading)

    def add_variable(self, name, value, sensitive=True):
        self.click("Add Variable", "button")
        self.find("Sensitive")
        if not sensitive:
            self.click("Sensitive", "switch")
        self.fill("Name", name)
        self.fill("Value", value)
        self.click("Add", "button")
        self.gone("Add", "button")

    def focused(self, name, role=None):
        self.wait(lambda: any(node.has("focused") for node in self.find_all(name, role)), f"{name} to have the focus")

    def profile(self, name):
        return self.api.call("GET", f"/profiles/{name}")

    def profile_ids(self):
        return [profile["id"] for profile in self.api.call("GET", "/profiles")["profiles"]]
