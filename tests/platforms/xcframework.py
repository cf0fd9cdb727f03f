"""Checks an xcframework's layout, and each architecture's symbols against its header.

python xcframework.py FRAMEWORK, with LLVM's tools on PATH
"""

import plistlib
import re
import subprocess
import sys
from pathlib import Path

ARCHITECTURES = ["arm64", "x86_64"]
OLDEST_MACOS = (13, 0)
# The module map links no framework, so the library may need nothing of one.
OF_A_FRAMEWORK = re.compile(r"_(k?CF|k?Sec|k?SC|NS|IO)[A-Z]|_objc_|_OBJC_")


def output(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def symbols(library, architecture, kind):
    flags = ["--quiet", "--no-llvm-bc", "--extern-only", "--format=just-symbols"]
    return set(output("llvm-nm", *flags, f"--arch={architecture}", kind, library).split())


framework = Path(sys.argv[1])
assert "\nuniffi_core " in (framework / "NOTICES.txt").read_text()
info = plistlib.loads((framework / "Info.plist").read_bytes())
assert (info["CFBundlePackageType"], info["XCFrameworkFormatVersion"]) == ("XFWK", "1.0"), info
(entry,) = info["AvailableLibraries"]
assert (entry["SupportedPlatform"], entry["SupportedArchitectures"]) == ("macos", ARCHITECTURES), entry
library = framework / entry["LibraryIdentifier"] / entry["LibraryPath"]
headers = framework / entry["LibraryIdentifier"] / entry["HeadersPath"]

# Clang finds a module in a directory of the module's name, and SwiftPM wants the framework to have that name too.
module = headers / framework.stem
assert list(headers.iterdir()) == [module]
module_map = (module / "module.modulemap").read_text()
assert module_map.startswith(f"module {framework.stem} "), module_map
assert "lib{}.a".format(*re.findall(r'link "(.*)"', module_map)) == library.name
(header,) = re.findall(r'header "(.*)"', module_map)
declared = {f"_{name}" for name in re.findall(r"\b((?:uni)?ffi_\w+)\(", (module / header).read_text())}
assert any(name.endswith("nativehandle_call") for name in declared), declared

assert sorted(output("llvm-lipo", "-archs", library).split()) == ARCHITECTURES
for architecture in ARCHITECTURES:
    defined = symbols(library, architecture, "--defined-only")
    assert declared <= defined, (architecture, declared - defined)
    needed = symbols(library, architecture, "--undefined-only") - defined
    assert "_socketpair" in needed, architecture
    assert not any(map(OF_A_FRAMEWORK.match, needed)), (architecture, needed)
    commands = output("llvm-otool", "-arch", architecture, "-l", library)
    targets = {tuple(map(int, version)) for version in re.findall(r"minos (\d+)\.(\d+)", commands)}
    assert max(targets) == OLDEST_MACOS, (architecture, targets)
    print(f"{architecture} defines the header's {len(declared)} functions, for macOS {OLDEST_MACOS[0]}.")
