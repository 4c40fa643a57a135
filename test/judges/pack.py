"""Does what `charmcraft pack` would, for this host's base, with libraries that are already on disk."""

import os
import pathlib
import platform
import shutil
import sys
import tempfile

import yaml

JUDGES = pathlib.Path(os.environ["GRIGRI_JUDGES"])
SITE = next(JUDGES.glob("python/lib/python3.??/site-packages"), JUDGES / "python")
TRACING = "opentelemetry opentelemetry_api-* deprecated wrapt importlib_metadata zipp typing_extensions.py".split()
LIBRARIES = {
    "ops-3.8": [JUDGES / "ops-3.8/ops", *(path for name in TRACING for path in SITE.glob(name))],
    "ops-2.20": [JUDGES / "ops-2.20/ops"],
    "charmhelpers": [JUDGES / "charm-helpers/charmhelpers"],
    "packaging": [SITE / "packaging"],
}
DISPATCH = "#!/bin/sh\nPYTHONPATH=lib:venv:src exec /usr/bin/python3 ./src/charm.py\n"
NOT_METADATA = "type base bases build-base platforms parts title links charm-libs config actions".split()


def write_metadata(charm):
    recipe = charm / "charmcraft.yaml"
    if recipe.exists():
        given = yaml.safe_load(recipe.read_text())
        metadata = {key: value for key, value in given.items() if key not in NOT_METADATA}
        files = {"metadata": metadata, "config": given.get("config"), "actions": given.get("actions")}
        for name, content in files.items():
            if content and not (charm / f"{name}.yaml").exists():
                (charm / f"{name}.yaml").write_text(yaml.safe_dump(content))
        recipe.unlink()
    system = platform.freedesktop_os_release()
    base = {"name": system["ID"], "channel": system["VERSION_ID"]}
    (charm / "manifest.yaml").write_text(yaml.safe_dump({"bases": [base]}))


def pack(source, output, *libraries):
    """Returns the path of the archive."""
    with tempfile.TemporaryDirectory() as folder:
        charm = pathlib.Path(folder, "charm")
        shutil.copytree(source, charm, ignore=shutil.ignore_patterns(".*", "tests", "unit_tests", "*.charm"))
        write_metadata(charm)
        if (charm / "src/charm.py").exists():
            (charm / "dispatch").write_text(DISPATCH)
            (charm / "dispatch").chmod(0o755)
        (charm / "venv").mkdir()
        for path in (path for name in libraries for path in LIBRARIES[name]):
            if path.is_dir():
                shutil.copytree(path, charm / "venv" / path.name, ignore=shutil.ignore_patterns("__pycache__"))
            else:
                shutil.copy(path, charm / "venv")
        pathlib.Path(output).parent.mkdir(parents=True, exist_ok=True)
        shutil.move(shutil.make_archive(str(charm), "zip", charm), output)
    return str(output)


if __name__ == "__main__":
    pack(*sys.argv[1:])
