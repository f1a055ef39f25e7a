import json
import re
from xml.etree import ElementTree

import jsonschema
import pytest

from ogretool.checks.catalogue import all_rules
from tests.outside import REPOSITORY
from tests.validate.assets import entity, mesh, project, scene, textured, write

NASTY = "a[red][/b](x)\n::error ::{0}%0A,<&>\x1b[31m\udcff.png"


@pytest.fixture
def faulty(here):
    changes = {
        "level.scene": scene(entity("no.mesh")),
        "b.mesh": mesh("Moss"),
        "c.mesh": mesh()[:60],
        "m.material": textured("M", "Mirror"),
    }
    write(here, project(changes))


def test_text(cli, faulty):
    lines = cli("validate", ".").stdout.splitlines()
    assert lines[0].startswith("b.mesh: warning [reference/missing-mesh-material] material 'Moss'")
    assert re.match(r"c.mesh: error \[file/unreadable\] byte \d+", lines[1])
    assert lines[2].startswith("level.scene:3: error [reference/missing-mesh] mesh 'no.mesh' is missing")
    assert lines[3] == '     3 | <node name="node0"><entity name="wall" meshFile="no.mesh" /></node>'
    assert lines[5] == "Checked 7 files: 2 errors, 1 warning, 1 note."
    assert "Mirror" in cli("validate", ".", "--notes").stdout
    assert "\x1b[31m" in cli("validate", ".", "--color", "always").stdout


def test_repeats_fold(cli, here):
    one_line = scene(*(entity(f"{number}.mesh", f"e{number}") for number in range(50))).replace("\n", "")
    write(here, {"a.scene": one_line})
    lines = cli("validate", ".").stdout.splitlines()
    assert len(lines) < 13 and max(map(len, lines)) < 130
    assert "error [reference/missing-mesh] 47 more in a.scene" in lines
    assert cli("validate", ".", "-v").stdout.count("is missing") == 50


def test_json_fits_its_schema(cli, faulty):
    schema = json.loads((REPOSITORY / "docs" / "validate.schema.json").read_text())
    report = json.loads(cli("validate", ".", "--format", "json").stdout)
    jsonschema.validate(report, schema)
    assert report.keys() == schema["properties"].keys()
    assert report["summary"].pop("passed_over") == {}
    assert report["summary"] == {"files": 7, "errors": 2, "warnings": 1, "notes": 1, "baselined": 0, "passed": False}


def test_sarif(cli, faulty):
    (run,) = json.loads(cli("validate", ".", "--format", "sarif").stdout)["runs"]
    rules = run["tool"]["driver"]["rules"]
    assert [each["level"] for each in run["results"]] == ["error", "error", "warning"]
    assert all(rules[each["ruleIndex"]]["id"] == each["ruleId"] for each in run["results"])
    assert all(rule[key]["text"] for rule in rules for key in ("shortDescription", "fullDescription", "help"))
    assert len({each["partialFingerprints"]["ogretool/v1"] for each in run["results"]}) == 3
    assert not any("primaryLocationLineHash" in each["partialFingerprints"] for each in run["results"])
    place = run["results"][1]["locations"][0]["physicalLocation"]
    assert place == {"artifactLocation": {"uri": "level.scene"}, "region": {"startLine": 3}}


@pytest.mark.parametrize(("flags", "failures"), [((), "2"), (("--strict",), "3")])
def test_junit(cli, faulty, flags, failures):
    root = ElementTree.fromstring(cli("validate", ".", "--format", "junit", *flags).stdout)
    assert (root.get("tests"), root.get("failures"), root.get("errors")) == ("7", failures, "0")
    assert root.find("testsuite[@name='level.scene']/testcase/failure").text.startswith("level.scene:3: error: mesh")


def test_github(cli, faulty, here, monkeypatch):
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(write(here, {"summary.md": "earlier\n"}) / "summary.md"))
    lines = cli("validate", ".", "--format", "github").stdout.splitlines()
    assert lines[1].startswith("::error file=level.scene,line=3,title=reference/missing-mesh::level.scene:3: mesh")
    assert lines[2].startswith("::warning file=b.mesh,title=")
    summary = (here / "summary.md").read_text()
    assert summary.startswith("earlier\n### ogretool validate: failed") and summary.count("\n| error |") == 2


@pytest.mark.parametrize(
    ("flags", "printed", "saved"),
    [
        ("-o out/r.sarif", "b.mesh: warning", '{\n  "$schema"'),
        ("-o out/r.txt --format junit", "b.mesh: warning", "<?xml"),
        ("-o out/r.json --format github", "::error", '{\n  "schema"'),
        ("-o out/r.txt --color always", "\x1b[1mb.mesh", "b.mesh: warning"),
    ],
)
def test_one_run_prints_and_saves(cli, faulty, here, flags, printed, saved):
    result = cli("validate", ".", *flags.split())
    assert result.exit_code == 1 and result.stdout.startswith(printed)
    assert (here / flags.split()[1]).read_text().startswith(saved)


