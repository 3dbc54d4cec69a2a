"""Faults, signals, pipes and terminals."""

import contextlib
import os
import pty
import signal

from harness import CommandTest

TRAIN = "train line.net line.csv"
CHECKPOINT = "line.safetensors.checkpoint"
ENDLESS = f"{TRAIN} --epochs 1e15"


class Outputs(CommandTest):
    def test_a_failed_run_changes_no_file(self):
        self.netc(TRAIN)
        self.write("held.csv", "x,y\n1,3\n")
        self.write("bad.csv", "x,y\n1,many\n")
        (self.folder / "link").symlink_to("curve")
        before = {name: self.read(name) for name in self.files() - {"link"}}
        for flags, words in {
            "--method gd --rate 100 --history h.csv": "went wrong in epoch",
            "--validation bad.csv": "many",
            "-o line.csv": "reads the same file",
            "--plot ./line.net": "reads the same file",
            "--validation held.csv --history held.csv": "reads the same file",
            "--weights line.safetensors": "reads the same file",
            "--plot line.safetensors": "two of its files",
            f"--plot {CHECKPOINT}": "two of its files",
            "--plot curve --history link": "two of its files",
            "--history absent/h.csv": "no folder",
            "--resume": "no such checkpoint",
        }.items():
            with self.subTest(flags):
                self.netc(f"{ENDLESS} {flags}", status=1, says=[words])
                self.assertEqual({name: self.read(name) for name in self.files() - {"link"}}, before)


class Signals(CommandTest):
    def interrupt(self, command, number):
        process = self.start(f"{command} --checkpoint-every 0")
        self.await_file(CHECKPOINT, process)
        process.send_signal(number)
        _, self.notes = process.communicate()
        return process.returncode

    def test_interrupted_and_resumed(self):
        command = f"{TRAIN} --batch 3 --epochs 50000 --rate 1e-5 --history h.csv"
        self.netc(command)
        whole = self.read("line.safetensors"), self.read("h.csv")
        for number in [signal.SIGINT, signal.SIGTERM, signal.SIGKILL]:
            with self.subTest(number):
                self.assertEqual(self.interrupt(command, number), -number if number == signal.SIGKILL else 130)
                self.assertEqual(self.read("line.safetensors"), whole[0])
                self.assertEqual(self.json(f"show {CHECKPOINT}").keys(), {"a", "b"})
                (self.folder / "line.safetensors").unlink()
                self.netc(f"{command} --resume")
                self.assertEqual((self.read("line.safetensors"), self.read("h.csv")), whole)
                self.assertNotIn(CHECKPOINT, self.files())

    def test_a_checkpoint_stops_another_run(self):
        self.interrupt(ENDLESS, signal.SIGINT)
        self.assertIn("--resume", self.notes)
        kept = self.read(CHECKPOINT)
        self.netc(TRAIN, status=1, says=["--resume", "--force"])
        self.netc(f"{TRAIN} --resume", status=1, says=["`epochs = 200`"])
        self.assertEqual(self.read(CHECKPOINT), kept)
        self.netc(f"{TRAIN} --force")
        self.assertNotIn(CHECKPOINT, self.files())


class Streams(CommandTest):
    def closed_pipe(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        return writer

    def test_a_closed_pipe_ends_quietly_and_loses_no_model(self):
        pipe = self.closed_pipe()
        self.assertEqual(self.start(TRAIN, stdout=pipe, stderr=pipe).wait(), 0)
        self.write("long.csv", "x\n" + "1\n" * 20000)
        process = self.start("predict line.safetensors long.csv", stdout=pipe)
        self.assertEqual((process.stderr.read(), process.wait()), ("", 0))

    def test_a_full_disk_is_a_fault(self):
        with open("/dev/full", "w") as full:
            process = self.start("grad line.net line.csv", stdout=full)
        self.assertIn("cannot write the results", process.stderr.read())
        self.assertEqual(process.wait(), 1)

    def on_terminal(self, command, until=None, **environment):
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        process = self.start(command, stderr=theirs, env=os.environ | {"TERM": "xterm", "NO_COLOR": ""} | environment)
        os.close(theirs)
        shown = b""
        with contextlib.suppress(OSError):  # the end of a terminal's output
            while chunk := os.read(ours, 4096):
                shown += chunk
                if until and until in shown:
                    process.terminate()
                    until = None
        return shown.decode()

    def test_a_terminal_gets_a_bar_and_a_curve(self):
        self.assertRegex(self.on_terminal(TRAIN), "\033\\[36m[⠁-⣿]")
        plain = self.on_terminal(TRAIN, NO_COLOR="1")
        self.assertRegex(plain, "[⠁-⣿][\\s\\S]*epoch 200")
        self.assertNotIn("\033[3", plain)
        self.assertRegex(self.on_terminal(ENDLESS, until=b"left"), r"░.* epoch \d+/\d+ .* left[\s\S]*interrupted")
