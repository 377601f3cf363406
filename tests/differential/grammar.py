"""The forms that expressions are drawn from, by the sort of value that each tends to give.

`«sort»` is a hole for an expression of that sort. `«twin»` is one of the sort being built, and `«element»` or
`«key»` opens a loop's scope for the rest of the form, in which `v` and `k` may be drawn.
"""


def _forms(text):
    return [form.strip() for line in text.strip().splitlines() for form in line.split(" ¦ ")]


LEAVES = {
    "str": _forms(r"""
        "a" ¦ "b" ¦ "" ¦ "1" ¦ "true" ¦ "007" ¦ "1.50" ¦ "a,b" ¦ " Ab c-d_e\n" ¦ "é" ¦ "x/y.z" ¦ "<a>" ¦ "e\u0301"
        var.s ¦ var.s ¦ var.ns ¦ var.o.a ¦ var.lo[0].a ¦ var.ms["a"] ¦ var.opt.a ¦ var.no.a ¦ var.t[0] ¦ var.ls[0]
    """),
    "num": _forms("0 ¦ 1 ¦ 2 ¦ 3 ¦ -1 ¦ 1.5 ¦ 0.1 ¦ 10 ¦ 1e3 ¦ var.n ¦ var.n ¦ var.o.b ¦ var.opt.b ¦ var.t[1]"),
    "int": _forms('0 ¦ 0 ¦ 1 ¦ 1 ¦ 2 ¦ 3 ¦ -1 ¦ -5 ¦ var.n ¦ var.n ¦ "1"'),
    "name": _forms('"a" ¦ "a" ¦ "b" ¦ "c" ¦ "items" ¦ var.s'),
    "bool": _forms('true ¦ false ¦ var.b ¦ var.b ¦ var.b ¦ var.c ¦ var.c ¦ (var.no == null) ¦ (var.s != "")'),
    "strs": _forms("""
        [] ¦ ["a"] ¦ ["b", "a"] ¦ ["a", "", "a"] ¦ [1, "a"] ¦ ["a", null] ¦ var.ls ¦ var.ls ¦ var.ss ¦ var.nl
        var.no.items ¦ var.opt.items ¦ var.lo[*].a
    """),
    "nums": _forms("[1, 2] ¦ [3, 1, 10] ¦ [0.5] ¦ var.ln ¦ var.sn ¦ var.lo.*.b"),
    "objs": _forms("""
        var.lo ¦ var.lo ¦ var.so ¦ var.lopt ¦ [{ a = 1 }, { a = "x" }] ¦ [{ a = 1, b = true }, { a = 2 }] ¦ [var.o]
    """),
    "seq": _forms("[] ¦ [] ¦ [null] ¦ [true, 1] ¦ [[1], []] ¦ var.t ¦ var.ll ¦ var.lb ¦ var.la ¦ var.lm"),
    "obj": _forms("""
        {} ¦ {} ¦ { a = 1 } ¦ { a = "x", b = 2 } ¦ { a = null } ¦ { a = true, items = [] } ¦ { b = { a = 1 } }
        var.o ¦ var.opt ¦ var.no ¦ var.ms ¦ var.ms ¦ var.mn ¦ var.mo ¦ var.ml ¦ var.nm ¦ var.ma
    """),
    "any": _forms("null ¦ null ¦ var.x"),
    "pattern": _forms(r"""
        "a" ¦ "[a-z]+" ¦ "(a)(b)?" ¦ "(?P<a>\\w)(?P<b>.*)" ¦ "^$" ¦ "\\d*" ¦ "(" ¦ "(.)(?P<a>.)" ¦ "." ¦ var.s
    """),
    "format": _forms("""
        "%s" ¦ "%v" ¦ "%d" ¦ "a%sb" ¦ "%q" ¦ "%t" ¦ "%5.1f" ¦ "%#v" ¦ "%[1]s%[1]v" ¦ "%03d%%" ¦ "%x" ¦ "%s%" ¦ "a"
    """),
    "json": _forms(r"""
        "{\"a\": 1, \"b\": [true, null]}" ¦ "[1.50, \"a\", {}]" ¦ "null" ¦ "1e2" ¦ "{a: 1}" ¦ "" ¦ "\"a\"" ¦ " [] "
    """),
    "yaml": _forms(r"""
        "a: 1\nb: [yes, ~, x]" ¦ "- 010\n- 1.0\n- '1'" ¦ "a: &x {b: 1}\nc: *x" ¦ "" ¦ "a: [" ¦ "1: 2001-01-01"
    """),
    "csv": _forms(r"""
        "a,b\n1,2\n" ¦ "a\n" ¦ "a,b\n1\n" ¦ "a,b\r\n\"x,y\",\n\n3,4" ¦ "" ¦ "a,a\n1,2" ¦ var.s
    """),
    "cidr": _forms('"10.0.0.0/16" ¦ "10.1.0.0/24" ¦ "fd00::/56"'),
    "time": _forms('"2020-01-02T03:04:05Z" ¦ "2021-01-01T00:00:00+01:00"'),
}

