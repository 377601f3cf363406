"""Each case marks where its one finding is with «», and gives what the fix leaves there, if there is one.

What a container definition accepts is what `terraform validate` said with the aws provider 6.46. The cases about
policies are model-labelled, by AWS's grammar and catalogue.
"""

import json
import re

import pytest

from tfls.checking.checker import check_module
from tfls.documents.holders import ATTRIBUTE_FORMS, HOLDERS
from tfls.schemas.bundle import bundled_for, bundled_schemas

VARIABLES = """\
variable "text" { type = string }
variable "count_" { type = number }
variable "flag" { type = bool }
variable "names" { type = list(string) }
variable "anything" {}
variable "secret" {
  type      = string
  sensitive = true
  default   = "s3:hunter2"
}
resource "aws_s3_bucket" "b" {}
resource "aws_sqs_queue" "q" {}
resource "aws_dynamodb_table" "t" { name = "t" }
"""
_MARKED = re.compile("«(.*)»", re.DOTALL)


def task(definitions):
    return f'resource "aws_ecs_task_definition" "a" {{\n  family = "a"\n  container_definitions = {definitions}\n}}\n'


def container(entries):
    return task(f'jsonencode([{{\n    name = "a"\n    {entries}\n  }}])')


def heredoc(text):
    return task(f"<<-EOT\n    {text}\n  EOT")


def statement(entries, holder="identity"):
    return policy(f'jsonencode({{ Version = "2012-10-17", Statement = [{{ {entries} }}] }})', holder)


def policy(text, holder="identity"):
    kind, argument = {
        "identity": ('"aws_iam_policy" "a" {', "policy"),
        "trust": ('"aws_iam_role" "a" {', "assume_role_policy"),
        "bucket": ('"aws_s3_bucket_policy" "a" {\n  bucket = "a"', "policy"),
        "resource": ('"aws_ecr_repository_policy" "a" {\n  repository = "a"', "policy"),
    }[holder]
    return f"resource {kind}\n  {argument} = {text}\n}}\n"


def allow(action, resource='"*"', more=""):
    return statement(f'Effect = "Allow", Action = {action}, Resource = {resource}{more}')


def trust(principal):
    return statement(f'Effect = "Allow", Action = "sts:AssumeRole", Principal = {principal}', "trust")


def blocks(*statements, holder=None):
    text = "".join(f"  {one if one.startswith(('«', 'dynamic')) else f'statement {{{one}}}'}\n" for one in statements)
    used = policy("data.aws_iam_policy_document.a.json", holder) if holder else ""
    return f'data "aws_iam_policy_document" "a" {{\n{text}}}\n{used}'


def lines(*items):
    return "\n" + "".join(f"    {item}\n" for item in items) + "  "


EVERYONE = 'principals {\n type = "*"\n identifiers = ["*"]\n }'
READ = 'actions = ["s3:GetObject"]', 'resources = ["*"]'
CHILD = 'variable "actions" { type = list(string) }\n' + allow("var.actions")
ENCODER = (
    'variable "port" { type = string }\noutput "json" {\n  value = jsonencode({ name = "a", cpu = «var.port» })\n}\n'
)

