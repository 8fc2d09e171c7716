"""JavaScript and TypeScript under the real node, tsc and ESLint. `make test` installs the last two."""

import json
from pathlib import Path

import pytest

TOOLS = Path(__file__).parent / "tools/node_modules"
GOOD, MISTYPED, BROKEN = (
    "export const rate: number = 2;\n",
    'export const rate: number = "2";\n',
    "let = = ;\n",
)
ESLINT = 'export default [{rules: {"no-unused-vars": "error"}}];\n'


def package(project, folder=".", tools=True, **manifest):
    project.write(f"{folder}/package.json", json.dumps(manifest))
    if tools:
        assert TOOLS.is_dir(), "`make test` installs the tools"
        (project.root / folder / "node_modules").symlink_to(TOOLS)


def only_eslint(project):
    (project.root / "node_modules/.bin").mkdir(parents=True)
    (project.root / "node_modules/.bin/eslint").symlink_to(TOOLS / ".bin/eslint")


def failure(result):
    (failed,) = result["failures"]
    return f"{failed['name']}: {failed['details']}"


def test_typescript_without_its_compiler_is_not_verified(project, monkeypatch):
    monkeypatch.setenv("PATH", str(project.scratch))
    package(project, tools=False, scripts={"test": "true"})
    project.write("index.ts", BROKEN)
    said = project.verify(".", code=2)
    assert all(
        part in said for part in ("index.ts", "TypeScript", "tool.trackrecord.verify.layers", "--exclude")
    )


@pytest.mark.parametrize(
    ("name", "text", "code"),
    [
        ("a.js", "module.exports = 1;\n", 0),
        ("a.js", 'import b from "b";\nexport default b;\n', 0),
        ("a.js", f'import b from "b";\n{BROKEN}', 1),
        ("a.cjs", 'import b from "b";\n', 1),
    ],
)
def test_javascript_is_parsed_as_what_it_is(project, name, text, code):
    project.write(name, text)
    result = project.verify(name, code=code)
    assert not code or failure(result).startswith("syntax: ")
    assert not code or f"{name}:" in failure(result)


def test_a_package_passes_every_layer_and_its_tsconfig_may_have_comments(project):
    package(project, type="module", scripts={"test": "node check.js"})
    project.write(
        "tsconfig.json", '{\n  // Strict.\n  "compilerOptions": {"strict": true, /* "a": "//" */},\n}'
    )
    project.write("eslint.config.js", ESLINT)
    project.write("index.ts", GOOD)
    project.write("check.js", "process.exit(0);\n")
    assert project.verify(".", code=0)["verification"]["layers_passed"] == [
        "syntax",
        "lint",
        "types",
        "tests",
    ]
    project.write("check.js", 'console.log("2 is not 3");\nprocess.exit(1);\n')
    assert failure(project.verify("index.ts", code=1)) == "tests: 2 is not 3"
    project.write("check.js", "const unused = 1;\n")
    assert "no-unused-vars" in failure(project.verify("check.js", code=1))


@pytest.mark.parametrize(
    "configs",
    [
        {},
        {"tsconfig.json": {"files": ["src/other.ts"]}},
        {"tsconfig.json": {"files": []}, "tsconfig.app.json": {}},
    ],
    ids=["no tsconfig", "left out of it", "in a variant"],
)
def test_a_type_error_is_found_whichever_tsconfig_takes_the_file_in(project, configs):
    project.configure("")
    package(project, "web")
    for name, config in configs.items():
        project.write(f"web/{name}", json.dumps(config))
    project.write("web/src/other.ts", GOOD)
    project.write("web/src/index.ts", MISTYPED)
    assert "src/index.ts(1,14): error TS2322" in failure(project.verify("web/src", code=1))
    project.write("web/src/index.ts", GOOD)
    project.verify("web/src", code=0)