# A sort also draws on the sorts within it.
WITHIN = {
    "seq": ["strs", "strs", "nums", "objs", "objs", "seq", "seq", "seq"],
    "any": ["str", "num", "bool", "seq", "seq", "seq", "obj", "obj", "any", "any"],
}

OF_EVERY_SORT = _forms("""
    («bool» ? «twin» : «twin») ¦ («bool» ? «twin» : «twin») ¦ (var.b ? «twin» : «twin») ¦ (var.c ? «twin» : «twin»)
    («bool» ? «twin» : null) ¦ try(«twin», «twin») ¦ try(«any», «twin») ¦ coalesce(«twin», «twin»)
    [«twin», «twin»][«int»] ¦ lookup({ a = «twin» }, «name», «twin») ¦ "${«twin»}" ¦ jsondecode(jsonencode(«twin»))
""")

FORMS = {
    "str": _forms("""
        "a${«str»}" ¦ "${«num»}-${«bool»}" ¦ "${«str»}${«any»}" ¦ "%{ if «bool» }${«str»}%{ else }b%{ endif }"
        "%{ for k, v in «element» }${k}=${«str»},%{ endfor }" ¦ " a ${~ «str» ~} b" ¦ "%{ if «bool» ~} a %{ endif }"
        chomp(«str») ¦ lower(«str») ¦ upper(«str») ¦ title(«str») ¦ strrev(«str») ¦ trimspace(«str»)
        trim(«str», «str») ¦ trimprefix(«str», «str») ¦ trimsuffix(«str», «str») ¦ indent(«int», «str»)
        substr(«str», «int», «int») ¦ replace(«str», «str», «str») ¦ replace(«str», "/(a|1)/", "$1$1")
        format(«format», «any») ¦ format(«format», «str») ¦ format(«format», «num») ¦ format("%s-%v", «seq»...)
        join(«str», «strs») ¦ join(",", «seq», «strs») ¦ tostring(«any») ¦ tostring(«num») ¦ «strs»[«int»]
        jsonencode(«any») ¦ yamlencode(«any») ¦ base64encode(«str») ¦ base64decode(base64encode(«str»))
        base64decode(«str») ¦ base64gzip(«str») ¦ base64gunzip(base64gzip(«str»)) ¦ urlencode(«str») ¦ urldecode(«str»)
        textencodebase64(«str», "UTF-16LE") ¦ textdecodebase64("YQA=", "UTF-16LE") ¦ uuidv5("dns", «str»)
        md5(«str») ¦ sha1(«str») ¦ sha256(«str») ¦ sha512(«str») ¦ base64sha256(«str») ¦ base64sha512(«str»)
        basename(«str») ¦ dirname(«str») ¦ abspath(«str») ¦ pathexpand(«str») ¦ templatestring(var.s, «obj»)
        cidrhost(«cidr», «int») ¦ cidrnetmask(«cidr») ¦ cidrsubnet(«cidr», 4, «int») ¦ rsadecrypt(«str», «str»)
        formatdate("YYYY", «time») ¦ timeadd(«time», "1h") ¦ regex("[a-z]*", «str») ¦ element(«strs», «int»)
    """),
    "num": _forms("""
        («num» + «num») ¦ («num» - «num») ¦ («num» * «num») ¦ («num» / «num») ¦ («num» % «num») ¦ (-«num»)
        («str» + «num» * «num») ¦ abs(«num») ¦ ceil(«num») ¦ floor(«num») ¦ signum(«num») ¦ log(«num», «num»)
        pow(«num», «int») ¦ max(«num», «num») ¦ min(«nums»...) ¦ max(«num», «seq»...) ¦ sum(«nums») ¦ sum(«seq»)
        parseint(«str», 16) ¦ parseint(«any», «num») ¦ length(«any») ¦ length(«seq») ¦ length(«obj») ¦ length(«str»)
        tonumber(«str») ¦ tonumber(«any») ¦ index(«strs», «str») ¦ index(«seq», «any») ¦ timecmp(«time», «time»)
    """),
    "bool": _forms("""
        («any» == «any») ¦ («seq» == «seq») ¦ («obj» != «obj») ¦ («str» == «str») ¦ («any» != null) ¦ («num» == «num»)
        («num» < «num») ¦ («num» >= «num») ¦ («num» > «str») ¦ («num» <= «num») ¦ (length(«seq») > 0) ¦ (!«bool»)
        («bool» && «bool») ¦ («bool» || «bool») ¦ («any» || «bool») ¦ («bool» && «any») ¦ can(«any») ¦ can(«any»)
        (var.no != null && var.no.a == «str») ¦ can(«str») ¦ can(«num») ¦ tobool(«any») ¦ issensitive(«any»)
        contains(«strs», «str») ¦ contains(«seq», «any») ¦ alltrue(«seq») ¦ anytrue([«bool», «any»])
        alltrue([for k, v in «element» : «bool»]) ¦ startswith(«str», «str») ¦ endswith(«str», «str»)
        strcontains(«str», «str») ¦ cidrcontains(«cidr», «cidr»)
    """),
    "strs": _forms("""
        [«str», «str»] ¦ split(«str», «str») ¦ compact(«strs») ¦ sort(«strs») ¦ sort(«seq») ¦ keys(«obj») ¦ keys(«obj»)
        formatlist(«format», «seq») ¦ formatlist("%s%v", «strs», «any») ¦ cidrsubnets(«cidr», «nums»...)
        toset(«strs») ¦ tolist(«strs») ¦ distinct(«strs») ¦ concat(«strs», «strs») ¦ [for k, v in «element» : «str»]
        (var.no == null ? [] : var.no.items) ¦ (var.nl != null ? var.nl : «strs») ¦ setunion(«strs», «strs»)
    """),
    "nums": _forms("""
        [«num», «num»] ¦ range(«int») ¦ range(«num», «int») ¦ range(«int», «int», «num») ¦ toset(«nums»)
        [for k, v in «element» : «num»]
    """),
    "objs": _forms("""
        [«obj»] ¦ [«obj», «obj»] ¦ tolist([«obj», «obj»]) ¦ values(var.mo) ¦ csvdecode(«csv») ¦ concat(«objs», «objs»)
        [for k, v in «element» : «obj»] ¦ [for k, v in «key» : { a = k, b = v }] ¦ «obj»[*]
    """),
    "seq": _forms("""
        [«any»] ¦ [«any», «any»] ¦ [«seq», «seq»] ¦ [for k, v in «element» : «any»] ¦ [for k, v in «key» : «any»]
        [for k, v in «element» : v if «bool»] ¦ [for k, v in «key» : «any» if «bool»] ¦ «any»[*] ¦ «objs»[*].a
        [for v in «element» : v if v != null] ¦ «objs».*.b ¦ «objs»[*].items[*] ¦ «objs»[*].items[0] ¦ «seq»[*][0]
        tolist(«seq») ¦ toset(«seq») ¦ concat(«seq», «seq») ¦ concat(«seq», «seq») ¦ concat(«seq»...) ¦ values(«obj»)
        flatten(«seq») ¦ flatten([«any», «seq»]) ¦ distinct(«seq») ¦ reverse(«seq») ¦ slice(«seq», «int», «int»)
        slice(«seq», 0, «int») ¦ chunklist(«seq», «int») ¦ coalescelist(«seq», «seq») ¦ compact(«seq»)
        setunion(«seq», «seq») ¦ setintersection(«seq», «seq») ¦ setsubtract(«seq», «seq») ¦ setunion(«seq»...)
        setproduct(«seq», «seq») ¦ matchkeys(«seq», «strs», «strs») ¦ regexall(«pattern», «str») ¦ list(«any», «any»)
        («bool» ? «seq» : [])
    """),
    "obj": _forms("""
        { a = «any» } ¦ { a = «any», b = «any» } ¦ { a = «str», items = «seq» } ¦ { («name») = «any», b = «any» }
        { a = «any», («str») = «any» } ¦ { for k, v in «key» : k => «any» } ¦ { for k, v in «key» : k => v if «bool» }
        { for k, v in «key» : k => v if v != null } ¦ { for k, v in «element» : «str» => «any»... }
        { for k, v in «element» : «name» => v } ¦ { for k, v in «element» : k => «obj» if «bool» } ¦ «objs»[«int»]
        merge(«obj», «obj») ¦ merge(«obj», «obj») ¦ merge(«obj», «any», «obj») ¦ merge(«objs»...) ¦ merge(«obj»)
        tomap(«obj») ¦ tomap(«obj») ¦ zipmap(«strs», «seq») ¦ zipmap(["a", «name»], [«any», «any»])
        transpose(«obj») ¦ transpose({ a = «strs» }) ¦ («bool» ? «obj» : {}) ¦ map(«name», «any», "b", «any»)
    """),
    "any": _forms("""
        «obj».a ¦ «obj».b ¦ «obj»[«name»] ¦ «seq»[«int»] ¦ «any»[«any»] ¦ «objs».*.a[0] ¦ one(«seq»)
        element(«seq», «int») ¦ lookup(«obj», «name», «any») ¦ lookup(«obj», «name», null) ¦ lookup(«obj», «name»)
        try(«obj».a, «any») ¦ try(«seq»[0], null) ¦ coalesce(«seq»...) ¦ coalesce(«any», «any», «any»)
        (length(var.lo) > 0 ? var.lo[0] : «obj») ¦ (var.no != null ? var.no.a : «any») ¦ regex(«pattern», «str»)
        (can(var.mo.a) ? var.mo.a : «obj») ¦ (contains(keys(var.mn), "a") ? var.mn["a"] : «any»)
        jsondecode(«json») ¦ yamldecode(«yaml») ¦ yamldecode(yamlencode(«any»)) ¦ jsondecode(«str») ¦ yamldecode(«str»)
        sensitive(«any») ¦ nonsensitive(sensitive(«any»)) ¦ ephemeralasnull(«any») ¦ convert(«any», «type»)
        convert(«seq», list(«type»)) ¦ convert(«obj», map(«type»))
    """),
}
