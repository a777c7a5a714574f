"""scripts/install-packages, on a made-up system whose package manager and sudo are mocks."""

import shutil

import pytest

from support import ROOT, need, run

SCRIPT = ROOT / "scripts" / "install-packages"
TABLE = """\
# group probe  apt dnf pacman apk
build program:one      one-deb            one-rpm   one-arch   one-apk
build header:two.h     two-deb,more-deb   two-rpm   two-arch   -

extra program:3|three  three-deb          three-rpm three-arch three-apk
extra program:four     four-deb           four-rpm  four-arch  four-apk
perf  starts:perf      linux-perf         perf      perf       perf
"""
# Installing NAME-anything makes the program NAME. Like the real ones, it takes all or nothing.
MANAGER = """
echo "${0##*/} $*" >>"$SYSTEM/log"
[ -n "$IS_ROOT" ] || exit 100
for word; do [ "$word" != "$UNKNOWN" ] || exit 100; done
for word; do case $word in ?*-deb | ?*-rpm | ?*-arch | ?*-apk)
    echo '#!/bin/sh' >"$SYSTEM/bin/${word%-*}" && chmod +x "$SYSTEM/bin/${word%-*}"
esac; done
"""
COMMANDS = {
    "apt-get": "apt-get install -y --no-install-recommends more-deb one-deb two-deb",
    "dnf": "dnf install -y one-rpm two-rpm",
    "pacman": "pacman -S --needed --noconfirm one-arch two-arch",
    "apk": "apk add one-apk",
}


class System:
    def __init__(self, root):
        self.root = root
        (root / "bin").mkdir()
        for tool in ("chmod", "dirname", "echo", "env", "grep", "sort", "tr", "xargs"):
            (root / "bin" / tool).symlink_to(need(tool))
        self.add("id", '[ -n "$IS_ROOT" ] && echo 0 || echo 1000')
        self.add("uname", "echo 6.8.0-1-generic")
        self.add("cc", "command -v two")
        (root / "log").touch()
        (root / "packages.txt").write_text(TABLE)
        shutil.copy(SCRIPT, root)

    def add(self, name, body=""):
        (self.root / "bin" / name).write_text(f"#!/bin/sh\n{body}\n")
        (self.root / "bin" / name).chmod(0o755)

    def install(self, *groups, root=True, status=0, **variables):
        variables.update(PATH=f"{self.root}/bin", SYSTEM=str(self.root), IS_ROOT="1" * root,
                         OS_RELEASE=f"{self.root}/os-release")
        return run(self.root / SCRIPT.name, *groups, env=variables, status=status).stderr

    def calls(self):
        return (self.root / "log").read_text().splitlines()


@pytest.fixture
def system(tmp_path):
    return System(tmp_path)


@pytest.mark.parametrize("manager", COMMANDS)
@pytest.mark.parametrize("root", [True, False])
def test_installs_what_is_missing_once_and_says_so(system, manager, root):
    system.add(manager, MANAGER)
    if not root:
        system.add("sudo", 'IS_ROOT=1 exec "$@"')
    said = system.install("build", root=root)
    assert f"Installing with {'' if root else 'sudo '}{manager}: " in said
    assert system.install("build", root=root) == ""
    assert system.calls() == ["apt-get update -q"] * (manager == "apt-get") + [COMMANDS[manager]]


def test_leaves_out_what_is_there(system):
    system.add("dnf", MANAGER)
    system.add("one")
    system.add("three")
    system.install("build", "extra")
    assert system.calls() == ["dnf install -y four-rpm two-rpm"]


@pytest.mark.parametrize("manager", COMMANDS)
def test_without_sudo_prints_the_command_and_runs_nothing(system, manager):
    system.add(manager, MANAGER)
    said = system.install("build", root=False, status=1)
    assert said.endswith(f" {COMMANDS[manager]}\n") and "sudo" not in said
    assert system.calls() == []


def test_when_sudo_refuses_the_printed_command_works(system):
    system.add("apt-get", MANAGER)
    system.add("sudo", "exit 1")
    command = system.install("build", root=False, status=1).splitlines()[-1]
    system.add("sudo", 'IS_ROOT=1 exec "$@"')
    run("/bin/sh", "-c", command, env={"PATH": f"{system.root}/bin", "SYSTEM": str(system.root)})
    assert system.install("build", root=False) == ""


def test_without_a_package_manager_names_the_packages(system):
    assert "more-deb one-deb two-deb" in system.install("build", status=1)


def test_one_unknown_optional_package_costs_only_itself(system):
    system.add("dnf", MANAGER)
    said = system.install("build", "--optional", "extra", UNKNOWN="four-rpm")
    assert "    dnf install -y four-rpm\nGoing on" in said
    assert (system.root / "bin" / "three").exists()


def test_a_required_package_that_fails_stops_it(system):
    system.add("dnf", MANAGER)
    system.install("build", "--optional", "extra", UNKNOWN="one-rpm", status=1)
    assert system.calls() == [COMMANDS["dnf"]]


def test_on_ubuntu_a_perf_that_does_not_start_is_replaced_by_the_kernels(system):
    system.add("apt-get", MANAGER)
    system.add("perf", "exit 2")
    (system.root / "os-release").write_text("ID=ubuntu\n")
    system.install("--optional", "perf")
    assert system.calls()[-1].endswith(" linux-tools-6.8.0-1-generic")


def test_an_unknown_group_is_refused(system):
    assert "no group 'biuld'" in system.install("biuld", status=2)


def test_every_line_of_the_real_table_has_a_known_probe_and_four_names():
    lines = SCRIPT.with_name("packages.txt").read_text().splitlines()
    rows = [line.split() for line in lines if line and not line.startswith("#")]
    assert {len(row) for row in rows} == {6}
    probes = {row[1].split(":")[0] for row in rows}
    assert probes <= {"compiler", "header", "program", "starts", "plugin", "package"}


@pytest.mark.parametrize("target, installs", [("all", False), ("install", False), ("demo", True), ("test", True)])
def test_which_make_targets_install(target, installs, tmp_path):
    plan = run(need("make"), "-n", "-C", ROOT, f"BUILD={tmp_path}", target).stdout
    assert ("install-packages" in plan) == installs
