"""The wizard, as its tests use it."""
import re

from support.window import Window

STEPS = ["Base", "Technology", "Workspace", "Review"]
BUILD_TIMEOUT = 400


class Form(Window):
    def begin(self, folder=None):
        self.click("New Sandbox", "button")
        self.fill("Project Folder", folder or "")

    def step(self):
        return next((button.name for button in self.find_all(re.compile(f"^({'|'.join(STEPS)})$"), "button")
                     if button.description.startswith("Current step")), None)

    def at(self, step):
        self.wait(lambda: self.step() == step, f"the step {step}")

    def go(self, step, button=None):
        self.click(button or step, "button")
        self.at(step)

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
