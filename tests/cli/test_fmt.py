import io

from tests.tools import applied_outputs

UGLY, NEAT = 'locals {\na="${b}"\n}\n', "locals {\n  a = b\n}\n"


def texts(made, *names):
    return [(made.folder / name).read_bytes().decode() for name in names]


def test_formats_everything_under_a_folder_and_names_what_changed(tfls, project):
    taken = ["a/b.tfvars", "main.tf", "tests/a.tftest.hcl"]
    skipped = [".terraform/a.tf", "vendor/a.tf", "terragrunt.hcl"]
    made = project({**dict.fromkeys(taken + skipped, UGLY), "neat.tf": NEAT, "tfls.toml": 'exclude = ["vendor"]'})
    run = tfls(made, "fmt")
    assert (run.status, sorted(run.out.split())) == (0, taken)
    assert texts(made, *taken, *skipped) == [NEAT] * 3 + [UGLY] * 3


def test_check_and_diff_write_nothing(tfls, project):
    made = project({"main.tf": UGLY, "neat.tf": NEAT})
    assert tfls(made, "fmt", "--check")[:2] == (1, "main.tf\n")
    assert tfls(made, "fmt", "--check", "neat.tf")[:2] == (0, "")
    run = tfls(made, "fmt", "--diff")
    assert (run.status, run.out.splitlines()[4:6]) == (1, ['-a="${b}"', "+  a = b"])
    assert texts(made, "main.tf") == [UGLY]


def test_a_broken_file_is_left_alone_and_the_others_are_formatted(tfls, project):
    made = project({"a.tf": "a=1\nb=[", "b.tf": UGLY})
    run = tfls(made, "fmt")
    assert (run.status, texts(made, "a.tf", "b.tf")) == (2, ["a=1\nb=[", NEAT])
    assert "a.tf was not formatted: line 2" in run.err


def test_line_ends_stay_and_a_bom_goes_as_in_terraform(tfls, project):
    made = project({"main.tf": ""})
    (made.folder / "main.tf").write_bytes(("\ufeff" + NEAT.replace("\n", "\r\n")).encode())
    assert tfls(made, "fmt").out == "main.tf\n"
    assert texts(made, "main.tf") == [NEAT.replace("\n", "\r\n")]


def test_a_module_for_0_11_keeps_its_quotes(tfls, project):
    made = project({"main.tf": UGLY, ".terraform-version": "0.11.14"})
    tfls(made, "fmt")
    assert texts(made, "main.tf") == ['locals {\n  a = "${b}"\n}\n']


def test_a_module_that_check_reads_as_0_11_still_loads_there(tfls, project):
    made = project(
        'variable "a" {\n  type="list"\n  default=["a"]\n}\noutput "a" {\n  value="${element(var.a, 0)}"\n}\n'
    )
    before = made.read()
    tfls(made, "fmt")
    assert made.read() != before
    assert applied_outputs(made.folder, "0.11.14") == {"a": "a"}


def test_an_old_looking_module_is_respelt_once_a_newer_version_is_chosen(tfls, project):
    made = project('variable "a" {\n  type = "string"\n}\n')
    tfls(made, "fmt", "--terraform-version", "1.5.7")
    assert texts(made, "main.tf") == ['variable "a" {\n  type = string\n}\n']


def test_standard_input(tfls, project, monkeypatch):
    def run(content, *flags):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(content)))
        return tfls(project({}), "fmt", *flags, "-")[:2]

    assert run(UGLY.encode()) == (0, NEAT)
    assert run(UGLY.encode(), "--check") == (1, "")
    assert run(b"a = [") == run(b"\xff") == (2, "")


def test_other_kinds_of_file_are_refused(tfls, project):
    run = tfls(project({"a.tf.json": "{}"}), "fmt", "a.tf.json")
    assert (run.status, "only files that end in" in run.err) == (2, True)