MISTAKES = {
    "invalid-document": [
        (container("cpu = «var.text»"), "tonumber(var.text)"),
        (container('CPU = «"256"»'), "256"),
        (container('cpu = «"many"»'), None),
        (container("cpu = «1.5»"), None),
        (container("cpu = «99999999999»"), None),
        (container("essential = «var.text»"), "tobool(var.text)"),
        (container('environment = [{ name = "A", value = «var.count_» }]'), "tostring(var.count_)"),
        (container('environment = [for name in var.names : { name = name, value = «true» }]'), '"true"'),
        (container("dockerLabels = { for name in var.names : name => «var.flag» }"), "tostring(var.flag)"),
        (container("environment = «{}»"), None),
        (container("logConfiguration = «[]»"), None),
        (container('command = «"run"»'), None),
        (container("portMappings = [«[{ containerPort = 80 }]»]"), None),
        (container("«port_mappings» = []"), "portMappings"),
        (container('«"memoryReservaton"» = 1'), '"memoryReservation"'),
        (container("«initProcessEnabled» = true"), None),
        (container('logConfiguration = { logDriver = «"awslog"» }'), '"awslogs"'),
        (task('jsonencode(«{ name = "a" }»)'), '[{ name = "a" }]'),
        ("locals {\n  base = { «mountPoint» = [] }\n}\n" + task('jsonencode([merge(local.base, { name = "a" })])'), "mountPoints"),
        (task('var.flag ? jsonencode([{ cpu = «"1"» }]) : jsonencode([{ cpu = 2 }])'), "1"),
        (task('"[${jsonencode({ cpu = «var.text» })}]"'), "tonumber(var.text)"),
        (task('format("[%s]", join(",", [jsonencode({ cpu = 1 }), jsonencode({ cpu = «var.text» })]))'), "tonumber(var.text)"),
        (task(r'"[{\"name\": \"é\\n\", \"cpu\": «\"1\"»}]"'), "1"),
        (heredoc('[{"name": "日本",\n      "cpu": «"${var.count_}"»}]'), "${var.count_}"),
        (heredoc('[{"environment": [{"value": «${var.count_}»}]}]'), '"${var.count_}"'),
        (heredoc('[{"name": "$${a}", «"Esential"»: true}]'), '"essential"'),
        (heredoc('[{"environment": [{"name": "A", "value": «8»}], %{ if var.flag }"cpu": 1,%{ endif } "name": "a"}]'), '"8"'),
        (heredoc('[{"name": "a", "environment": ${jsonencode(«{ A = "b" }»)}}]'), None),
        ({"main.tf": task('file("${path.module}/a.json")'), "a.json": '[\n  {"name": "e\u0301", "cpu": «"1"»}\n]\n'}, "1"),
        ({"main.tf": task('templatefile("${path.module}/a.tftpl", { n = var.text })'), "a.tftpl": '[{"name": "${n}",\n «"imag"»: "a"}]'}, '"image"'),
        ({"main.tf": 'module "c" {\n  source = "./c"\n  port = var.text\n}\n' + task('"[${module.c.json}]"'), "c/main.tf": ENCODER}, "tonumber(var.port)"),
        (statement('Effect = «"allow"», Action = "*", Resource = "*"'), '"Allow"'),
        (statement('Effect = "Allow", «Actions» = "*", Resource = "*"'), "Action"),
        (statement('«Effect» = "Allow", Action = "*"'), None),
        (policy('jsonencode({ Version = «"2024-01-01"», Statement = [] })'), None),
        (policy('jsonencode({ «Version» = "2012-10-17" })'), None),
        (allow('[«var.names», "s3:GetObject"]'), None),
        (allow('"*"', more=', «Principal» = "*"'), None),
        (allow('"*"', more=', «NotAction» = "s3:*"'), None),
        (policy('jsonencode({ Statement = [for sid in [«"A"», "B"] : [for _ in [1, 2] : { Sid = sid, Effect = "Deny", Action = "*", Resource = "*" }]][0] })'), None),
        (allow('"*"', more=', Sid = «"Read all"»'), None),
        (allow('"*"', more=', Condition = { «StringEqual» = { a = "b" } }'), "StringEquals"),
        (allow('"*"', more=', Condition = { «"ForAnyValues:StringLike"» = { a = "b" } }'), '"ForAnyValue:StringLike"'),
        (allow('"*"', more=', Condition = { Bool = «"true"» }'), None),
        (trust('{ «Services» = "ec2.amazonaws.com" }'), "Service"),
        (trust('«"ec2.amazonaws.com"»'), None),
        (trust('"*", «Resource» = "*"'), None),
        (statement('Effect = "Allow", Action = «"s3:GetObject"», Principal = "*"', "trust"), None),
        (statement('«Effect» = "Allow", Action = "s3:*", Resource = "*"', "bucket"), None),
        (blocks(f"«statement» {{{lines(*READ)}}}", holder="bucket"), None),
        (blocks(f"«statement» {{{lines(*READ)}}}", lines(*READ, EVERYONE)), None),
        (blocks(lines(*READ, EVERYONE.replace("principals", "«principals»")), holder="identity"), None),
        (blocks(lines('sid = "A"', *READ), lines('sid = «"A"»', *READ), holder="identity"), None),
        (blocks(lines('effect = «"deny"»', *READ)), '"Deny"'),
        (blocks(lines(*READ, 'condition {\n test = «"ArnLik"»\n variable = "a"\n values = []\n }')), '"ArnLike"'),
    ],
    "invalid-json": [
        (heredoc('[{"name": "a"«,»}]'), ""),
        (heredoc('[{"name": "${var.text}«"»\n      "cpu": 1}]'), '",'),
        (heredoc('[{"cpu": ${var.count_}, "name": «a»}]'), None),
        ('resource "google_bigquery_table" "a" {\n  dataset_id = "a"\n  table_id = "a"\n  schema = "[«NaN»]"\n}\n', None),
        (heredoc("[{«name»: 1}]"), None),
        (heredoc('[{"name" «=» "a"}]'), None),
        (heredoc('[{"name": "a"«]»'), None),
        (heredoc('[{"name": "a"«}»'), None),
        (heredoc('[{"name": "a"}] «x»'), None),
        (heredoc('[{"name": "a«\\d»"}]'), None),
        (heredoc('[{"name": "a", «"name"»: "b"}]'), None),
        (heredoc('[{"name": "a" «#» why\n    }]'), None),
        ({"main.tf": task('file("${path.module}/a.json")'), "a.json": "\ufeff«[»]"}, None),
    ],
    "unknown-action": [
        (allow('«"sqs:RecieveMessage"»'), '"sqs:ReceiveMessage"'),
        (allow('«"state:ListStateMachines"»'), '"states:ListStateMachines"'),
        (allow('«"cloudwatchlogs:PutLogEvents"»'), '"logs:PutLogEvents"'),
        (allow('«"ssm:ssm:GetParameters"»'), '"ssm:GetParameters"'),
        (allow('«"s3: GetObject"»'), '"s3:GetObject"'),
        (allow('«"GetObject"»'), None),
        (allow('«"ec2:Decribe*"»'), '"ec2:Describe*"'),
        (allow('concat(var.names, var.flag ? [«"kms:Decript"», "kms:Sign"] : [])'), '"kms:Decrypt"'),
        (blocks(lines('actions = [var.text, «"kms:Decript"»]')), '"kms:Decrypt"'),
        (blocks('dynamic "statement" {\n for_each = var.names\n content {\n actions = [«"kms:Decript"»]\n }\n }'), '"kms:Decrypt"'),
        ({"main.tf": 'module "c" {\n  source = "./c"\n  actions = [«"kms:Decript"»]\n}\n', "c/main.tf": CHILD}, '"kms:Decrypt"'),
        ('locals {\n  a = «"kms:Decript"»\n}\n' + policy('<<EOT\n{"Statement": {"Effect": "Deny", "Action": "${local.a}", "Resource": "*"}}\nEOT'), '"kms:Decrypt"'),
        ({"main.tf": CHILD, "terraform.tfvars": 'actions = [«"kms:Decript"»]\n'}, '"kms:Decrypt"'),
    ],
    "invalid-arn": [
        (allow('"s3:*"', '«"aws:arn:s3:::a"»'), '"arn:aws:s3:::a"'),
        (allow('"s3:*"', '«"reports"»'), None),
        (allow('"s3:*"', '«"${aws_s3_bucket.b.id}/*"»'), None),
        (allow('"s3:*"', '«"arn:aws:s3::${var.text}/*"»'), None),
        (allow('"s3:*"', '«"arn:s3:::a"»'), None),
        (allow('"s3:*"', '«"arn:aws:s3:eu-west-1:123456789012:reports"»'), None),
        (allow('"*"', '«"arn:aws:lamda:*:*:function:a"»'), '"arn:aws:lambda:*:*:function:a"'),
        (allow('"*"', '«"arn:aws:sqs:eu-west-1:12345678901:a"»'), None),
        (allow('"*"', more=', Condition = { ArnLike = { a = «"arn:aws:iam::${var.text}:function:a"» } }'), None),
        (trust('{ AWS = «"arn:aws:iam:123456789012:root"» }'), None),
        (trust('{ AWS = «"arn:aws:iam::123456789012:role/*"» }'), None),
        (trust('{ AWS = «"ec2.amazonaws.com"» }'), None),
    ],
    "mismatched-resource": [
        (allow('"s3:GetObject"', "«aws_s3_bucket.b.arn»"), None),
        (allow('["s3:GetObject", "s3:ListBucket"]', '«["${aws_s3_bucket.b.arn}/*"]»'), None),
        (allow('"s3:ListBucket"', '«format("%s/*", var.text)»'), None),
        (allow('"kms:Decrypt"', '«[aws_sqs_queue.q.arn, "arn:aws:s3:::a"]»'), None),
        (allow('"ecr:GetAuthorizationToken"', '«"arn:aws:ecr:eu-west-1:${var.text}:repository/a"»'), None),
        (blocks(lines('actions = ["s3:PutObject"]', 'resources = «[aws_s3_bucket.b.arn, "arn:aws:s3:::a"]»')), None),
    ],
    # Each of these causes has a rule of its own.
    "lossy-conversion": [(task('jsonencode([«var.flag ? { name = "a", essential = false } : { name = "b" }»])'), ...)],
    "double-encoding": [(task('«jsonencode([jsonencode({ name = "a" })])»'), ...)],
    "handwritten-json": [('locals {\n  a = "x\\"y"\n}\n' + heredoc('[{"name": "«${local.a}»"}]'), ...)],
}  # fmt: skip

