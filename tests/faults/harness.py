"""Runs random operations through the API, breaks something while they are under way, and checks what is left.

The seed fixes every choice. Where in an operation a fault lands still depends on the machine, and so can what follows.
"""
import random
import time
from concurrent.futures import ThreadPoolExecutor, wait

from faults.checks import Inspection, check_contents, check_files
from faults.injection import FAULTS, LASTING, TARGETS
from faults.ledger import Ledger
from faults.operations import Operations
from faults.profiles import check_profile

PATIENCE = 60


class Finding(AssertionError):
    pass


class Harness:
    def __init__(self, rig, seed, real_agent=True):
        self.rig = rig
        self.real_agent = real_agent
        self.random = random.Random(seed)
        self.ledger = Ledger()
        self.operations = Operations(rig, self.ledger, self.random, self.note)
        self.durations = {}
        self.began = time.monotonic()

    def note(self, text):
        print(f"{time.monotonic() - self.began:7.2f} {text}", flush=True)

    def must(self, name, call):
        """With nothing broken, every operation has to work."""
        began = time.monotonic()
        if not call():
            raise Finding(f"{name} failed with no fault in place")
        self.durations[name] = time.monotonic() - began

    def prepare(self):
        keeper = self.operations.new_box(keeper=True, real_agent=self.real_agent)
        self.must("create", self.operations.create(keeper))
        self.must("create", self.operations.create(self.operations.new_box()))
        self.must("add_profile", self.operations.on_profile.add_profile(self.ledger.profile))
        self.settle()
        for operation in ([self.operations.insert, self.operations.write, self.operations.exchange]
                          + [self.operations.chat] * self.real_agent):
            self.must(operation.__name__, operation(keeper))
        # The first of these take longer than the rest will.
        self.durations.update(create=1.5, chat=0.5)

    def settle(self):
        """Waits until Skerry has tidied up. Returns what it lists."""
        deadline, pause = time.monotonic() + PATIENCE, 0.2
        while problems := list((inspection := Inspection(self.rig, self.ledger)).problems()):
            if time.monotonic() > deadline:
                raise Finding("; ".join(problems))
            time.sleep(pause)
            pause = min(pause * 1.5, 3)
        inspection.adopt()
        self.rig.keep_layers(inspection.listed.values())
        return inspection.listed

    def check(self):
        # The engine finishes what a killed Skerry asked for, such as a stop, perhaps just after things looked settled.
        # What is really lost stays lost.
        if self.find_problems() and (problems := self.find_problems()):
            raise Finding("; ".join(problems))

    def find_problems(self):
        listed = self.settle()
        ailing = [box for box in self.ledger.boxes
                  if box.robbed or listed[box.name]["remedy"] != "none" or (box.keeper and not box.running)]
        for box in ailing:
            self.must("restart", self.operations.restart(box))
            box.robbed = False
        if ailing:
            self.settle()
        problems = [*check_profile(self.rig.api, self.ledger.profile), *check_files(self.rig, self.ledger)]
        for box in self.ledger.boxes:
            problems += check_contents(self.rig, box) if box.running else []
        self.note(f"CHECKED {problems}")
        return problems

    def strike(self, fault, outcome):
        """Fills in @outcome as it goes, so that a finding can say what led to it."""
        drawn = []
        for _ in range(self.random.choice([1, 2, 2])):
            drawn.append(self.operations.draw([subject for _, subject, _ in drawn], TARGETS.get(fault)))
        names, subjects, calls = zip(*drawn)
        span = max(self.durations.get(name, 1) + 1.5 * (name == "job") for name in names)
        before = fault in LASTING and self.random.random() < 0.5
        delay, hold = self.random.random() * span, self.random.uniform(0.2, 2) * span
        own_random = random.Random(self.random.random())

        with ThreadPoolExecutor() as pool:
            running = [] if before else list(map(pool.submit, calls))
            time.sleep(0 if before else delay)
            interrupted = before or not all(future.done() for future in running)
            self.note(f"FAULT {fault.__name__} during {names}")
            with fault(self.rig, self.ledger, own_random, subjects) as variant:
                outcome.update(fault=fault.__name__, variant=variant, operations=names, interrupted=interrupted)
                running = running or list(map(pool.submit, calls))
                wait(running, hold)
            self.note(f"MENDED {variant}")
            outcome["acknowledged"] = [bool(future.result()) for future in running]
        self.check()

    def run(self, count, report):
        """Calls report() with the outcome of each fault. A finding ends the run, since the ledger is then in doubt."""
        self.prepare()
        faults = []
        for number in range(1, count + 1):
            faults = faults or self.random.sample(FAULTS, len(FAULTS))
            outcome = {}
            try:
                self.strike(faults.pop(), outcome)
                if self.random.random() < 0.4:
                    name, _, call = self.operations.draw()
                    self.must(name, call)
                    self.settle()
                if number == count:
                    self.finish()
            except Exception as error:
                outcome["finding"] = str(error) or repr(error)
                raise
            finally:
                if "fault" in outcome:
                    report(outcome)

    def finish(self):
        """Every sandbox must still work, come through a restart of Skerry, and go without a trace."""
        self.rig.service.restart()
        self.ledger.closed = True
        self.settle()
        for box in self.ledger.boxes:
            self.must("start", self.operations.start(box))
        self.check()
        for box in self.ledger.boxes:
            self.must("delete", self.operations.delete(box))
        if self.ledger.profile.fields:
            self.must("delete_profile", self.operations.on_profile.delete_profile(self.ledger.profile))
        self.check()
