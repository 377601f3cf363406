import functools
import signal
import subprocess
import sys
import time
from subprocess import PIPE

import psutil
import pytest


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGKILL])
def test_the_workers_end_with_the_command(project, number):
    text = "locals {\n" + "".join(f'  a{n} = upper("x")\n' for n in range(2000)) + "}\n"
    made = project({f"m{n}/main.tf": text for n in range(100)})
    command = [sys.executable, "-m", "tfls", "check", "--jobs", "2", "--no-cache"]
    # A shell has the commands that it runs in the background ignore SIGINT, and their children with them.
    heed = functools.partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, cwd=made.folder, stdout=PIPE, stderr=PIPE, preexec_fn=heed) as run:
        while len(psutil.Process(run.pid).children(recursive=True)) < 2:
            assert run.poll() is None
            time.sleep(0.02)
        run.send_signal(number)
        # The pipes close only once no worker holds them.
        out, _ = run.communicate(timeout=120)
    assert (out, run.returncode) == (b"", -number if number == signal.SIGKILL else 128 + number)