RIGHT = [
    container('Memory = null\n    CPU = var.count_\n    image = var.anything\n    unknown = null\n    _comment = "a"'),
    container('portMappings = [{ protocol = "TCP" }, null]\n    logConfiguration = { logDriver = "newer", options = {} }'),
    container('environment = [{ name = "A", value = var.secret }, { name = "B", value = jsonencode({ a = 1 }) }]'),
    task("var.text"),
    heredoc('[{"name": "a", "\\ud800": ' + "[" * 500 + "]" * 500 + "}]"),
    heredoc('[{"name": "a", "\\ud800": 1}]'),
    task('""'),
    task('replace(jsonencode([{ cpu = "1" }]), "\\"1\\"", "1")'),
    heredoc('[{"name": "a", "cpu": ${var.text}, "memory": ${var.count_}0, "command": [${var.text}], ${var.text}}]'),
    heredoc('[%{ for name in var.names }{"name": "${name}"},%{ endfor }{"name": "a"}]'),
    heredoc('[{"name": "a"%{ if var.flag }, "cpu": 1%{ endif }}${var.text}]'),
    heredoc('[{"name": "a", %{ if var.flag }"links": [%{ else }"command": [%{ endif }"a"]}]'),
    'variable "cpu" { default = "" }\n' + heredoc('[{"name": "a", "cpu": ${var.cpu}}]'),
    allow('["EC2:getconsoleoutput", "s3:Get*", "s3:*Object?cl", "*", "s3:${var.text}", var.secret]'),
    allow('["s3:GetObject", "s3:ListBucket"]', '[aws_s3_bucket.b.arn, "${aws_s3_bucket.b.arn}/*"]'),
    allow('["s3:GetObject", "s3:ListBucket", "s3:ListAllMyBuckets"]', '"arn:aws:s3:::*"'),
    allow('["s3:GetObject", "s3:ListBucket"]', '["arn:aws:s3:::${var.text}"]'),
    allow('["s3:GetObject", "s3:ListBucket"]', '["arn:aws:s3:::logs*"]'),
    allow('"s3:GetObject"', "concat([aws_s3_bucket.b.arn], var.names)"),
    allow('"s3:GetObject"', 'var.flag ? aws_s3_bucket.b.arn : "*"'),
    allow('"s3:GetObject"', '"arn:aws:s3:::a/$${aws:username}/*"'),
    allow('"dynamodb:Query"', '"${aws_dynamodb_table.t.arn}/index/*"'),
    allow('"codestar-connections:UseConnection"', '"arn:aws:codeconnections:eu-west-1:123456789012:connection/a"'),
    allow('"s3:GetObject"', '["__BUCKETS__", "{{bucket}}"]'),
    allow('"logs:PutLogEvents"', '["arn:aws:logs:*", "arn:aws:logs:${var.text}:log-group:a:*"]'),
    allow('"elasticloadbalancing:AddTags"', '"arn:aws:elasticloadbalancing:*:*:listener/net/*/*/*"'),
    allow('"arc-zonal-shift:GetManagedResource"', '"arn:aws:eks:*:*:cluster/a"'),
    allow('"iam:GetPolicy"', '["arn:aws:iam::aws:policy/A", "arn:aws-us-gov:iam::*:*"]'),
    allow('"*"', more=', Condition = { "ForAllValues:StringNotEqualsIfExists" = { a = [1, true, "b"] }, (var.text) = {} }'),
    trust('{ AWS = ["123456789012", "arn:aws:iam::${var.text}:root"], Service = "ec2.amazonaws.com" }'),
    statement('Sid = "Pull all", Effect = "Allow", Action = "ecr:BatchGetImage", Principal = "*"', "resource"),
    allow('"dynamodb:GetItem"', '"${var.text}/orders"'),
    policy('jsonencode({ Statement = [var.flag ? %s : null, var.flag ? null : %s] })' % (('{ Sid = "A", Effect = "Deny", Action = "*", Resource = "*" }',) * 2)),
    policy('jsonencode({ Statement = [for one in [{ Effect = "Deny", Action = "s3:GetObject", NotResource = "*" }, { Effect = "Deny", Action = "sqs:SendMessage", Resource = aws_sqs_queue.q.arn }] : one if var.flag] })'),
    policy('jsonencode({ Statement = merge(var.anything, { Effect = "Allow" }) })'),
    policy('jsonencode({ Statement = concat([], var.flag ? [{ Effect = "Allow", Action = "*", Resource = "*" }] : []) })'),
    blocks(lines(*READ, 'dynamic "principals" {\n for_each = var.names\n content {\n type = "AWS"\n identifiers = []\n }\n }'), holder="identity"),
]  # fmt: skip