def test_a_file_that_eslint_ignores_and_nothing_else_checks_fails(project):
    package(project, tools=False, type="module")
    only_eslint(project)
    project.write("eslint.config.js", ESLINT)
    project.write("index.ts", BROKEN)
    assert "nothing else checks" in failure(project.verify("index.ts", code=1))


@pytest.mark.parametrize("settings", ["skip = ['types']", "layers = {types = 'true'}"])
def test_typescript_is_parsed_whatever_becomes_of_the_types_layer(project, settings):
    project.configure(settings)
    package(project)
    project.write("index.ts", BROKEN)
    assert failure(project.verify("index.ts", code=1)).startswith("syntax: index.ts(1,7)")
    project.write("index.ts", MISTYPED)
    project.verify("index.ts", code=0)


def test_a_layer_that_replaces_mypy_leaves_tsc_and_keeps_its_score(project):
    score = json.dumps(["echo", '{"score": 0.7}'])
    project.configure(f"skip = ['lint']\nlayers = [{{name = 'types', command = {score}, files = ['*.py']}}]")
    package(project)
    project.write("a.py", "RATE = 2\n")
    project.write("index.ts", MISTYPED)
    assert "TS2322" in failure(project.verify(".", code=1))
    project.write("index.ts", GOOD)
    assert project.verify(".", code=0)["quality_score"] == 0.85


@pytest.mark.parametrize("parser", ["tsc", "eslint"])
def test_a_js_file_may_have_jsx_only_in_a_package_that_uses_it(project, parser):
    package(project, tools=parser == "tsc", dependencies={"react": "*"})
    if parser == "eslint":
        only_eslint(project)
        options = "{languageOptions: {parserOptions: {ecmaFeatures: {jsx: true}}}}"
        project.write("eslint.config.mjs", f"export default [{options}];\n")
    project.write("App.js", "export default () => <b>hi</b>;\n")
    project.verify("App.js", code=0)
    project.write("App.js", "export default () => <b>hi</i>;\n")
    assert "closing tag" in failure(project.verify("App.js", code=1))
    package(project, tools=False)
    project.write("App.js", "export default () => <b>hi</b>;\n")
    assert "Unexpected token '<'" in failure(project.verify("App.js", code=1))


def test_a_workspaces_root_tests_its_packages_once(project):
    package(project, tools=False, scripts={"test": "echo ran >> ../runs; exit 1"})
    package(project, "a", tools=False)
    package(project, "b", tools=False, scripts={"test": 'echo "Error: no test specified" && exit 1'})
    project.write("a/index.js", "1;\n")
    project.write("b/index.js", "1;\n")
    assert failure(project.verify(".", code=1)).startswith("tests: ")
    assert (project.scratch / "runs").read_text() == "ran\n"


def test_a_package_without_a_tsconfig_takes_its_workspaces_and_nothing_is_written(project):
    package(project)
    package(project, "a", tools=False)
    options = {"strict": True, "noUncheckedIndexedAccess": True, "incremental": True}
    project.write("tsconfig.json", json.dumps({"compilerOptions": options}))
    project.write("a/index.ts", "export const rate: number = [2][1];\n")
    assert "TS2322" in failure(project.verify("a", code=1))
    assert list(project.root.glob("*.tsbuildinfo")) == []
    project.write("a/tsconfig.json", '{"files": ["other.ts"]}')
    project.verify("a/index.ts", code=0)


def test_tools_are_found_above_the_root_and_eslints_settings_below_it(project, monkeypatch):
    package(project)
    package(project, "a", tools=False, type="module")
    project.write("a/src/eslint.config.js", ESLINT)
    project.write("a/src/index.js", "const unused = 1;\n")
    monkeypatch.chdir("a")
    assert "no-unused-vars" in failure(project.verify("src/index.js", code=1))


def test_one_layer_covers_both_languages(project):
    project.write("a.py", "return\n")
    project.write("a.js", BROKEN)
    said = failure(project.verify(".", code=1))
    assert ("a.py:1" in said, "a.js:1" in said) == (True, True)
