"""A disk that fills, a folder that cannot be written, files that vanish, and runs that share an output."""

import ctypes
import resource
import shutil
import signal

from harness import POINTS, CommandTest

TRAIN = "train line.net line.csv"
ENDLESS = f"{TRAIN} --epochs 1e15"


def with_room_for(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def bound_by_permissions():
    """Even for root. For any other user the call fails, and is not needed."""
    drop_capability, override_permissions = 24, 1
    ctypes.CDLL(None).prctl(drop_capability, override_permissions, 0, 0, 0)


class Disk(CommandTest):
    def contents(self):
        return {name: self.read(name) for name in self.files()}

    def assert_fails_and_changes_nothing(self, command, words, limit):
        before = self.contents()
        process = self.start(command, preexec_fn=limit)
        self.assertIn(words, process.communicate(timeout=120)[1])
        self.assertEqual((process.returncode, self.contents()), (1, before))

    def running(self, command, output="line.safetensors"):
        process = self.start(f"{command} --checkpoint-every 0")
        self.await_file(f"{output}.checkpoint", process)
        return process

    def test_a_full_disk_keeps_the_earlier_model_and_checkpoint(self):
        self.netc(TRAIN)
        self.assert_fails_and_changes_nothing(f"{TRAIN} --rate 0.1", "line.safetensors: cannot", with_room_for(100))
        process = self.running(ENDLESS)
        process.terminate()
        process.communicate()
        self.assert_fails_and_changes_nothing(
            f"{ENDLESS} --resume --checkpoint-every 0", "checkpoint: cannot write", with_room_for(100)
        )

    def test_an_object_and_its_header_change_together(self):
        self.netc(TRAIN)
        self.netc("build line.net -o m.o")
        self.write("line.net", f"input {'x' * 20000} from 1\noutput y = dense({'x' * 20000}, 1)")
        self.netc(TRAIN)
        self.assert_fails_and_changes_nothing("build line.net -o m.o", "m.h: cannot write", with_room_for(15000))

    def test_a_read_only_folder_is_found_before_training(self):
        self.netc(TRAIN)
        self.folder.chmod(0o555)
        self.addCleanup(self.folder.chmod, 0o755)
        for command in [ENDLESS, "build line.net -o m.o"]:
            self.assert_fails_and_changes_nothing(command, "Permission denied", bound_by_permissions)

    def test_inputs_may_vanish_once_they_are_read(self):
        process = self.running(ENDLESS)
        for name in ["line.net", "line.csv", "line.safetensors.checkpoint"]:
            (self.folder / name).unlink()
        process.terminate()
        self.assertIn("saved line.safetensors.checkpoint", process.communicate()[1])
        self.assertEqual(self.json("eval line.safetensors.checkpoint -", given=POINTS)["patterns"], 4)

    def test_a_folder_that_vanishes_is_named(self):
        (self.folder / "out").mkdir()
        process = self.start(f"{ENDLESS} -o out/m --checkpoint-every 0.05")
        self.assertIn("4 rows", process.stderr.readline())
        while (self.folder / "out").exists():
            shutil.rmtree(self.folder / "out", ignore_errors=True)
        self.assertIn("out/m.checkpoint: cannot write", process.communicate(timeout=120)[1])
        self.assertEqual(process.returncode, 1)

    def test_a_second_run_with_the_same_output_is_refused(self):
        (self.folder / "link").symlink_to("line.safetensors")
        first = self.running(f"{ENDLESS} --history h.csv")
        for flags in ["", "--force", "--resume", "-o link", "-o other --plot h.csv"]:
            self.netc(f"{TRAIN} {flags}", status=1, says=["another run is writing"])
        self.netc(f"{TRAIN} -o other")
        first.send_signal(signal.SIGKILL)
        first.wait()
        self.assertIn("line.safetensors.checkpoint", self.files())
        self.netc(f"{TRAIN} --force")
