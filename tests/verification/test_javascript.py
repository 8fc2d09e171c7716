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
    project.configure("skip = ['types']")
    package(project, type="module")
    project.write("eslint.config.js", ESLINT)
    project.write("index.ts", BROKEN)
    assert "nothing else checks" in failure(project.verify("index.ts", code=1))


def test_one_layer_covers_both_languages(project):
    project.write("a.py", "return\n")
    project.write("a.js", BROKEN)
    said = failure(project.verify(".", code=1))
    assert ("a.py:1" in said, "a.js:1" in said) == (True, True)
