"""Whether opening and closing every view leaks: the window's PSS after 200 rounds against that after 20.

A round visits every page, tab and dialog of a window that has a running sandbox with a chat and changes, a second
one to switch to, a profile and a job. This takes several minutes; an argument sets another number of rounds.
"""
import sys
import time

from support.api import Api
from support.model import Model
from support.records import add_sandboxes_of_another_engine
from support.traced import Traced, pss
from support.world import World

ROUNDS = int(sys.argv[1]) if len(sys.argv) > 1 else 200
TENTH = max(ROUNDS // 10, 1)
WIZARD_STEPS = ["press Technology", "press Back", "press Review", "press Cancel"]
OF_SANDBOX = [
    "do detail.show-tab info", "find Dockerfile",
    "do detail.show-tab logs", "find Copy the Selected*",
    "do detail.show-tab changes", "find 1 change",
    "do detail.show-tab network", "press Rules",
    "do detail.show-tab chat", "find Résumé",
    "do chat.rename ", "dismiss Rename Session",
    "do chat.delete ", "dismiss Delete Session?",
    "do chat.restart", "dismiss Restart the Agent?",
    "do chat.sign-in", "dismiss Sign In Inside the Sandbox?",
    "do sandbox.install-package", "dismiss Install Package",
    "do sandbox.delete", "dismiss Delete *",
    "do sandbox.edit", *WIZARD_STEPS,
]
OF_WINDOW = [
    "do win.home",
    "do win.new-sandbox", "press Cancel",
    "do app.show-page profiles",
    "do profiles.new", "press Instruction", "press View", "dismiss What the Model Receives",
    "press Variables and Files", "do env.add-variable", "dismiss Add Variable",
    "do env.add-file", "dismiss Add File", "do editor.back",
    "do profile.settings", "do editor.back",
    "do profile.hosts", "dismiss Rules",
    "do profiles.instruction", "dismiss Reset to Default",
    "do profiles.remove-containers", "dismiss Remove Sandbox Containers?",
    "do app.show-page jobs", "press seq 500", "find Copy Output", "do page.back",
    "do jobs.purge", "dismiss Purge Finished Jobs?",
    "do app.show-page servers", "press Add Server", "dismiss Add Server",
    "do app.preferences", "dismiss Container Engine",
    "do app.shortcuts", "dismiss Selected Sandbox",
    "do app.about", "dismiss Skerry",
]


def main(world, model):
    add_sandboxes_of_another_engine(world, 1)
    with Traced(world) as window:
        api = Api(world).wait()
        sandbox = api.create("bench", world.project(), providers=[model.provider])["sandboxId"]
        session = api.chat("bench", "stream 20")["sessionId"]
        api.chat("bench", "write notes.txt calm sea", session)
        # The first profile takes the actions, and only a guarded one has hosts.
        api.call("PATCH", "/profiles/general", {"network": "guarded"})
        api.call("POST", "/profiles", {"id": "bench", "name": "Bench", "network": "offline"}, 201)
        api.call("POST", "/jobs", {"profile": "bench", "project": world.project("other"), "command": "seq 500"}, 201)
        weights = {}
        for number in range(1, ROUNDS + 1):
            window.show(sandbox)
            window.drive(*OF_SANDBOX)
            window.show("box-000")
            window.drive(*OF_WINDOW)
            if number % TENTH == 0:
                time.sleep(1)
                weights[number] = pss(window.process.pid)
    first, *_, last = weights.values()
    print("PSS by round:", ", ".join(f"{number}: {weight:.1f} MB" for number, weight in weights.items()))
    print(f"after {ROUNDS} rounds: {(last / first - 1) * 100:+.1f}% on that after {TENTH} (limit 5%)")


with World() as made_world, Model() as made_model:
    main(made_world, made_model)
