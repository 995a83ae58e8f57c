"""What a sandbox that floods its link, its log (which a client follows) or its gateway costs another.

During each flood, and at rest as the baseline, the other sandbox runs `true` 30 times and chats five times; figures
are medians. The flood, the engine and Skerry share the machine's cores, so the second baseline is a sandbox that only
keeps one core busy. Memory is the growth of Skerry's peak resident size during the flood.
"""
import statistics
import time

from faults.flood import KINDS, LoudSandbox, forget_peak_memory, peak_memory
from support.api import Service
from support.model import Model
from support.world import World


def median_ms(action, count):
    marks = [time.perf_counter()]
    for _ in range(count):
        action()
        marks.append(time.perf_counter())
    return statistics.median(end - start for start, end in zip(marks, marks[1:])) * 1000


def main(world, model, service):
    def others():
        command = median_ms(lambda: api.exec("quiet", "true"), 30)
        turn = median_ms(lambda: api.chat("quiet", "say hi", session), 5)
        return f"command {command:.1f} ms, chat turn {turn:.0f} ms"

    api = service.api
    api.create("quiet", world.project(), providers=[model.provider])
    session = api.chat("quiet", "say hi")["sessionId"]
    with LoudSandbox(world, api) as loud:
        others()
        print("at rest:", others())
        busy = api.exec("loud", "yes >/dev/null 2>&1 & echo $!")
        print("beside a busy sandbox:", others())
        api.exec("loud", f"kill {busy}")
        for kind in KINDS:
            forget_peak_memory(service.process)
            before, start = peak_memory(service.process), time.perf_counter()
            with loud.flooding(kind):
                time.sleep(2)
                figures = others()
                rate = loud.sent() / 1e6 / (time.perf_counter() - start)
            growth = (peak_memory(service.process) - before) / 1e6
            print(f"{kind} flood of {rate:.0f} MB/s: {figures}, {growth:.0f} MB more memory")


if __name__ == "__main__":
    with World() as made, Model() as scripted, Service(made) as serving:
        main(made, scripted, serving)
