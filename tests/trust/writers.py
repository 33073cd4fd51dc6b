"""Writers that are killed, or that crowd each other. Run as a program, so that forking is safe.

Each prints the number of every write as soon as the engine has acknowledged it.
"""

import itertools
import os
import random
import signal
import sys
import time

from engine import Engine

KILLS = 100
WRITERS = 8
WRITES_EACH = 8


def write(workspace, numbers, started=lambda: None):
    with Engine(workspace=workspace) as engine:
        for number in numbers:
            text = f"Parcel number {number} has arrived"
            if number % 4:
                engine.record(messages=[{"role": "user", "content": text, "timestamp": number}])
            else:
                engine.remember(text)
            os.write(1, f"{number}\n".encode())
            started()


def fork(work, *arguments):
    if child := os.fork():
        return child
    try:
        work(*arguments)
    except BaseException as error:
        print(repr(error), file=sys.stderr, flush=True)
    os._exit(0)


def kill_writers(workspace):
    moments = random.Random(8)
    write(workspace, [1, 4])  # loads every module once, for all the children
    for life in range(1, KILLS + 1):
        is_writing, tell = os.pipe()
        child = fork(
            write, workspace, itertools.count(life * 1000 + 1), lambda tell=tell: os.write(tell, b".")
        )
        os.close(tell)
        if life % 5:  # the rest die while they open the file
            os.read(is_writing, 1)
        time.sleep(moments.uniform(0, 0.03))
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
        os.close(is_writing)


def crowd(workspace):
    firsts = range(1000, 1000 * (WRITERS + 1), 1000)
    for child in [fork(write, workspace, range(first, first + WRITES_EACH)) for first in firsts]:
        os.waitpid(child, 0)


if __name__ == "__main__":
    {"kill": kill_writers, "crowd": crowd}[sys.argv[1]](sys.argv[2])
