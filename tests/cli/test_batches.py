from tfls.cli.batches import batches_of


def test_a_small_caller_of_a_large_module_goes_first_and_every_module_once(project):
    small = {f"small{number:03}/main.tf": "# small\n" for number in range(200)}
    call = 'module "m" {{\n  source = "../{}"\n}}\n'.format
    large = {"large/main.tf": "#" * 9000, "middle/main.tf": call("large"), "top/main.tf": call("middle") + call("top")}
    root = project(small | large).folder
    folders = sorted(path.parent for path in root.glob("*/main.tf"))
    batches = batches_of(folders, 2)
    assert batches[:3] == [[root / "top"], [root / "middle"], [root / "large"]]
    assert [folder for batch in batches[3:] for folder in batch] == [at for at in folders if "small" in at.name]
    assert len(batches[3]) > 1