def _files(case):
    files = {"main.tf": case} if isinstance(case, str) else case
    return {"variables.tf": VARIABLES, **files}


def _unmarked(files, line_end="\n"):
    return {name: re.sub("[«»]", "", text).replace("\n", line_end) for name, text in files.items()}


@pytest.mark.parametrize(
    ("rule", "case", "fixed"), [(rule, *case) for rule, cases in MISTAKES.items() for case in cases], ids=lambda _: ""
)
def test_a_mistake_is_found_where_it_is_written_and_fixed(project, rule, case, fixed):
    files = _files(case)
    [(name, text)] = [(name, text.removeprefix("\ufeff")) for name, text in files.items() if "«" in text]
    made, mark = project(_unmarked(files)), _MARKED.search(text)
    [finding] = made.findings()
    at = finding.location
    assert (finding.rule, at.path, at.start, at.end) == (rule, made.folder / name, mark.start(), mark.end() - 2)
    if fixed is None:
        assert finding.fixes == ()
    elif fixed is not ...:
        made.apply(finding.fixes[0])
        assert made.read(name) == text[: mark.start()] + fixed + text[mark.end() :]
    windows = project(_unmarked(files, "\r\n"))
    [again] = [one for one in check_module(windows.workspace, windows.folder) if one.rule == rule]
    assert (again.message, again.location[3:]) == (finding.message, at[3:])


