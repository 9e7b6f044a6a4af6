import ast

import pytest
from bundle_contents import UNUSED_MODULES, wanted
from environment import ROOT


@pytest.mark.parametrize(
    ("target", "kept"),
    [
        ("PySide6/Qt/plugins/platforms/libqxcb.so", True),
        ("PySide6/Qt/plugins/platforms/libqoffscreen.so", True),
        ("PySide6/Qt/plugins/platforms/libqcocoa.dylib", True),
        ("PySide6/plugins/platforms/qwindows.dll", True),
        ("PySide6/Qt6Svg.dll", True),
        ("PySide6/Qt/plugins/platforminputcontexts/libqtvirtualkeyboardplugin.so", False),
        ("PySide6/plugins/platforminputcontexts/qtvirtualkeyboardplugin.dll", False),
        ("PySide6/Qt/lib/QtVirtualKeyboard.framework/Versions/A/QtVirtualKeyboard", False),
        ("PySide6/Qt/plugins/platforms/libqvnc.so", False),
    ],
)
def test_each_system_keeps_its_platform_and_none_the_virtual_keyboard(target, kept):
    assert wanted(target, f"/environment/{target}") is kept


def test_linux_carries_the_helpers_and_leaves_the_desktops_own():
    names = ["libxcb-cursor.so.0", "libxkbcommon.so.0", "libstdc++.so.6", "libfontconfig.so.1", "libreadline.so.8"]
    assert [name for name in names if wanted(name, f"/usr/lib/{name}")] == names[:2]
    assert not wanted("libQt6Core.so.6", "PySide6/Qt/lib/libQt6Core.so.6")


def test_windows_carries_the_compilers_runtime_and_leaves_its_own():
    names = ["VCRUNTIME140.dll", "PySide6/msvcp140.dll", "ucrtbase.dll", "api-ms-win-crt-math-l1-1-0.dll"]
    assert [name for name in names if wanted(name, f"C:/python/{name}")] == names[:2]


def test_the_program_imports_nothing_that_the_bundle_leaves_out():
    imported = set()
    for path in (path for package in ("core", "gui", "resources") for path in (ROOT / package).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                imported |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                imported |= {f"{node.module}.{alias.name}" for alias in node.names}
    assert not [name for name in imported for unused in UNUSED_MODULES if f"{name}.".startswith(f"{unused}.")]
