"""The wizard, as its tests use it."""
import re

from support.window import Window

FIRST = "the first page"
STEPS = ["Technology", "Project Files", "Network", "Permissions and Git", "Budget and Limits", "Profile and Variables",
         "Review"]
BUILD_TIMEOUT = 400


class Form(Window):
    def begin(self, folder=None):
        self.click("New Sandbox", "button")
        self.fill("Project Folder", folder or "")

    def step(self):
        if self.find_all("Project Folder", "label"):
            return FIRST
        return next((heading.name for heading in self.find_all(re.compile(f"^({'|'.join(STEPS)})$"), "heading")), None)

    def at(self, step):
        self.wait(lambda: self.step() == step, f"the step {step}")

    def go(self, step):
        """By way of the first page, which has a row for each of the others."""
        if self.wait(self.step, "the wizard") != FIRST:
            self.click("Back", "button")
            self.at(FIRST)
        if step != FIRST:
            self.click(step, "list item")
            self.at(step)

    def sums_up(self, step, words):
        """Waits until the first page says that of a step."""
        row = self.find(step, "list item")
        self.wait(lambda: re.search(words, row.description), f"{words!r} at {step}")

    def discard(self):
        self.click("Cancel", "button")
        self.click("Discard", "button")
        self.gone("Draft")

    def field(self, name):
        return self.control(name, state="editable")

    def error_at(self, name, words):
        """Waits until the field has the error, for eye and screen reader."""
        field = self.field(name)
        self.wait(lambda: re.search(words, field.description), f"{words!r} at {name}")
        self.find(field.description, "label")
        return field

    def ticked(self, name):
        return self.find(name, "checkbox").has("checked")

    def choose(self, row, downs):
        """Picks an item of a combo row by keyboard, counting from its first."""
        self.click(row, "combo box")
        self.press("Home", *["Down"] * downs, "Return")

    def add_technology(self, title):
        self.click("Add or Remove…", "button")
        self.fill("Search runtimes and tools", title.upper())
        self.click(title, "checkbox")
        self.press("Escape")
        self.gone("Search runtimes and tools")

    def add_service(self, item):
        self.click("Add Service")
        self.tab_to(item)
        self.press("Return")

    def add_scripted(self, model, key=None):
        self.click("Other Address…", "button")
        self.fill("Address", model.url)
        self.fill("Model", "scripted")
        self.fill(re.compile("API Key"), key or model.key)

    def add_no_provider(self):
        self.click("Sign In From the Terminal Instead", "checkbox")

    def built(self):
        """Waits for the wizard to give way to the sandbox."""
        failed = re.compile("^(Build Failed|The Keyring Cannot Be Used)$")
        self.wait(lambda: self.find_all(failed) or self.find_all("Info", "tab"), "the build", BUILD_TIMEOUT)
        assert not self.find_all(failed), self.texts()

    def tab_to(self, name):
        targets = self.wait(lambda: self.find_all(name), name)
        for _ in range(60):
            if any(node.has("focused") for node in targets):
                return
            self.press("Tab")
        raise AssertionError(f"Tab never reaches {name}")
