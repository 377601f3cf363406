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


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_that_comes_while_the_workers_start_ends_the_command(project, number):
    made = project({f"m{n}/main.tf": "" for n in range(4)})
    script = f"""
import multiprocessing, os, signal, sys
from tfls.cli.main import main
multiprocessing.set_start_method("fork")
signal.signal(signal.SIGINT, signal.default_int_handler)
os.register_at_fork(after_in_parent=lambda: signal.raise_signal({number.value}))
sys.exit(main(["check", "--jobs", "2", "--no-cache"]))
"""
    run = subprocess.run([sys.executable, "-c", script], cwd=made.folder, capture_output=True, timeout=120)
    assert (run.stdout, run.returncode) == (b"", 128 + number)
    assert b"Traceback" not in run.stderr
