import pytest

from tests.ide.marked import marked
from tests.rules.test_documents import allow, blocks, container, heredoc, lines, policy, statement, task
from tfls.ide.completion.complete import complete
from tfls.ide.cursor import cursor_at
from tfls.ide.hover import hover

TEMPLATE = task('templatefile("${path.module}/a.tftpl", {})')


@pytest.mark.parametrize(
    ("files", "offered", "left_out"),
    [
        (container("port‸"), "portMappings", "name"),
        (container("portMappings = [{ ‸ }]"), "containerPort", "image"),
        (container('logConfiguration = { logDriver = "‸" }'), "awslogs", "name"),
        ("locals {\n  a = { ‸ }\n}\n" + task("jsonencode([merge(local.a, { cpu = 1 })])"), "memory", "cpu"),
        (heredoc('[{"name": "a", "‸"}]'), "image", "name"),
        (heredoc('[{\n      "ima‸\n      "name": "a"}]'), "image", "name"),
        ({"main.tf": TEMPLATE, "a.tftpl": '[{"healthCheck": {"‸": 1}}]'}, "retries", "image"),
        (statement('Effect = "Allow", ‸'), "Action", "Effect"),
        (statement('Effect = "‸"'), "Deny", "Action"),
        (allow('["s‸"]'), "sqs:", "s3:GetObject"),
        (allow('["s3:Get‸"]'), "s3:GetObject", "sqs:"),
        (allow('"*"', more=", Condition = { ‸ }"), "StringLike", "Effect"),
        (policy('<<EOT\n{"Statement": [{"Action": ["kms:‸"]}]}\nEOT'), "kms:Decrypt", "kms:"),
        ('locals {\n  a = ["sqs:‸"]\n}\n' + blocks(lines("actions = local.a")), "sqs:SendMessage", "s3:"),
        (blocks(lines('condition {\n test = "‸"\n }')), "ArnLike", "s3:"),
    ],
    ids=lambda _: "",
)
def test_completion_offers_what_the_document_takes(project, files, offered, left_out):
    labels = [one.label for one in complete(*marked(project, files)[1]).suggestions]
    assert offered in labels
    assert left_out not in labels


def test_an_action_takes_the_place_of_all_that_is_typed(project):
    made, place = marked(project, policy('<<EOT\n{"Statement": {"Action": "kms:De‸cr"}}\nEOT'))
    found = complete(*place)
    assert made.read()[found.start : found.end] == "kms:Decr"


def test_text_that_goes_into_no_document_gets_nothing(project):
    assert complete(*marked(project, 'locals {\n  a = <<EOT\n{"‸"}\nEOT\n}\n')[1]).suggestions == []


@pytest.mark.parametrize(
    ("files", "note"),
    [
        (container('c‸pu = "1"'), "Its document takes a whole number for `cpu`."),
        (container('essential = "tr‸ue"'), "Its document takes a bool for `essential`."),
        (heredoc('[{"comm‸and": []}]'), "Its document takes a list for `command`."),
        (statement('Eff‸ect = "Allow"'), "Its document takes a string for `Effect`: `Allow` or `Deny`."),
        (blocks(lines('actions = ["kms:de‸crypt"]')), "`kms:Decrypt` applies to a resource of the type `key`."),
        (container("cpu = length([‸1])"), None),
    ],
    ids=lambda _: "",
)
def test_hover_gives_the_expected_type(project, files, note):
    notes = [one.text for one in hover(cursor_at(*marked(project, files)[1])).notes]
    assert [text for text in notes if "document" in text or "applies" in text] == [note] * bool(note)
