"""Every built-in function of Terraform and OpenTofu. `signatures.Function` explains the notation."""

import functools
import math

from tfls.inference.functions import (
    binary,
    casts,
    encodings,
    files,
    mappings,
    networks,
    numbers,
    patterns,
    sequences,
    sets,
    texts,
    times,
)
from tfls.inference.functions.file_contents import encoded_file
from tfls.inference.functions.signatures import Function
from tfls.syntax.template_space import SPACE
from tfls.values.marks import JsonText, Reordered

_ROWS = [
    # Numbers
    Function("abs(num: number) -> number", fold=numbers.keeping_precision(lambda amount: max(amount, -amount))),
    Function("ceil(num: number) -> number", fold=numbers.keeping_precision(math.ceil)),
    Function("floor(num: number) -> number", fold=numbers.keeping_precision(math.floor)),
    Function("log(num: number, base: number) -> number!", fold=numbers.log),
    Function("max(numbers...: number) -> number", fold=lambda *amounts: max(amounts)),
    Function("min(numbers...: number) -> number", fold=lambda *amounts: min(amounts)),
    Function("parseint(text: any, base: number) -> number!", numbers.parseint),
    Function("pow(num: number, power: number) -> number!", fold=numbers.pow_),
    Function("range(start: number, [limit]: number, [step]: number) -> list(number)!", fold=numbers.range_),
    Function("signum(num: number) -> number!", fold=numbers.signum),
    Function("sum(list: any) -> number!", numbers.sum_),
    # Strings
    Function("chomp(str: string) -> string", fold=lambda text: text.rstrip("\r\n")),
    Function("endswith(str: string, suffix: string) -> bool", fold=str.endswith),
    Function("format(format: string, [args...]: any?) -> string!", texts.format_, takes_unions=True),
    Function(
        "formatlist(format: string, [args...]: any?) -> list(string)!",
        texts.formatlist,
        takes_unions=True,
        keeps_marks=(Reordered,),
    ),
    Function("indent(spaces: number, str: string) -> string!", fold=texts.indent),
    Function("join(separator: string, lists...: list(string)) -> string!", texts.join, takes_unions=True),
    Function("lower(str: string) -> string", fold=texts.lower),
    Function("regex(pattern: string, string: string) -> any!", patterns.regex),
    Function("regexall(pattern: string, string: string) -> list(any)!", patterns.regexall),
    Function("replace(str: string, substr: string, replace: string) -> string", patterns.replace),
    Function("split(separator: string, str: string) -> list(string)", fold=texts.split, notice=texts.note_empty_text),
    Function("startswith(str: string, prefix: string) -> bool", fold=str.startswith),
    Function("strcontains(str: string, substr: string) -> bool", fold=str.__contains__),
    Function("strrev(str: string) -> string", fold=texts.strrev),
    Function("substr(str: string, offset: number, length: number) -> string", fold=texts.substr),
    Function("templatestring(template: string, vars: any) -> string!", files.templatestring),
    Function("title(str: string) -> string", fold=texts.title),
    Function("trim(str: string, cutset: string) -> string", fold=str.strip),
    Function("trimprefix(str: string, prefix: string) -> string", fold=str.removeprefix),
    Function("trimspace(str: string) -> string", fold=lambda text: text.strip(SPACE), keeps_marks=(JsonText,)),
    Function("trimsuffix(str: string, suffix: string) -> string", fold=str.removesuffix),
    Function("upper(str: string) -> string", fold=texts.upper),
    # Lists and tuples
    Function("alltrue(list: list(bool)) -> bool", sequences.alltrue),
    Function("anytrue(list: list(bool)) -> bool", sequences.anytrue),
    Function("chunklist(list: list(any), size: number) -> list(list(any))!", sequences.chunklist),
    Function("coalesce(vals...: any?) -> any!", casts.coalesce),
    Function("coalescelist(vals...: any?) -> any!", sequences.coalescelist),
    Function(
        "compact(list: list(string)) -> list(string)",
        sequences.compact,
        converts_silently=True,
        keeps_marks=(Reordered,),
    ),
    Function("concat(seqs...: any) -> any", sequences.concat, takes_unions=True, keeps_marks=(Reordered,)),
    Function("contains(list: any, value: any) -> bool", sequences.contains, takes_unions=True),
    Function("distinct(list: list(any)) -> list(any)", sequences.distinct, keeps_marks=(Reordered,)),
    Function("element(list: any, index: number) -> any!", sequences.element),
    Function("flatten(list: any) -> any", sequences.flatten, keeps_marks=(Reordered,)),
    Function("index(list: any, value: any) -> number!", sequences.index, takes_unions=True),
    Function("length(value: any) -> number", sequences.length),
    Function("list([vals...]: any?) -> list(any)", casts.list_),
    Function("matchkeys(values: list(any), keys: list(any), searchset: list(any)) -> list(any)!", sequences.matchkeys),
    Function("one(list: any) -> any!", sequences.one),
    Function("reverse(list: any) -> any", sequences.reverse, keeps_marks=(Reordered,)),
    Function("slice(list: any, start_index: number, end_index: number) -> any!", sequences.slice_),
    Function("sort(list: list(string)) -> list(string)", sequences.sort, converts_silently=True),
    # Sets
    Function("setintersection(sets...: set(any)) -> set(any)", sets.combine, keeps_marks=(Reordered,)),
    Function("setproduct(first: any, sets...: any) -> any", sets.setproduct),
    Function("setsubtract(a: set(any), b: set(any)) -> set(any)", sets.combine, keeps_marks=(Reordered,)),
    Function("setunion(sets...: set(any)) -> set(any)", sets.combine, keeps_marks=(Reordered,)),
    # Maps and objects
    Function("keys(map: any) -> any", mappings.keys),
    Function("lookup(map: any, key: string, [default]: any?) -> any!", mappings.lookup),
    Function("map([vals...]: any?) -> map(any)", casts.map_),
    Function("merge([maps...]: any?) -> any", mappings.merge, takes_unions=True),
    Function("transpose(values: map(list(string))) -> map(list(string))!", fold=mappings.transpose),
    Function("values(map: any) -> any", mappings.values_),
    Function("zipmap(keys: list(string), values: any) -> any!", mappings.zipmap),
    # Conversion and errors. `can`, `convert` and `try` read their arguments as syntax, in `calls.py`.
    Function("can(expression: any) -> bool"),
    Function("convert(value: any?, type: any) -> any!"),
    Function("ephemeralasnull(value: any?) -> any", casts.ephemeralasnull, takes_unions=True),
    Function("issensitive(value: any?) -> bool", casts.issensitive, takes_unions=True),
    Function("nonsensitive(value: any?) -> any", casts.nonsensitive, takes_unions=True),
    Function("sensitive(value: any?) -> any", casts.sensitive, takes_unions=True),
    Function("tobool(v: any?) -> bool!", casts.to_primitive),
    Function("tolist(v: list(any)?) -> list(any)", casts.unchanged),
    Function("tomap(v: map(any)?) -> map(any)", casts.unchanged),
    Function("tonumber(v: any?) -> number!", casts.to_primitive),
    Function("toset(v: set(any)?) -> set(any)", casts.unchanged),
    Function("tostring(v: any?) -> string", casts.to_primitive),
    Function("try(expressions...: any) -> any!"),
    # Encoding
    Function("base64decode(str: string) -> string!", fold=binary.base64decode),
    Function("base64encode(str: string) -> string", fold=binary.base64encode),
    Function("base64gzip(str: string) -> string"),
    Function("csvdecode(str: string) -> any!", encodings.csvdecode),
    Function("jsondecode(str: string) -> any!", encodings.jsondecode),
    Function("jsonencode(val: any?) -> string", encodings.jsonencode, takes_unions=True),
    Function("textdecodebase64(source: string, encoding: string) -> string!", fold=binary.textdecodebase64),
    Function("textencodebase64(string: string, encoding: string) -> string!", fold=binary.textencodebase64),
    Function("urlencode(str: string) -> string", fold=binary.urlencode),
    Function("yamldecode(src: string) -> any!", encodings.yamldecode),
    Function("yamlencode(value: any?) -> string", encodings.yamlencode, takes_unions=True),
    # Files
    Function("abspath(path: string) -> string", files.same_path),
    Function("basename(path: string) -> string", fold=texts.basename),
    Function("dirname(path: string) -> string", fold=texts.dirname),
    Function("file(path: string) -> string!", files.file),
    Function("filebase64(path: string) -> string!", encoded_file),
    Function("fileexists(path: string) -> bool!", files.fileexists),
    Function("fileset(path: string, pattern: string) -> set(string)!", files.fileset),
    Function("pathexpand(path: string) -> string", files.same_path),
    Function("templatefile(path: string, vars: any) -> any!", files.templatefile, takes_unions=True),
    # Time
    Function(
        "formatdate(format: string, time: string) -> string!", fold=times.formatdate, stand_in=(1, times.ANY_TIME)
    ),
    Function("plantimestamp() -> string"),
    Function(
        "timeadd(timestamp: string, duration: string) -> string!", fold=times.timeadd, stand_in=(0, times.ANY_TIME)
    ),
    Function("timecmp(timestamp_a: string, timestamp_b: string) -> number!", fold=times.timecmp),
    Function("timestamp() -> string", casts.at_apply),
    # Hashes and keys
    *(
        Function(f"{name}(str: string) -> string", fold=functools.partial(binary.digest, name))
        for name in binary.DIGESTS
    ),
    *(Function(f"file{name}(path: string) -> string!", encoded_file) for name in binary.DIGESTS),
    Function("bcrypt(str: string, [cost]: number) -> string!", casts.at_apply),
    Function("rsadecrypt(ciphertext: string, privatekey: string) -> string!"),
    Function("uuid() -> string", casts.at_apply),
    Function("uuidv5(namespace: string, name: string) -> string!", fold=binary.uuidv5),
    # Networks
    Function("cidrhost(prefix: string, hostnum: number) -> string!", fold=networks.cidrhost),
    Function("cidrnetmask(prefix: string) -> string!", networks.cidrnetmask),
    Function(
        "cidrsubnet(prefix: string, newbits: number, netnum: number) -> string!",
        fold=networks.cidrsubnet,
        stand_in=(0, "::/0"),
    ),
    Function("cidrsubnets(prefix: string, [newbits...]: number) -> list(string)!", fold=networks.cidrsubnets),
    # OpenTofu's additions
    Function("base64gunzip(str: string) -> string!", fold=binary.base64gunzip),
    Function("cidrcontains(prefix: string, ip_or_prefix: string) -> bool!", fold=networks.cidrcontains),
    Function("urldecode(str: string) -> string!", fold=binary.urldecode),
    # The built-in provider. Other providers' functions are typed by their schemas.
    Function("provider::terraform::decode_tfvars(src: string) -> any!"),
    Function("provider::terraform::encode_expr(value: any?) -> string"),
    Function("provider::terraform::encode_tfvars(value: any) -> string!"),
]

FUNCTIONS = {function.name: function for function in _ROWS}
REMOVED_IN_0_15 = ("list", "map")
