"""However jitdump was installed, a user who is not root can work with it once its source is gone."""

import os
import shutil

import pytest

from support import NOBODY, ROOT, need, run

# Installs for real, but over private layers that vanish with the mount namespace.
WITH_PRIVATE_SYSTEM = """
mount -t tmpfs layers "$1"
for top in etc usr var; do
    mkdir "$1/$top" "$1/$top-work"
    mount -t overlay -o "lowerdir=/$top,upperdir=$1/$top,workdir=$1/$top-work" overlay "/$top"
done
"""


@pytest.fixture
def workplace(user, request):
    for program in ("node", "cc", "cmake", "pkg-config", "readelf"):
        need(program)
    folder = user.home / request.node.name
    folder.mkdir()
    user.own(folder)
    shutil.copy(ROOT / "tests" / "packaging" / "use-installed", user.home)
    return folder


def use(user, workplace, prefix, libdir, **variables):
    user.run(user.home / "use-installed", prefix, cwd=workplace,
             PATH=f"{prefix}/bin:{os.environ['PATH']}", LD_LIBRARY_PATH=str(libdir),
             PKG_CONFIG_PATH=f"{libdir}/pkgconfig", **variables)


def test_archive(user, workplace, source, from_archive):
    hidden = source.rename(source.with_name("hidden"))
    try:
        use(user, workplace, from_archive, from_archive / "lib",
            CMAKE_PREFIX_PATH=str(from_archive))
    finally:
        hidden.rename(source)


def test_clone(user, workplace, from_clone):
    libdir = from_clone / "lib64"
    use(user, workplace, from_clone, libdir, CMAKE_PREFIX_PATH=f"{libdir}/cmake")


def test_package_unpacked_elsewhere(user, workplace, package):
    root = user.home / "sysroot"
    user.run("dpkg-deb", "--extract", package, root)
    (library,) = root.glob("usr/lib/*/libjitwriter.so")
    use(user, workplace, root / "usr", library.parent, CMAKE_PREFIX_PATH=f"{root}/usr",
        PKG_CONFIG_SYSROOT_DIR=str(root))


def test_package_installed_and_removed(user, workplace, package, tmp_path):
    in_private_system = (need("unshare"), "--mount", "sh", "-ec")
    if run(*in_private_system, WITH_PRIVATE_SYSTEM, "-", tmp_path, status=None).returncode:
        pytest.skip("installing the package in a private mount namespace needs root and overlayfs")
    steps = f"""
        dpkg --install "$2"
        setpriv --reuid {NOBODY} --regid {NOBODY} --clear-groups "$HOME/use-installed" /usr
        dpkg --purge jitdump
        test ! -e /usr/bin/jitdump -a ! -e /usr/lib/jitdump
    """
    run(*in_private_system, WITH_PRIVATE_SYSTEM + steps, "-", tmp_path, package, cwd=workplace,
        env={"HOME": str(user.home), "PATH": f"/usr/bin:/usr/sbin:{os.environ['PATH']}"})


def test_package_names_the_libraries_it_needs(package):
    depends = run("dpkg-deb", "--field", package, "Depends").stdout
    assert all(name in depends for name in ("libc6", "libdw1", "libelf1", "libzstd1", "zlib1g"))
