"""Puts the goldset binary into the wheel, as a script, so that the command starts without Python.

The release build names a finished binary in GOLDSET_WHEEL_BINARY, with GOLDSET_WHEEL_TARGET and GOLDSET_WHEEL_VERSION.
Any other build compiles one with Go.
"""

import os
import re
import shutil
import subprocess
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# The binary needs no C library, so one wheel serves both kinds of Linux. Go 1.26 needs macOS 12.
PLATFORMS = {
    "linux/amd64": "manylinux_2_17_x86_64.musllinux_1_1_x86_64",
    "linux/arm64": "manylinux_2_17_aarch64.musllinux_1_1_aarch64",
    "darwin/amd64": "macosx_12_0_x86_64",
    "darwin/arm64": "macosx_12_0_arm64",
    "windows/amd64": "win_amd64",
    "windows/arm64": "win_arm64",
}


def package_version() -> str:
    """Returns the release's version as Python spells it."""
    return os.environ.get("GOLDSET_WHEEL_VERSION", "0.1.0.dev0").replace("-SNAPSHOT-", ".dev0+")


class BinaryHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._scratch = tempfile.TemporaryDirectory()  # which lasts as long as the hook
        if "GOLDSET_WHEEL_BINARY" in os.environ:
            binary = Path(os.environ["GOLDSET_WHEEL_BINARY"]).resolve()
            platform = PLATFORMS[os.environ["GOLDSET_WHEEL_TARGET"]]
        else:
            binary = self._compile(Path(self._scratch.name))
            platform = re.sub(r"[-.]", "_", sysconfig.get_platform())
        build_data["shared_scripts"] = {str(binary): "goldset.exe" if platform.startswith("win") else "goldset"}
        build_data["tag"] = f"py3-none-{platform}"
        build_data["pure_python"] = False

    def _compile(self, folder: Path) -> Path:
        go = shutil.which("go")
        if go is None:
            raise SystemExit("Building goldset from source needs Go 1.26 on PATH. A release's wheel needs no Go.")
        command = [go, "build", "-trimpath", "-ldflags=-s -w", "-o", str(folder / "goldset"), "./cmd/goldset"]
        subprocess.run(command, cwd=self.root, env={"CGO_ENABLED": "0", **os.environ}, check=True)
        return folder / "goldset"
