"""The default layers for JavaScript and TypeScript, from the tools that the project has installed."""

import json
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any

from trackrecord.domain.proposals.exact import json_object
from trackrecord_cli.verify import git, processes
from trackrecord_cli.verify.results import CheckResult, Layer, as_arguments, result_of, together
from trackrecord_cli.verify.settings import VerifySettings
from trackrecord_cli.verify.tools import check_environment, search_path
from trackrecord_cli.verify.workspace import JAVASCRIPT, TYPESCRIPT, Snapshot, suffix_of

_INPUT_TYPES = {".mjs": "module", ".cjs": "commonjs"}
_NO_TESTS_YET = "no test specified"  # what `npm init` writes
# For files that no tsconfig takes in.
_DEFAULT_OPTIONS = {
    "target": "esnext",
    "module": "preserve",
    "jsx": "preserve",
    "allowJs": True,
    "allowImportingTsExtensions": True,
    "skipLibCheck": True,
}


@dataclass(frozen=True)
class JavaScript:
    root: Path
    settings: VerifySettings
    snapshot: Snapshot

    def layers(self) -> list[Layer]:
        names = [
            name for name, it in self.snapshot.items() if it and suffix_of(name) in (*JAVASCRIPT, *TYPESCRIPT)
        ]
        packages: dict[Path, list[str]] = {}
        for name in names:
            folder = next(
                (it for it in Path(name).parents if (self.root / it / "package.json").is_file()), Path()
            )
            packages.setdefault(folder, []).append(name)
        found = []
        for folder, files in packages.items():
            found += _Package(self, folder, files).layers()
        return [layer for layer in found if layer.files]


@dataclass(frozen=True)
class _Package:
    project: JavaScript
    folder: Path  # from the project's root
    files: list[str]

    def layers(self) -> list[Layer]:
        is_linted = "eslintConfig" in self._manifest or any(
            next(folder.glob(pattern), None)
            for folder in self._folders
            for pattern in ("eslint.config.*", ".eslintrc*")
        )
        scripts = self._manifest.get("scripts")
        has_tests = isinstance(scripts, dict) and _NO_TESTS_YET not in str(
            scripts.get("test") or _NO_TESTS_YET
        )
        return [
            Layer("syntax", self._for("node", JAVASCRIPT), self._check_syntax),
            Layer("lint", self.files if is_linted else [], self._in_package(self._lint)),
            Layer("types", self._for("tsc", TYPESCRIPT), self._in_package(self._check_types)),
            Layer("tests", self.files if has_tests else [], self._in_package(self._test)),
        ]

    @cached_property
    def _manifest(self) -> Mapping[str, Any]:
        file = self._folders[0] / "package.json"
        return json_object(file.read_text("utf-8-sig", "replace")) if file.is_file() else {}

    @property
    def _folders(self) -> list[Path]:
        """Its own, and those above it in the project, where a workspace keeps what its packages share."""
        return [self.project.root / it for it in (self.folder, *self.folder.parents)]

    def _tool(self, name: str) -> str | None:
        folders = [str(it / "node_modules/.bin") for it in self._folders]
        return shutil.which(name, path=os.pathsep.join([*folders, search_path(self.project.root)]))

    def _for(self, tool: str, suffixes: tuple[str, ...]) -> list[str]:
        return [name for name in self.files if suffix_of(name) in suffixes] if self._tool(tool) else []

    def _in_package(
        self, check: Callable[[Path, list[str]], CheckResult]
    ) -> Callable[[Path, list[str]], CheckResult]:
        return lambda root, files: check(root / self.folder, [self._inside(name) for name in files])

    def _inside(self, name: str) -> str:
        return PurePosixPath(name).relative_to(self.folder).as_posix()

    def _run(self, name: str, arguments: list[str], folder: Path, stdin: str = "") -> CheckResult:
        tool, timeout = self._tool(name), self.project.settings.timeout
        if tool is None:
            return CheckResult(False, f"{name} was not found in the project's node_modules or on PATH.")
        # CI keeps test runners from watching for changes.
        environment = git.outside_hook(check_environment(self.project.root))
        environment |= {"CI": "true", "npm_config_update_notifier": "false"}
        finished = processes.run([os.path.abspath(tool), *arguments], folder, timeout, stdin, environment)
        return result_of(finished, timeout)

    def _check_syntax(self, folder: Path, files: list[str]) -> CheckResult:
        return together(self._parse(folder, name) for name in files)

    def _parse(self, folder: Path, name: str) -> CheckResult:
        """By standard input: given a file of unstated type that has an import, node passes it unread."""
        content = self.project.snapshot[name]
        if content is None or content.text is None:
            return CheckResult(False, f"{name}: it is not text in a known encoding; save it as UTF-8")
        stated = _INPUT_TYPES.get(suffix_of(name)) or self._manifest.get("type")
        for kind in [stated] if stated in _INPUT_TYPES.values() else ["commonjs", "module"]:
            result = self._run("node", ["--check", f"--input-type={kind}"], folder, content.text)
            if result.passed:
                break
        return result._replace(output=result.output.partition("\n    at ")[0].replace("[stdin]", name))

    def _lint(self, folder: Path, files: list[str]) -> CheckResult:
        result = self._run("eslint", as_arguments(files), folder)
        typed = [] if "types" in self.project.settings.skip else self._for("tsc", TYPESCRIPT)
        parsed = set(map(self._inside, [*self._for("node", JAVASCRIPT), *typed]))
        # ESLint only warns of a file that its settings don't cover.
        alone = [name for name in files if name not in parsed]
        if (
            result.passed
            and alone
            and "File ignored" in self._run("eslint", as_arguments(alone), folder).output
        ):
            return CheckResult(False, f"ESLint ignores a file that nothing else checks.\n{result.output}")
        return result

    def _check_types(self, folder: Path, files: list[str]) -> CheckResult:
        """tsc passes a file that its tsconfig leaves out, so each file is traced to one that takes it in."""
        left, results = {(folder / name).resolve() for name in files}, []
        for config in _configs(folder, files):
            if not left:
                break
            listed = self._run("tsc", ["--listFilesOnly", "-p", str(config)], folder).output.splitlines()
            if taken := left & {
                (folder / line).resolve() for line in listed if suffix_of(line) in TYPESCRIPT
            }:
                results.append(self._compile(config, folder))
                left -= taken
        if left:
            types = [it / "node_modules/@types" for it in self._folders]
            installed = sorted(entry.name for it in types for entry in it.glob("*"))
            options = _DEFAULT_OPTIONS | {
                "typeRoots": list(map(str, types)),
                "types": installed,
                "rootDir": "/",
            }
            with tempfile.TemporaryDirectory(prefix="trackrecord-") as scratch:
                config = Path(scratch, "tsconfig.json")
                config.write_text(json.dumps({"compilerOptions": options, "files": sorted(map(str, left))}))
                results.append(self._compile(config, folder))
        return together(results)

    def _compile(self, config: Path, folder: Path) -> CheckResult:
        return self._run("tsc", ["--noEmit", "--pretty", "false", "-p", str(config)], folder)

    def _test(self, folder: Path, _files: list[str]) -> CheckResult:
        return self._run("npm", ["test", "--silent"], folder)


def _configs(folder: Path, files: list[str]) -> Iterator[Path]:
    """Those nearest to the files first, and in a folder tsconfig.json before its variants."""
    parents = {parent for name in files for parent in Path(name).parents}
    for parent in sorted(parents, key=lambda it: (-len(it.parts), it)):
        yield from sorted((folder / parent).glob("tsconfig*.json"), key=lambda it: (len(it.name), it))
