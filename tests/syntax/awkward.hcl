signs = [! x, ! ! y, - - 1, ( - 1 ) - 1, a ? - 1 : - 2, x [ "a" ] == - b, /* c */ -1, ]

sequences = "${ a }${ b } %{ if x }y%{ else }z%{~ endif ~} ${ {a=1} } ${~ a ~} ${-1} ${ {} } $${ a } \" # no"

calls = provider::a::b (1 , [ 2 ] ... )

loops = [{ for k,v in(x):k=>v ... if(y) }, [for k,v in[1]:-k if -1>- 2 ], {for k,v in x:k=>-1}]

columns = {
  a = 1 # one
  bbb = [22, 333] // two
  "日本" = 3 # wide
  "é" = 3 /* combined */
  "👩‍👩‍👧" = 3 /* one
  character */ # z
  (a) = 1
  /* x */ c = 2
  d : 1
  e = {
  }
  ff = f(1, { g = 1,
  hh = 2 })
}

heredocs = [<<-X
   ${ a } %{ if  b }c%{ endif }
  }
  X
, <<Y
 ${ f(
 1,
   2) }
Y
]

steps = [a . b . 0 [ 0 ] [ * ] . * . c, "a" [0], f(a) [0], {a=1} [ "a" ], in [0], a.in [0]]

labels  a /* c */ "b\u00e9" /* d */ {  a="${b}"  }
labels /* e */ a "" "\t" {}
labels /* e */ {
}

lone = "${ a }" # comment
lone_on_lines = "${
 a
}"
lone_with_comment = "${a # c
}"
lone_tuple = "${[
1]}"
lone_in_parentheses = "${(a
? b : c)}"
lone_stripped = /* a */ "${~ /* b */ f("${a}") ~}" /* c */
not_lone = ["${a}", { a = "${b}" }, ("${a}")]
not_lone_either = "${a}${b}"

nested = flatten([for a in b : [
for c in d : merge(c, {
e = 1
})]
])
closed_in_steps = f(g([
1
]
), (
a
-1
))

variable a { type = "list" }
variable b {
  type = map
    # x
  default = "${c}"
  validation {
  type = "string"
  }
}
variable "c" { type = "${list}" }