@pytest.mark.parametrize("case", RIGHT, ids=lambda _: "")
def test_what_is_right_or_not_known_stays_quiet(project, case):
    found = project(_files(case)).findings(hints=True)
    assert [finding.message for finding in found if finding.rule not in ("handwritten-json", "double-encoding")] == []


@pytest.mark.parametrize(
    ("case", "rule"),
    [
        (allow('"s3:TeleportObject"'), "unknown-action"),
        (allow('"timetravel:*"'), "unknown-action"),
        (allow('"sqs:ListQueues"', "aws_sqs_queue.q.arn"), "mismatched-resource"),
    ],
)
def test_what_the_catalogue_may_lack_is_a_hint(project, case, rule):
    assert [(found.rule, found.severity) for found in project(_files(case)).findings(hints=True)] == [(rule, "hint")]


@pytest.mark.parametrize(("argument", "severity"), [('network_mode = "awsvpc"', "hint"), ("", "warning")])
def test_a_dropped_key_does_no_harm_where_the_task_has_that_argument(project, argument, severity):
    text = container('networkMode = "awsvpc"').replace("  family", f"  {argument}\n  family")
    assert [found.severity for found in project({"main.tf": text}).findings(hints=True)] == [severity]


def test_a_caller_does_not_repeat_what_its_child_has_for_any_inputs(project):
    child = 'variable "a" {}\n' + allow('"kms:Decript"', "var.a")
    made = project({"main.tf": 'module "c" {\n  source = "./c"\n  a = "*"\n}\n', "c/main.tf": child})
    assert made.findings() == []
    assert [finding.rule for finding in made.findings(folder=made.folder / "c")] == ["unknown-action"]


