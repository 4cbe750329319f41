"""Patches a module once the program has imported it."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType

    Patch = Callable[[ModuleType], None] | str

_patches: dict[str, list[Patch]] = {}


def after_import(name: str, patch: Patch) -> None:
    """A string names a module of this package with a function `patch`, which is not loaded before it is needed."""
    if name in sys.modules:
        _apply(patch, sys.modules[name])
        return
    if not _patches:
        sys.meta_path.insert(0, _Watcher())
    _patches.setdefault(name, []).append(patch)


def _apply(patch: Patch, module: ModuleType) -> None:
    try:
        if isinstance(patch, str):
            __import__(f"{__package__}.{patch}", fromlist=["patch"]).patch(module)
        else:
            patch(module)
    except Exception:
        # A version of the library that we do not know goes uncaptured, and works as ever.
        return


class _Watcher:
    """An import finder that has the other finders find a module, and adds the patches to its loader."""

    def __init__(self) -> None:
        self._being_found: set[str] = set()

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        # The search comes back here: through our own loop over the finders, or through that of a tracer.
        if name not in _patches or name in self._being_found:
            return None
        self._being_found.add(name)
        try:
            spec = _find_spec(name, path, target)
        finally:
            self._being_found.discard(name)
        try:
            if spec:
                _patch_after_loading(spec)
        except (AttributeError, TypeError):
            # This loader has no `exec_module` that can be replaced.
            pass
        return spec


def _find_spec(name: str, path: Sequence[str] | None, target: ModuleType | None) -> ModuleSpec | None:
    for finder in sys.meta_path:
        spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
        if spec:
            return spec
    return None


def _patch_after_loading(spec: ModuleSpec) -> None:
    if spec.loader is None:
        return
    load = spec.loader.exec_module

    def exec_module(module: ModuleType) -> None:
        load(module)
        # One loader can serve many modules, as it does for a zip file.
        if module.__name__ == spec.name:
            for patch in _patches[spec.name]:
                _apply(patch, module)

    spec.loader.exec_module = exec_module  # type: ignore[method-assign]
