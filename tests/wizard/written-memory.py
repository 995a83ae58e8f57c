"""written-memory.py PID: prints what a process has in its memory."""
import os
import re
import sys
from pathlib import Path


def written_memory(pid):
    """The pages that a process has touched, in runs. Its untouched reservations are far too large to read."""
    page = os.sysconf("SC_PAGE_SIZE")
    with open(f"/proc/{pid}/mem", "rb") as memory, open(f"/proc/{pid}/pagemap", "rb") as pages:
        for area in re.split(r"\n(?=[0-9a-f]+-)", Path(f"/proc/{pid}/smaps").read_text()):
            if re.search(r"^Anonymous: +0 kB", area, re.M):
                continue
            start, end = (int(address, 16) for address in area.split()[0].split("-"))
            present = os.pread(pages.fileno(), (end - start) // page * 8, start // page * 8)[7::8]
            for run in re.finditer(rb"[\x40-\xff]+", present):
                yield os.pread(memory.fileno(), len(run[0]) * page, start + run.start() * page)


sys.stdout.buffer.writelines(written_memory(sys.argv[1]))