def test_a_report_never_replaces_an_asset(cli, faulty, here):
    assert cli("validate", ".", "--format", "json", "-o", "wall.mesh").exit_code == 2
    assert cli("validate", ".", "-o", "report").exit_code == 2
    assert (here / "wall.mesh").read_bytes() == mesh()


@pytest.mark.parametrize("form", ["text", "json", "sarif", "junit", "github"])
def test_names_stay_plain_text(cli, here, form):
    write(here, {"a\n::b, 100%.material": textured("M", f'"{NASTY}"')})
    report = cli("validate", ".", "--format", form).stdout
    assert "\x1b" not in report and "[red]" in report
    assert sum(line.lstrip().startswith("::") for line in report.splitlines()) == (form == "github")
    if form == "json":
        assert json.loads(report)["findings"][0]["where"] == NASTY
    elif form == "sarif":
        (result,) = json.loads(report)["runs"][0]["results"]
        assert "{{0}}" in result["message"]["text"] and "b](x)" not in result["message"]["text"]
        assert (
            result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "a%0A%3A%3Ab%2C%20100%25.material"
        )
    elif form == "junit":
        assert "<&>\\x1b[31m\\xff" in ElementTree.fromstring(report).find(".//failure").get("message")
    elif form == "github":
        assert report.startswith("::error file=a\\n%3A%3Ab%2C 100%25.material,line=10,") and "%250A" in report


def test_text_holds_no_command_for_a_ci_runner(cli, here):
    write(here, {"::error::a.material": textured("M", "##[error]b.png")})
    report = cli("validate", ".").stdout
    assert report.startswith("./::error::a.material:10") and "##[" not in report


def test_the_catalogue(cli):
    rules = all_rules()
    assert len({rule.name for rule in rules}) == len(rules)
    assert all(re.fullmatch(r"[a-z0-9-]+/[a-z0-9-]+", rule.name) and rule.summary and rule.fix for rule in rules)
    assert all(rule.engine for rule in rules if rule.of_validate)
    assert [line.split()[0] for line in cli("validate", "--list-rules").stdout.splitlines()] == [
        rule.name for rule in rules
    ]
    assert len(json.loads(cli("validate", "--list-rules", "--format", "json").stdout)["rules"]) == len(rules)
    assert "Linux" in cli("validate", "--explain", "reference/wrong-case").stdout
    assert "did you mean 'reference/wrong-case'" in cli("validate", "--explain", "wrong-case").stderr


def test_the_rules_page_is_current(cli):
    page = cli("validate", "--list-rules", "--format", "markdown").stdout
    command = "ogretool validate --list-rules --format markdown > docs/rules.md"
    assert (REPOSITORY / "docs" / "rules.md").read_text(encoding="utf-8") == page, f"run: {command}"


def test_every_rule_that_the_source_names_is_in_the_catalogue():
    sources = "".join(path.read_text(encoding="utf-8") for path in (REPOSITORY / "ogretool").rglob("*.py"))
    named = set(re.findall(r'"([a-z0-9-]{2,}/[a-z0-9-]+)"', sources))
    # A noun with its plural, a media type, or a key of our own.
    others = {name for name in named if re.match(r"(\w{3})\w*/\1\w*s$|(image|text|application|model|ogretool)/", name)}
    known = {rule.name for rule in all_rules()}
    assert named - others - known - {"leaf/leaves"} == set()
    assert {name for name in others - known if name.startswith("image/")} <= {"image/jpeg", "image/png", "image/webp"}


def test_the_rules_of_jobs_are_explained_but_not_validated(cli, here):
    assert "--scale 32" in cli("validate", "--explain", "convert/small-scene").stdout
    write(here, {"a.scene": "<scene formatVersion='1.1'><!-- a comment --><nodes/></scene>"})
    assert "convert/" not in cli("validate", "a.scene", "--select", "*").stdout
    assert "never reports" in cli("validate", "a.scene", "--select", "convert/loss").stderr


def test_code_hosts_get_paths_from_the_root_of_the_repository(cli, here, monkeypatch):
    write(here, {".git/HEAD": "", "game/assets/a.scene": scene(entity("no.mesh"))})
    monkeypatch.chdir(here / "game")
    assert "::error file=game/assets/a.scene," in cli("validate", "assets", "--format", "github").stdout
    assert '"uri": "game/assets/a.scene"' in cli("validate", "assets", "--format", "sarif").stdout


def test_a_report_does_not_replace_an_asset(cli, faulty, here):
    before = (here / "level.scene").read_bytes()
    result = cli("validate", ".", "--format", "json", "--output", "level.scene")
    assert (result.exit_code, (here / "level.scene").read_bytes()) == (2, before)
    assert "another name" in result.stderr