def test_a_default_that_is_always_replaced_is_a_hint_and_hides_no_environment(project):
    module = 'variable "bucket" { default = "changeme" }\n' + allow('"s3:*"', '"${var.bucket}/*"')
    made = project({"main.tf": module, "live.tfvars": 'bucket = "arn:aws:s3:::a"\n'})
    assert [(one.rule, one.severity) for one in made.findings(hints=True)] == [("invalid-arn", "hint")]
    made.write("live.tfvars", 'bucket = "a"\n')
    assert [(one.rule, one.severity) for one in made.findings(hints=True)] == [("invalid-arn", "warning")]


def test_an_edit_of_a_policy_document_reaches_the_resource_that_takes_it(project):
    made = project(blocks(lines(*READ), holder="bucket"))
    assert len(made.findings()) == 1
    made.write("main.tf", blocks(lines(*READ, EVERYONE), holder="bucket"))
    assert made.findings() == []


@pytest.mark.parametrize(
    "case",
    [
        allow("var.secret"),
        allow('var.flag ? var.secret : "s3:GetObject"'),
        allow("var.secrets[var.text]"),
        allow("[for one in var.secrets : one]"),
        allow('"*"', 'format("arn:%v:s3:::a/*", var.secret)'),
        allow('"*"', '"arn:${join("", values(var.secrets))}:s3:::a"'),
        allow('sensitive("s3:hunter2")'),
        policy("sensitive(jsonencode({ hunter2 = 1 }))"),
        task("jsonencode([var.secrets])"),
        heredoc('[{"${var.secret}": 1, "cpu": ${var.secret}}]'),
    ],
)
def test_a_secret_in_a_document_is_not_quoted(project, case):
    secrets = 'variable "secrets" {\n  type = map(string)\n  sensitive = true\n  default = { hunter2 = "s3:hunter2", b = "s3:x" }\n}\n'
    found = project(_files(case + secrets)).findings(hints=True)
    assert "hunter2" not in json.dumps([[one.full_text, *(fix.title for fix in one.fixes)] for one in found])


def test_a_secret_beside_a_mistake_does_not_hide_it(project):
    [found] = project(_files(container('cpu = "1"\n    environment = [{ name = "A", value = var.secret }]'))).findings()
    assert "must be a whole number, and is a string" in found.message


def test_the_tables_name_what_the_provider_has():
    def schema_of(resource_type):
        schemas = bundled_schemas(bundled_for(f"hashicorp/{resource_type.partition('_')[0]}"))
        return schemas.get("resource", resource_type) or schemas.get("data", resource_type)

    for resource_type, holders in HOLDERS.items():
        for *nested, last in holders:
            schema = schema_of(resource_type)
            for name in nested:
                schema = schema.block(name)
            assert last in schema.attributes or last in schema.blocks, (resource_type, last)
    for resource_type, forms in ATTRIBUTE_FORMS.items():
        assert forms.keys() <= schema_of(resource_type).attributes.keys()
