from tests.fetch.remote import HOST, PROVIDER, calling, requiring
from tfls.programs.terraform import Runner
from tfls.programs.validation import Plugin, validate
from tfls.versions import Program
from tfls.workspace.fetched import PLUGINS

PET = 'resource "random_pet" "a" {\n  zz_invented = 1\n}\n'


def locking(version, hashes=""):
    return f'provider "{PROVIDER}" {{\n  version = "{version}"\n  {hashes}\n}}\n'


def fetched_version(made, folder=""):
    made.workspace.files.poll()
    entry = made.workspace.providers.provider(made.folder / folder, "random").fetched
    return entry and entry.version


def test_each_root_gets_the_version_that_init_would_select(project, tfls, remote, program):
    for version in ("1.0.0", "1.1.0", "2.0.0"):
        remote.release_provider(version)
    remote.modules["acme/old"] = {"1.0.0": {"main.tf": requiring("< 2.0")}}
    made = project(
        {
            "locked/main.tf": requiring(">= 1.0") + calling("../child"),
            "locked/.terraform.lock.hcl": locking("1.0.0"),
            "child/main.tf": requiring(">= 0.1") + PET,
            "held/main.tf": requiring(">= 1.0") + calling(f"{HOST}/acme/old/any"),
            "open/main.tf": requiring(">= 1.0"),
            "same/main.tf": requiring("~> 2.0"),
        }
    )
    assert f"the provider {PROVIDER} (`tfls fetch`)" in tfls(made, "check").out
    run = tfls(made, "fetch", program)
    assert (run.status, run.out.splitlines()[-1]) == (0, "1 module package and 3 providers are ready.")
    versions = [fetched_version(made, folder) for folder in ("locked", "child", "held", "open", "same")]
    assert versions == ["1.0.0", "1.0.0", "1.1.0", "2.0.0", "2.0.0"]
    assert tfls(made, "fetch", program).err == ""
    (finding,) = tfls(made, "check", "--format", "json").json
    assert (finding["severity"], finding["rule"]) == ("error", "unknown-argument")
    made.write("open/main.tf", requiring(">= 1.1"))
    assert fetched_version(made, "open") is None


def test_a_provider_that_is_missing_damaged_or_not_the_locked_one_is_named(project, tfls, remote, program):
    remote.release_provider("1.0.0")
    damaged = remote.release_provider("2.0.0")
    damaged.write_bytes(damaged.read_bytes()[:5000])
    files = {f"{name}/main.tf": requiring(pin) for name, pin in zip("abc", ["9.0.0", "2.0.0", "~> 1.0"], strict=True)}
    made = project(files | {"c/.terraform.lock.hcl": locking("1.0.0", f'hashes = ["h1:{"A" * 43}="]')})
    run = tfls(made, "fetch", program)
    reasons = [line for line in run.err.splitlines() if "could not fetch" in line]
    assert run.status == 1
    for reason, cause in zip(reasons, ["no available releases", "zip", "checksums"], strict=True):
        assert cause in reason
    assert [fetched_version(made, folder) for folder in "abc"] == [None] * 3


def test_a_refresh_takes_a_new_release_and_a_damaged_entry_is_fetched_again(project, tfls, remote, tmp_path):
    remote.release_provider("1.0.0")
    made = project(requiring("~> 1.0"))
    tfls(made, "fetch")
    remote.release_provider("1.1.0")
    tfls(made, "fetch")
    assert fetched_version(made) == "1.0.0"
    tfls(made, "fetch", "--refresh", "--prune")
    assert fetched_version(made) == "1.1.0"
    (schemas,) = tmp_path.glob("cache/fetched/providers/*/*.zip")
    schemas.write_bytes(b"damaged")
    assert fetched_version(made) is None
    assert tfls(made, "fetch").status == 0
    assert fetched_version(made) == "1.1.0"


def test_a_fetched_provider_validates_with_its_mirror_gone(project, tfls, remote):
    archive, made = remote.release_provider("1.0.0"), project(requiring("~> 1.0"))
    tfls(made, "fetch")
    archive.unlink()
    entry = made.workspace.providers.provider(made.folder, "random").fetched
    plugins = {"random": Plugin(PROVIDER, entry.version, entry.folder / PLUGINS)}
    with Runner().scratch(Program.TERRAFORM, made.folder) as scratch:
        (refusal,) = validate(scratch, plugins, ['resource "random_string" "a" {\n  length = 0\n}\n'])
    assert "at least 1" in refusal["detail"]
